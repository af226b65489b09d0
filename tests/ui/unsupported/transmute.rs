use amp::prelude::*;

#[restrict(amp)]
#[repr(u32)]
pub enum Kind {
    Near,
    Far,
}

#[restrict(cpu, amp)]
pub fn kind(number: u32) -> Kind {
    unsafe { std::mem::transmute(number & 1) }
}

fn main() {}
