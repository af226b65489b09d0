use amp::prelude::*;

#[restrict(amp)]
fn hidden(x: f32) -> f32 {
    std::hint::black_box(x)
}

fn main() {}
