use amp::prelude::*;

#[restrict(amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

fn main() {
    let _pointer: fn(f32) -> f32 = halve;
}
