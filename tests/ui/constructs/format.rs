use amp::prelude::*;

fn main() -> amp::Result<()> {
    parallel_for_each(4, amp!(|i| drop(format!("{i}"))))
}
