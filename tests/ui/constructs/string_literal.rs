use amp::prelude::*;

#[restrict(amp)]
fn letters() -> usize {
    let name = "four";
    name.len()
}

fn main() {}
