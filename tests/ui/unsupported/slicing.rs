use amp::prelude::*;

#[restrict(amp)]
fn second(values: [f32; 4]) -> f32 {
    values[1..3][0]
}

fn main() {}
