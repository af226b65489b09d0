use amp::prelude::*;

#[restrict(amp)]
fn exchange(a: &mut f32, b: &mut f32) {
    std::mem::swap(a, b);
}

fn main() {}
