use amp::prelude::*;

#[restrict(amp)]
fn value(x: Option<f32>) -> f32 {
    match x {
        Some(x) => x,
    }
}

fn main() {}
