use amp::prelude::*;

fn main() -> amp::Result<()> {
    let x = Array::from_slice(&[1.0f32, 2.0])?;
    let mut sum = 0.0f32;
    parallel_for_each(2, amp!(|i| sum += x[i]))
}
