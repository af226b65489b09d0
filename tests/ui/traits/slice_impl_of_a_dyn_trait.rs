use amp::prelude::*;

#[restrict(cpu, amp)]
trait Total {
    fn total(&self) -> u32;
}

#[restrict(cpu, amp)]
impl Total for [u32] {
    fn total(&self) -> u32 {
        self[0]
    }
}

fn main() {}
