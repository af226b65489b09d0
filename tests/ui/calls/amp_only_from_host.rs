use amp::prelude::*;

#[restrict(amp)]
fn half(x: f32) -> f32 {
    x / 2.0
}

fn main() {
    println!("{}", half(1.0));
}
