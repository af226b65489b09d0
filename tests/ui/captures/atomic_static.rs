use std::sync::atomic::{AtomicU32, Ordering};

use amp::prelude::*;

static CALLS: AtomicU32 = AtomicU32::new(0);

#[restrict(cpu, amp)]
fn count() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

fn main() -> amp::Result<()> {
    parallel_for_each(4, amp!(|_| _ = CALLS.fetch_add(1, Ordering::Relaxed)))
}
