use amp::prelude::*;

#[restrict(amp)]
fn later() {
    let _future = async { 1u32 };
}

fn main() {}
