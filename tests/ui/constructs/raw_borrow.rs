use amp::prelude::*;

#[restrict(amp)]
fn address(x: f32) {
    let _pointer = &raw const x;
}

fn main() {}
