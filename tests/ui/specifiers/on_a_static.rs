use amp::prelude::*;

#[restrict(amp)]
static GAIN: f32 = 2.0;

fn main() {}
