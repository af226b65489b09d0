use amp::prelude::*;

#[restrict(amp)]
fn is_earlier(a: (u32, u32), b: (u32, u32)) -> bool {
    a < b
}

fn main() {}
