use amp::prelude::*;

overload! {
    #[restrict(cpu)]
    fn side() -> u32 {
        1
    }

    #[restrict(amp)]
    fn side() -> u32 {
        2
    }

    #[restrict(amp)]
    fn side() -> u32 {
        3
    }
}

fn main() {}
