use amp::prelude::*;

#[restrict(amp)]
mod maths {
    pub mod random {
        pub fn seed() -> u32 {
            crate::host_seed()
        }
    }
}

fn host_seed() -> u32 {
    std::process::id()
}

fn main() {}
