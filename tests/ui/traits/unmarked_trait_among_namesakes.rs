use std::ops::Deref;

use amp::prelude::*;
use glam::{Vec2, Vec3};

trait Pick {
    fn pick(self) -> u32;
}

trait Put<T> {
    fn put(&self, value: T) -> u32;
}

trait Ground {
    fn xz(self) -> Vec2;
}

impl Ground for Vec3 {
    fn xz(self) -> Vec2 {
        Vec2::new(self.x, -self.z)
    }
}

impl Put<i32> for Plain {
    fn put(&self, _: i32) -> u32 {
        32
    }
}

impl Put<()> for i32 {
    fn put(&self, _: ()) -> u32 {
        32
    }
}

impl Pick for &Plain {
    fn pick(self) -> u32 {
        2
    }
}

#[restrict(cpu, amp)]
mod marked {
    use super::*;

    #[derive(Clone, Copy)]
    pub struct Plain;
    pub struct Pointer(pub Plain);

    impl Deref for Pointer {
        type Target = Plain;

        fn deref(&self) -> &Plain {
            &self.0
        }
    }

    impl Pick for Plain {
        fn pick(self) -> u32 {
            1
        }
    }

    impl Pick for Pointer {
        fn pick(self) -> u32 {
            3
        }
    }

    impl Put<()> for u8 {
        fn put(&self, _: ()) -> u32 {
            8
        }
    }

    impl Put<u8> for Plain {
        fn put(&self, _: u8) -> u32 {
            8
        }
    }
}
use marked::*;

fn main() {
    let _ = amp!(|| (&Plain).pick());
    let _ = amp!(|| Pointer(Plain).pick());
    let _ = amp!(|| Plain.put(1));
    let _ = amp!(|| 1.put(()));
    let _ = amp!(|| Vec3::ONE.xz());
}
