use amp::prelude::*;

fn main() -> amp::Result<()> {
    let x: &[f32] = &[1.0; 4];
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = x[i]))
}
