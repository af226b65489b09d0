use amp::prelude::*;

overload! {
    #[restrict(cpu)]
    fn seed() -> u32 {
        1
    }

    #[restrict(amp)]
    fn seed() -> u32 {
        std::process::id()
    }
}

fn main() {}
