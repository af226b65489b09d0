use amp::prelude::*;

#[restrict(cpu)]
struct Point(f32);

#[restrict(amp)]
fn origin() -> f32 {
    Point(0.0).0
}

fn main() {}
