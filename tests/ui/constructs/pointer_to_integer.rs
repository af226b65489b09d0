use amp::prelude::*;

#[restrict(amp)]
fn address(x: &f32) -> usize {
    x as *const f32 as usize
}

fn main() {}
