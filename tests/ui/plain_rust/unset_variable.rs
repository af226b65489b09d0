use amp::prelude::*;

#[restrict(amp)]
fn pick(up: bool) -> f32 {
    let gain;
    if up {
        gain = 2.0;
    }
    gain
}

fn main() {}
