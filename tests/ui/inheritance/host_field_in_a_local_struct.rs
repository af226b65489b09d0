use amp::prelude::*;

#[restrict(amp)]
fn outer() {
    struct Samples(Vec<f32>);
}

fn main() {}
