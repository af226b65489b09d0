use amp::prelude::*;

#[restrict(amp)]
enum Side {
    Left,
    Right,
}

fn main() {}
