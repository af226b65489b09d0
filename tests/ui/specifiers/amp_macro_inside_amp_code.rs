use amp::prelude::*;

#[restrict(amp)]
fn double(x: f32) -> f32 {
    let twice = amp!(|v: f32| 2.0 * v);
    twice(x)
}

fn main() {}
