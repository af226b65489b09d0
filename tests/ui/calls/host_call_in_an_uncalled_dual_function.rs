use amp::prelude::*;

#[restrict(cpu, amp)]
fn seed() -> u32 {
    std::process::id()
}

fn main() {}
