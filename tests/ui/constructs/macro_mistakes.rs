use amp::prelude::*;

#[restrict(cpu, amp)]
macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[restrict(amp)]
fn no_rule() -> u32 {
    square!(1, 2)
}

#[restrict(amp)]
fn endless() -> u32 {
    macro_rules! more {
        () => {
            1 + more!()
        };
    }
    more!()
}

fn main() {}
