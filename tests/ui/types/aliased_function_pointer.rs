use amp::prelude::*;

type Curve = fn(f32) -> f32;

#[restrict(amp)]
fn apply(f: Curve) -> f32 {
    f(1.0)
}

fn main() {}
