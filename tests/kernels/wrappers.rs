//! `Wrapping`, `Saturating`, `NonZero` and `Reverse`, against std's.

#![allow(
    clippy::double_comparisons,
    clippy::op_ref,
    clippy::clone_on_copy,
    clippy::undocumented_unsafe_blocks,
    clippy::type_complexity,
    reason = "the code under test is spelt so"
)]

use std::cmp::{Ordering, Reverse};
use std::num::{NonZero, NonZeroI8, NonZeroU8, NonZeroU32, NonZeroU128, Saturating, Wrapping};

use amp::prelude::*;

use crate::harness::{on_each, pairs};

macro_rules! operators {
    ($name:ident: $wrapper:ident<$ty:ident>, |$a:ident, $b:ident| $more:expr) => {
        same!($name(($a, $b): ($wrapper<$ty>, $wrapper<$ty>)) -> ([$wrapper<$ty>; 10], [$wrapper<$ty>; 4], bool) {
            let (a, b) = ($a, $b);
            let (mut total, $wrapper(number)) = (a, b);
            total += b;
            total *= number;
            total -= &a;
            total ^= 5;
            total.0 |= 2;
            let all = [
                a + b, &a - b, a * &b, &a / &(b | $wrapper(1)), a % b, a & b, !a ^ b, total,
                a.max(b), Default::default(),
            ];
            (all, $more, a < b || a == b)
        } for { let edges = [0, 1, 7, 100, $ty::MAX, $ty::MIN, !0].map($wrapper); pairs(&edges, &edges) });
    };
}

operators!(wrapping_i8: Wrapping<i8>, |a, b| [-a, a << 9, -&b >> 1, a.reverse_bits()]);
operators!(wrapping_u64: Wrapping<u64>, |a, b| {
    let mut shifted = a;
    shifted <<= (b.0 % 256) as usize;
    [-[a, b].iter().sum::<Wrapping<u64>>(), shifted, b >> &65, [Wrapping(3), a].into_iter().product()]
});
operators!(saturating_i32: Saturating<i32>, |a, b| {
    let flags = a.is_negative() as u32 + 2 * b.is_positive() as u32 + a.leading_zeros() + b.count_ones();
    [-a, a.abs() - b.signum(), a.pow(3), Saturating::<i32>::from_be(a).rotate_left(flags)]
});
operators!(saturating_u16: Saturating<u16>, |a, b| {
    let count = a.trailing_zeros() + b.count_zeros() + a.is_power_of_two() as u32;
    [[a.swap_bytes(), b].into_iter().sum(), [a, b.reverse_bits()].iter().product(), a.pow(2), b.rotate_right(count).to_le()]
});

same!(signed_nonzeros((a, b): (NonZeroI8, i8)) -> ([Option<NonZeroI8>; 12], [NonZeroU8; 2], [bool; 4], i8) {
    let other = NonZero::new(b).unwrap_or(NonZeroI8::MIN);
    let all = [
        a.checked_abs(), a.checked_neg(), a.checked_mul(other), a.checked_pow(3), NonZeroI8::try_from(b).ok(),
        Some(a.saturating_abs()), Some(a.saturating_neg() | b), Some(b | a.wrapping_neg()), Some(a.min(other)),
        Some(a.saturating_mul(other)), Some(a.overflowing_abs().0), (b == 0).then(|| -a.abs()),
    ];
    let flags = [a.is_negative(), a < other, a == other, matches!(a, NonZeroI8::MAX)];
    (all, [a.unsigned_abs(), a.cast_unsigned()], flags, a.into())
} for pairs(&[1, -1, 5, i8::MIN, i8::MAX].map(|n| NonZero::new(n).unwrap()), &[0, 1, -1, 30]));

same!(nonzero_sizes((a, b): (NonZero<usize>, i32)) -> (usize, usize, Option<NonZero<isize>>) {
    (a.get(), 7 % a, NonZero::new(b as isize))
} for pairs(&[1, 1 << 32, usize::MAX].map(|n| NonZero::new(n).unwrap()), &[0, i32::MIN]));

