use amp::prelude::*;

#[restrict(cpu, amp)]
fn scale(x: f32, by: u32) -> f32 {
    x * by
}

fn main() {}
