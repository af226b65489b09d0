use amp::prelude::*;

#[restrict(amp)]
fn half(x: f32) -> f32 {
    x / 2.0
}

#[restrict(cpu, amp)]
fn quarter(x: f32) -> f32 {
    half(x) / 2.0
}

fn main() {}
