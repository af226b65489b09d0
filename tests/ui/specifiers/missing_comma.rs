use amp::prelude::*;

#[restrict(cpu amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

fn main() {}
