use amp::prelude::*;

#[restrict(amp)]
fn bump(count: &mut u32) {
    *count += 1;
}

fn main() -> amp::Result<()> {
    let mut count = 0u32;
    parallel_for_each(4, amp!(|_| bump(&mut count)))
}
