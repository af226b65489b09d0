//! What the header of an impl may pass to its trait: references with no named lifetime, and constants.

#![allow(clippy::op_ref, reason = "operators on references are under test")]

use amp::prelude::*;

#[restrict(cpu, amp)]
mod pair {
    use std::ops::{Add, AddAssign, Index, Sub};

    #[derive(Clone, Copy)]
    pub struct Pair<T>(pub T, pub T);

    impl<T: Copy + Add<Output = T>> Add<&Self> for Pair<T> {
        type Output = Self;

        fn add(self, other: &Self) -> Self {
            Pair(self.0 + other.0, self.1 + other.1)
        }
    }

    impl Sub<&Pair<i32>> for &Pair<i32> {
        type Output = Pair<i32>;

        fn sub(self, other: &Pair<i32>) -> Pair<i32> {
            Pair(self.0 - other.1, self.1 - other.0)
        }
    }

    impl AddAssign<&'_ i32> for Pair<i32> {
        fn add_assign(&mut self, other: &i32) {
            self.1 += other;
        }
    }

    impl From<&[i32]> for Pair<i32> {
        fn from(all: &[i32]) -> Self {
            Pair(all[0], all[all.len() - 1])
        }
    }

    impl Index<&bool> for Pair<i32> {
        type Output = i32;

        fn index(&self, second: &bool) -> &i32 {
            if *second { &self.1 } else { &self.0 }
        }
    }

    pub trait Mix<T, const N: usize> {
        fn mix(self, other: T) -> i32;
    }

    impl<const N: usize> Mix<&Pair<i32>, N> for i32 {
        fn mix(self, other: &Pair<i32>) -> i32 {
            self * other.0 + N as i32
        }
    }

    const THREE: usize = 3;

    impl Mix<i32, THREE> for Pair<i32> {
        fn mix(self, other: i32) -> i32 {
            self.1 ^ other << THREE
        }
    }
}

use pair::{Mix, Pair};

same!(elided_lifetimes_and_constants(x: i32) -> [i32; 3] {
    let a = Pair::from(&[x, 5, 7][..]);
    let mut b = &(a + &Pair(1, x)) - &a;
    b += &x;
    [b[&(x > 0)], Mix::<_, 9>::mix(x, &b), b.mix(x)]
} for [-3, 0, 11, i32::MAX]);
