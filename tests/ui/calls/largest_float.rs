use amp::prelude::*;

#[restrict(cpu, amp)]
fn largest(values: [f32; 4]) -> Option<f32> {
    values.into_iter().max()
}

fn main() {}
