use amp::prelude::*;

mod maths {
    pub fn halve(x: f32) -> f32 {
        x / 2.0
    }
}

#[restrict(amp)]
fn quarter(x: f32) -> f32 {
    maths::halve(x) / 2.0
}

fn main() {}
