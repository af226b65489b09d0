use amp::prelude::*;

#[restrict(amp)]
fn depth(n: u32) -> u32 {
    let below = || depth(n - 1);
    if n == 0 { 0 } else { below() + 1 }
}

fn main() {}
