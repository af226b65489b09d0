use amp::prelude::*;

#[restrict(amp)]
fn outer() -> u32 {
    fn middle() -> u32 {
        fn inner() -> u32 {
            std::process::id()
        }
        inner()
    }
    middle()
}

fn main() {}
