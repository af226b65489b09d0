use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = Some(1.0).unwrap_or(2.0)))
}
