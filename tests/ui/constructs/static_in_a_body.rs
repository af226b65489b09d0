use amp::prelude::*;

#[restrict(amp)]
fn gain() -> f32 {
    static mut GAIN: f32 = 2.0;
    1.0
}

fn main() {}
