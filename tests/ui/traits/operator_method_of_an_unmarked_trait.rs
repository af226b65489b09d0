use amp::prelude::*;

trait Field {
    fn add(self, other: Self) -> Self;
}

impl Field for u32 {
    fn add(self, other: u32) -> u32 {
        (self + other) % 7
    }
}

#[restrict(cpu, amp)]
fn next(x: u32) -> u32 {
    x.add(1)
}

fn main() {}
