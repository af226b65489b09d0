use amp::prelude::*;

use std::any::Any;

#[restrict(amp)]
fn reflect(x: f32) {
    let _ = x.type_id();
}

fn main() {}
