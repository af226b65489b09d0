//! The free functions of std, however they are imported.

use std::array::from_fn;
use std::cmp::{self as order, max, max_by_key, min, min_by};
use std::convert::identity;
use std::hint::{self, black_box, unreachable_unchecked};
use std::iter::{once, repeat, successors, zip};
use std::mem::{forget, size_of_val, swap, take};

use amp::prelude::*;

use crate::harness::{assert_says, on_each, pairs};

same!(imported_functions_are_called((a, b): (i32, i32)) -> ([i32; 6], [u8; 3], usize) {
    let (mut low, mut high) = (a, black_box(b));
    if low > high {
        swap(&mut low, &mut high);
    }
    let halves = successors(Some(high), |k| (*k > 0).then_some(k / 2));
    let total = zip(halves, once(5).chain(repeat(1))).map(|(a, b)| a * b).fold(0, max);
    let chosen = hint::select_unpredictable(a > 0, min_by(a, b, |a, b| b.cmp(a)), max_by_key(a, b, |it| it.abs()));
    let all = [min(a, b), order::max(a, b), total, chosen, take(&mut low), identity::<i32>(low)];
    (all, from_fn(|k| min::<u8>(k as u8, 1)), size_of_val(&all) + std::array::repeat::<_, 2>(3)[1])
} for pairs(&[-7, 0, 7], &[-7, 3]));

same_order!(imported_functions_drop_as_in_std(|new, log, n| {
    forget(new(1));
    let kept = max_by_key(new(2), new(3), |item| item.id % 2 == n % 2);
    let _copies: [_; 3] = std::array::repeat(kept);
    once(new(4)).for_each(drop);
}));

#[restrict(amp)]
fn clamped(x: u32) -> u32 {
    [x, 9].into_iter().reduce(min).unwrap_or(0) + max(x, 2) * std::cmp::min(x, 1)
}

#[test]
fn kernels_call_imported_functions() {
    on_each(|| {
        let mut out = Array::zeros(3)?;
        parallel_for_each(
            3,
            amp!(|i| {
                let (mut a, mut b) = (min(i, 1) as u32, min(i as u32 * 5, 7));
                swap(&mut a, &mut b);
                out[i] = once(a).fold(b + 1, max) * 100 + clamped(a) + order::min(a, 0);
            }),
        )?;
        assert_eq!(out.to_vec()?, [100, 510, 714]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
use std::cmp::{max as greatest, min as least};

#[restrict(cpu, amp)]
mod renaming {
    pub use core::mem::{size_of as bytes, swap as exchange};

    pub fn ordered(mut pair: [u32; 2]) -> [u32; 2] {
        use core::cmp::max as min;
        let [a, b] = &mut pair;
        if min(*a, *b) == *a {
            exchange(a, b);
        }
        pair
    }
}

#[test]
fn renamed_functions_are_called() {
    on_each(|| {
        let mut out = Array::zeros(2)?;
        parallel_for_each(
            2,
            amp!(|i| {
                use std::slice::from_mut as alone;
                let [mut low, high] = renaming::ordered([i as u32 * 5, 3]);
                alone(&mut low)[0] += std::slice::from_ref(&high).len() as u32;
                out[i] = (least(low, 3), (0..high).fold(1, greatest), renaming::bytes::<u16>(), (0..=i) == (0..=1));
            }),
        )?;
        assert_eq!(out.to_vec()?, [(1, 2, 2, false), (3, 4, 2, true)]);
        Ok(())
    });
}

mod namesakes {
    use amp::prelude::*;

    #[restrict(amp)]
    pub fn min<T>(_: T, second: T, _: T) -> T {
        second
    }

    #[restrict(cpu, amp)]
    pub fn swap(x: u32) -> u32 {
        x.rotate_left(4)
    }
}

#[test]
fn a_users_own_function_or_variable_keeps_its_name() {
    use namesakes::{min, swap};
    on_each(|| {
        let (mut out, take) = (Array::zeros(1)?, 3);
        let max = amp!(|a: u32, b: u32| a * b);
        parallel_for_each(1, amp!(|i| out[i] = max(min(1, 2, 3), swap(take)) + namesakes::min(5, 6, 7)))?;
        assert_eq!(out.to_vec()?, [102]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn promise(which: u32, x: u8) -> u8 {
    // SAFETY: the tests break these promises only in kernels that check them.
    unsafe {
        match which {
            0 => x.unchecked_add(200).unchecked_sub(100).unchecked_mul(2),
            1 => 1u8.unchecked_shl(x as u32) + 128u8.unchecked_shr(x as u32),
            2 => (x as f32 * 2.56 - 0.9).to_int_unchecked::<i8>().unchecked_neg() as u8,
            3 => 9u8.checked_sub(x).unwrap_unchecked(),
            4 => char::from_u32_unchecked(x as u32 * 0x230) as u8,
            5 => {
                hint::assert_unchecked(x < 9);
                x
            }
            _ => {
                let Some(rest) = 9u8.checked_sub(x) else { unreachable_unchecked() };
                rest
            }
        }
    }
}

#[test]
fn a_broken_promise_is_a_fault() {
    on_each(|| {
        let mut out = Array::zeros(7)?;
        let mut run = |threads: usize, first: u32, x: u8| {
            parallel_for_each(threads, amp!(|i| out[i] = promise(first + i as u32, x))).and_then(|()| out.to_vec())
        };
        assert_eq!(run(7, 0, 5)?, Vec::from_iter((0..7).map(|which| promise(which, 5))));
        // rustc's closure has no such checks.
        if amp::accelerator()?.jit() != amp::Jit::Never {
            for which in 0..7 {
                let mut out = Array::zeros(1)?;
                let launched = parallel_for_each(1, amp!(|i| out[i] = promise(which, 100)));
                assert_says(launched.and_then(|()| out.to_vec()), &["unsafe precondition violated"]);
            }
        }
        Ok(())
    });
}
