use amp::prelude::*;

#[restrict(amp)]
fn outer() -> u32 {
    #[restrict(cpu)]
    fn seed() -> u32 {
        std::process::id()
    }
    seed()
}

fn main() {}
