use amp::prelude::*;

fn main() -> amp::Result<()> {
    let halve = |x: f32| x / 2.0;
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = halve(y[i])))
}
