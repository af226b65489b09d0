use amp::prelude::*;

#[restrict(amp)]
struct Curve {
    shape: fn(f32) -> f32,
}

fn main() {}
