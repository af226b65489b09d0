use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = (i as u128) as f32))
}
