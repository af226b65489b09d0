use amp::prelude::*;

fn main() -> amp::Result<()> {
    parallel_for_each(4, amp!(1 + 1))
}
