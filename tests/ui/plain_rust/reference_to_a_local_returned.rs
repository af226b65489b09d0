use amp::prelude::*;

#[restrict(amp)]
fn dangling(_: &f32) -> &f32 {
    let x = 1.0;
    &x
}

fn main() {}
