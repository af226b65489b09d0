use amp::prelude::*;

fn main() -> amp::Result<()> {
    let (mut x, mut y) = (Array::<f32>::zeros(4)?, Array::<f32>::zeros(4)?);
    parallel_for_each(4, amp!(move |_| (x, y) = (y, x)))
}
