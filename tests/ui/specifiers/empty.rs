use amp::prelude::*;

#[restrict]
fn halve(x: f32) -> f32 {
    x / 2.0
}

fn main() {}
