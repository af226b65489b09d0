use amp::prelude::*;

fn count(total: &mut u32) -> amp::Result<()> {
    parallel_for_each(4, amp!(|_| *total += 1))
}

fn main() {}
