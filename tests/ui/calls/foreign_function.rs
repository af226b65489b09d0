use amp::prelude::*;

unsafe extern "C" {
    safe fn abs(x: i32) -> i32;
}

#[restrict(amp)]
fn distance(a: i32, b: i32) -> i32 {
    abs(a - b)
}

fn main() {}
