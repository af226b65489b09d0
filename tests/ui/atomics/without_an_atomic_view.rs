use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut counts = Array::<u32>::zeros(4)?;
    parallel_for_each(64, amp!(|i| {
        counts[i % 4].fetch_add(1);
    }))
}
