use amp::prelude::*;
use glam::Vec4;

trait Put<T> {
    fn put(&self, value: T) -> u32;
}

#[restrict(cpu, amp)]
impl Put<u8> for Vec4 {
    fn put(&self, _: u8) -> u32 {
        8
    }
}

impl Put<i32> for Vec4 {
    fn put(&self, _: i32) -> u32 {
        32
    }
}

fn main() {
    let _ = amp!(|| Vec4::ONE.put(1));
}
