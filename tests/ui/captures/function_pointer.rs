use amp::prelude::*;

fn main() -> amp::Result<()> {
    let shape: fn(f32) -> f32 = f32::sqrt;
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = shape(y[i])))
}
