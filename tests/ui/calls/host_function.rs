use amp::prelude::*;

fn halve(x: f32) -> f32 {
    x / 2.0
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = halve(y[i])))
}
