use amp::prelude::*;

#[restrict(amp)]
fn double(x: f32) -> f32 {
    #[restrict(amp)]
    let gain = 2.0;
    gain * x
}

fn main() {}
