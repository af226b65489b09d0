use amp::prelude::*;

#[restrict(cpu, amp)]
macro_rules! size {
    ($t:ty) => { 1u32 };
    ($e:expr) => { 2u32 };
}

macro_rules! launch {
    ($e:expr) => { amp!(|| size!($e)) };
}

mod wide {
    amp::restricted! {
        #![restrict(cpu, amp)]
        macro_rules! turn { () => { 7u32 }; }
        pub(crate) use turn;
    }
}

mod narrow {
    amp::restricted! {
        #![restrict(cpu, amp)]
        macro_rules! turn { () => { 1u32 }; }
        pub(crate) use turn;

        pub fn both() -> u32 {
            crate::narrow::turn!() + crate::wide::turn!()
        }
    }
}

fn main() {
    const N: u32 = 7;
    launch!(N);
    amp!(|| narrow::both());
}
