use amp::prelude::*;

mod maths {
    pub fn half(x: f32) -> f32 {
        x / 2.0
    }
}

#[restrict(amp)]
fn quarter(x: f32) -> f32 {
    maths::half(x) / 2.0
}

fn main() {}
