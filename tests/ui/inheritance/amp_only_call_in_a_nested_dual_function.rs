use amp::prelude::*;

#[restrict(amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

#[restrict(cpu, amp)]
fn outer(x: f32) -> f32 {
    fn inner(x: f32) -> f32 {
        halve(x)
    }
    inner(x)
}

fn main() {}
