use amp::prelude::*;

mod grouped {
    #[amp::restrict(cpu, amp)]
    macro_rules! scale { ($x:expr) => { ($x + 1) * 2 }; }
    pub(crate) use scale;
}

mod flat {
    #[amp::restrict(cpu, amp)]
    macro_rules! scale { ($x:expr) => { $x + 1 * 2 }; }
    pub(crate) use scale;
}

use flat::scale;

macro_rules! length {
    ($text:literal) => { $text.len() };
}

#[restrict(cpu, amp)]
mod outer {
    use crate::grouped::*;

    pub mod inner {
        use super::*;

        pub fn run() -> u32 {
            scale!(10)
        }
    }

    fn n() -> usize {
        5
    }

    macro_rules! getter {
        ($other:expr) => {
            pub fn get() -> usize {
                let n = 1;
                $other + n + length!("{n}")
            }
        };
    }
    getter!(n());
}

fn main() {
    amp!(|| outer::inner::run() + scale!(1));
    outer::get();
}
