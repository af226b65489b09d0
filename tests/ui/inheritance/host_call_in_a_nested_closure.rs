use amp::prelude::*;

#[restrict(amp)]
fn outer() -> u32 {
    let middle = || {
        let inner = || std::process::id();
        inner()
    };
    middle()
}

fn main() {}
