use amp::prelude::*;

static mut GAIN: f32 = 2.0;
static mut CALLS: u32 = 0;

#[restrict(cpu, amp)]
fn count() {
    unsafe { CALLS += 1u32.pow(2) }
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = unsafe { GAIN }))
}
