use amp::prelude::*;

#[restrict(amp)]
fn gain() -> f32 {
    static GAIN: f32 = 2.0;
    GAIN
}

fn main() {}
