use amp::prelude::*;

#[restrict(amp)]
fn guarded() {
    let _ = std::panic::catch_unwind(|| 1u32);
}

fn main() {}
