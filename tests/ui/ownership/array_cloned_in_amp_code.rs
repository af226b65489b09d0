use amp::prelude::*;

#[restrict(amp)]
fn copy(values: &Array<f32>) -> Array<f32> {
    values.clone()
}

fn main() {}
