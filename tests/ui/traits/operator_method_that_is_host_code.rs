use amp::prelude::*;

#[restrict(cpu, amp)]
mod marked {
    use std::ops::Mul;

    pub struct Size;

    impl Mul<u32> for Size {
        type Output = u32;

        fn mul(self, by: u32) -> u32 {
            vec![by].len() as u32
        }
    }

    // rustc does not reach this one.
    impl Mul<u32> for &Size {
        type Output = u32;

        fn mul(self, _: u32) -> u32 {
            2
        }
    }

    pub fn run() -> u32 {
        Size.mul(5)
    }
}

fn main() {}
