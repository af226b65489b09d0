//! Another trait called `Float` is not taken for `num_traits`', whichever features are on.

use amp::prelude::*;

#[restrict(cpu, amp)]
trait Float: Copy {
    fn zero() -> Self;

    fn epsilon(self) -> Self;
}

#[restrict(cpu, amp)]
impl Float for f32 {
    fn zero() -> f32 {
        7.0
    }

    fn epsilon(self) -> f32 {
        self + 1.0
    }
}

#[restrict(cpu, amp)]
impl Float for u32 {
    fn zero() -> u32 {
        9
    }

    fn epsilon(self) -> u32 {
        self + 2
    }
}

#[restrict(cpu, amp)]
fn step<T: Float>() -> T {
    T::zero().epsilon()
}

#[restrict(cpu, amp)]
fn root<T: amp::Float>(x: T) -> T {
    x.abs().floor()
}

same!(it_keeps_its_own_methods(x: f32) -> (f32, u32, f32, f32) {
    (step(), step(), f32::zero(), root(x))
} for [-2.5]);
