use amp::prelude::*;

macro_rules! matches {
    ($($anything:tt)*) => {
        true
    };
}

#[restrict(amp)]
fn is_zero(x: u32) -> bool {
    matches!(x, 0)
}

fn main() {}
