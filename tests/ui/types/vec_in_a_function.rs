use amp::prelude::*;

#[restrict(amp)]
fn scratch() {
    let _values = Vec::<f32>::new();
}

fn main() {}
