use amp::prelude::*;

#[restrict(amp)]
fn count() -> usize {
    (0..4u32).collect::<std::collections::BTreeSet<_>>().len()
}

fn main() {}
