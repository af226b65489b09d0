use amp::prelude::*;

fn main() -> amp::Result<()> {
    let limit = 0.5;
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = if limit > 0.25 { 1.0 } else { 0.0 }))
}
