use amp::prelude::*;

#[restrict(amp)]
fn main() {}
