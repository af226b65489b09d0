use amp::prelude::*;

#[restrict(amp)]
fn digits() -> u32 {
    let mut number = 0;
    for digit in (0..4u32).rev() {
        number = number * 10 + digit;
    }
    number
}

fn main() {}
