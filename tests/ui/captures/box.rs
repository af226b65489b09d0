use amp::prelude::*;

fn main() -> amp::Result<()> {
    let gain = Box::new(2.0f32);
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = *gain))
}
