use amp::prelude::*;

#[restrict(amp)]
fn hidden(x: f32) -> f32 {
    x * std::process::id() as f32
}

fn main() {}
