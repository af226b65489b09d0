use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(0..4, amp!(|i| y[i] = 1.0))
}
