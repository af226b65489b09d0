use amp::prelude::*;

#[restrict(amp)]
fn seven() -> u32 {
    7
}

fn main() {
    println!("{}", seven());
}
