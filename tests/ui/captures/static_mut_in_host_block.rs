use amp::prelude::*;

static mut GAIN: f32 = 2.0;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    unsafe { parallel_for_each(4, amp!(|i| y[i] = GAIN)) }
}
