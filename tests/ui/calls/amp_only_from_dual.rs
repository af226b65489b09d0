use amp::prelude::*;

#[restrict(amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

#[restrict(cpu, amp)]
fn quarter(x: f32) -> f32 {
    halve(x) / 2.0
}

fn main() {}
