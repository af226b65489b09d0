use amp::prelude::*;

#[restrict(amp)]
fn pause() {
    std::arch::asm!("nop");
}

fn main() {}
