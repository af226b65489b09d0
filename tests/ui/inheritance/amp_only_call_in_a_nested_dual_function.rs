use amp::prelude::*;

#[restrict(amp)]
fn half(x: f32) -> f32 {
    x / 2.0
}

#[restrict(cpu, amp)]
fn outer(x: f32) -> f32 {
    fn inner(x: f32) -> f32 {
        half(x)
    }
    inner(x)
}

fn main() {}
