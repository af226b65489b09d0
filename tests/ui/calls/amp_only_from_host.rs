use amp::prelude::*;

#[restrict(amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

fn main() {
    println!("{}", halve(1.0));
}
