//! `unsafe` blocks and functions, which run checked.

use amp::prelude::*;

use crate::harness::agree;

#[restrict(cpu, amp)]
mod pasted {
    pub struct Ring(pub [u32; 4]);

    impl Ring {
        pub unsafe fn at<const BACK: usize>(&self, k: usize) -> u32 {
            self.0[(k + 4 - BACK) % 4]
        }
    }

    pub unsafe trait Raw {
        unsafe fn raw(&self) -> u32;
    }

    unsafe impl Raw for Ring {
        unsafe fn raw(&self) -> u32 {
            unsafe { self.at::<1>(0) + twice(self.0[0]) }
        }
    }

    pub unsafe fn twice(x: u32) -> u32 {
        x * 2
    }
}

#[restrict(amp)]
unsafe fn first<T: Copy>(values: &[T]) -> T {
    values[0]
}

#[test]
#[allow(clippy::undocumented_unsafe_blocks, reason = "none of these can go wrong")]
fn unsafe_functions_are_called_as_others_are() {
    use pasted::{Raw, Ring, twice};
    let plain = |k: u32| unsafe { Ring([k, 1, 2, 3]).raw() + twice(k) + k };
    agree(&[0, 7, 100], plain, |x, y| {
        parallel_for_each(
            x.extent(),
            amp!(|i| y[i] = unsafe { Ring([x[i], 1, 2, 3]).raw() + twice(x[i]) + first(&[x[i]]) }),
        )
    });
}
