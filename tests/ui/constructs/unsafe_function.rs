use amp::prelude::*;

#[restrict(amp)]
unsafe fn half(x: f32) -> f32 {
    x / 2.0
}

fn main() {}
