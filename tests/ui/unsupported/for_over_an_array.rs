use amp::prelude::*;

#[restrict(amp)]
fn sum(values: [f32; 4]) -> f32 {
    let mut sum = 0.0;
    for value in values {
        sum += value;
    }
    sum
}

fn main() {}
