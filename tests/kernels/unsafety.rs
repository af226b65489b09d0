//! `unsafe` blocks and functions, which run checked.

#![allow(clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks, reason = "the code under test is spelt so")]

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

same_module!(transmute_regroups_the_bits_of_numbers {
    use core::mem::{self, transmute};

    mod own {
        pub fn transmute(x: u32) -> u32 {
            x / 3
        }

        pub fn twice(x: u32) -> u32 {
            transmute(transmute(x))
        }
    }

    #[allow(unnecessary_transmutes)]
    pub fn run(x: u32) -> [u32; 12] {
        let words = [x, !x, x.rotate_left(9), x ^ 0x8040_2010];
        unsafe {
            let bytes: [u8; 8] = transmute([words[0], words[3]]);
            let long = mem::transmute::<[u8; 8], i64>(bytes);
            let wide = std::mem::transmute::<_, u128>(words);
            let grid = transmute::<u128, [[i16; 2]; 4]>(wide ^ wide >> 40);
            let halves: [[u64; 1]; 2] = transmute(grid);
            let float = transmute::<u32, f32>(x >> 9 | 0x3f80_0000);
            let floats: [f32; 2] = transmute([float, -float]);
            let _: [[u8; 0]; 3] = transmute([0u32; 0]);
            [
                bytes[1] as u32 + bytes[7] as u32 * 256,
                (long >> 29) as u32,
                (wide >> 77) as u32,
                (grid[3][1] as i32 + grid[x as usize % 4][0] as i32) as u32,
                (halves[1][0] >> 20) as u32,
                transmute(float * 2.0),
                (transmute::<_, u64>(floats) >> 31) as u32,
                transmute::<u8, i8>(x as u8) as u32,
                transmute::<[i8; 4], u32>([x as i8, -1, 2, -3]),
                transmute::<[i32; 2], isize>([-(x as i32 & 0xff) - 1, -1]) as u32,
                transmute::<usize, [u16; 4]>(x as usize)[1] as u32,
                own::transmute(x) + own::twice(x),
            ]
        }
    }
} for crate::harness::random(3).take(40).chain([0, u32::MAX]).collect::<Vec<_>>());
