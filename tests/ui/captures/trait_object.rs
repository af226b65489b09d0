use amp::prelude::*;

fn main() -> amp::Result<()> {
    let shape: &dyn Fn(f32) -> f32 = &|x| x * x;
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = shape(y[i])))
}