const THREE: NonZeroU32 = NonZeroU32::new(3).unwrap();

same!(unsigned_nonzeros((a, b): (NonZeroU32, u32)) -> ([Option<NonZeroU32>; 8], [u32; 6]) {
    let (mut rest, mut bits) = (b, a);
    rest %= a;
    rest /= THREE;
    bits |= b;
    let all = [
        a.checked_add(b), a.checked_next_power_of_two(), Some(a.saturating_add(b)), Some(a.div_ceil(THREE)),
        Some(a.isqrt().midpoint(bits)), Some(a.count_ones().saturating_pow(9)), Some(a.clone()),
        Some(unsafe { NonZeroU32::new_unchecked(b | 4) }),
    ];
    (all, [b / a, b % a, rest, a.ilog2() + a.ilog10(), a.leading_zeros() + a.trailing_zeros(), a.cast_signed().get() as u32])
} for pairs(&[1, 2, 1000, 1 << 31, u32::MAX].map(|n| NonZero::new(n).unwrap()), &[0, 7, u32::MAX]));

same!(a_wide_nonzero_may_have_a_zero_half(n: u128) -> Option<NonZeroU128> {
    NonZero::new(n)
} for [0, 1, 1 << 64, u64::MAX as u128, u128::MAX]);

same!(reverse_turns_an_order_round(x: [f32; 3]) -> (Option<Reverse<(i32, u8)>>, Option<usize>, Option<Ordering>, bool) {
    let greatest = x.iter().map(|it| Reverse((*it as i32, 1))).min();
    let least = (0..3).max_by_key(|k| Reverse(x[*k] as i32));
    let [Reverse(a), b] = [Reverse(x[0]), Reverse(x[1])];
    (greatest, least, Reverse(a).partial_cmp(&b), Reverse(a) >= b && b.0 != x[2])
} for [[1.0, 3.0, 2.0], [2.0, 2.0, 0.0], [f32::NAN, 1.0, 1.0]]);

#[test]
fn wrappers_are_captured_and_zeroed() {
    on_each(|| {
        let (step, divisor, order) = (Wrapping(200u8), THREE, Reverse(5));
        let mut states = Array::from_slice(&[Wrapping(100u8); 2])?;
        let mut counts = Array::<NonZeroU32>::zeros(2)?;
        assert_eq!(counts.to_vec()?, [NonZeroU32::MIN; 2]);
        parallel_for_each(
            2,
            amp!(|i| {
                states[i] += step;
                counts[i] = counts[i].saturating_add(10 / divisor + order.0 * i as u32);
            }),
        )?;
        assert_eq!(states.to_vec()?, [Wrapping(44); 2]);
        assert_eq!(counts.to_vec()?.into_iter().map(NonZero::get).collect::<Vec<_>>(), [4, 9]);
        Ok(())
    });
}

#[test]
fn tile_memory_starts_with_a_valid_nonzero() {
    on_each(|| {
        let mut out = Array::filled(2, Some(THREE))?;
        parallel_for_each(
            out.extent().tile::<2>(),
            amp!(|t| {
                let shared = t.tile_static::<[NonZeroU32; 2]>();
                out[t.global] = Some(shared[t.local]);
            }),
        )?;
        assert_eq!(out.to_vec()?, [Some(NonZeroU32::MIN); 2]);
        Ok(())
    });
}

same!(a_wrapped_usize_has_the_hosts_width(n: u32) -> [u64; 3] {
    let n = n as usize;
    let nonzero = NonZero::new(n).unwrap_or(NonZero::<usize>::MAX);
    [(Wrapping(n) - Wrapping(2)).0, (Saturating(n) * Saturating(n)).0, nonzero.get() / 3].map(|it| it as u64)
} for [0, 1, u32::MAX]);
