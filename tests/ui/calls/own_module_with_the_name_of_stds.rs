use amp::prelude::*;

mod cmp {
    pub fn max(a: u32, _: u32) -> u32 {
        a
    }
}

mod f32 {
    pub fn abs(x: core::primitive::f32) -> core::primitive::f32 {
        x
    }
}

#[restrict(cpu, amp)]
fn larger(a: u32) -> u32 {
    self::cmp::max(a, 1)
}

#[restrict(cpu, amp)]
fn size(x: core::primitive::f32) -> core::primitive::f32 {
    f32::abs(x)
}

fn main() {
    println!("{} {}", larger(0), size(-1.0));
}
