use amp::prelude::*;

#[restrict(cpu, amp)]
fn both(flag: bool, bit: u32) -> bool {
    flag & bit
}

fn main() {}
