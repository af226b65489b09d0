#![deny(deprecated)]

use amp::prelude::*;

macro_rules! constant {
    ($name:ident) => {
        pub fn $name() -> u32 {
            1
        }
    };
}

#[restrict(cpu, amp)]
mod numbers {
    constant!(reported);
    #[restrict(cpu)]
    constant!(meant);

    pub struct Table;

    impl Table {
        #[restrict(cpu)]
        constant!(meant);
    }
}

fn main() {}
