//! `u128` and `i128`, against rustc's.

#![allow(
    clippy::op_ref,
    clippy::type_complexity,
    clippy::manual_is_multiple_of,
    clippy::match_overlapping_arm,
    reason = "the code under test is spelt so"
)]

use amp::prelude::*;

use crate::harness::{assert_says, on_each, pairs, random};

const EDGES: [u128; 14] = [
    0,
    1,
    3,
    64,
    1_000_000_007,
    1 << 63,
    u64::MAX as u128,
    1 << 64,
    (1 << 64) + 1,
    0x0123_4567_89ab_cdef_fedc_ba98_7654_3210,
    i128::MAX as u128,
    1 << 127,
    !6,
    !0,
];

/// Numbers of every length, many with long runs of ones or of zeros.
fn assorted(seed: u64, count: usize) -> Vec<u128> {
    let mut words = random(seed);
    let mut number = || {
        let [style, shift, parts @ ..] = [(); 6].map(|()| words.next().unwrap());
        let part = |k: usize| [0, u32::MAX, parts[k], parts[k]][(style >> (2 * k)) as usize % 4];
        (0..4).fold(0, |high, k| high << 32 | u128::from(part(k))) >> (shift % 160).saturating_sub(32)
    };
    (0..count).map(|_| number()).collect()
}

fn operands() -> Vec<(u128, u128)> {
    pairs(&EDGES, &EDGES).into_iter().chain(assorted(1, 3000).into_iter().zip(assorted(2, 3000))).collect()
}

same! { operators_fault_as_in_rust((op, (a, b)): (u32, (u128, u128))) -> u128 {
    let (c, d) = (a as i128, b as i128);
    let mut place = a;
    match op {
        0 => place += b,
        1 => place -= &b,
        2 => place *= b,
        3 => place /= b,
        4 => place %= b,
        5 => place <<= b,
        6 => place >>= b as i8,
        7 => place = (c + d) as u128,
        8 => place = (c - d) as u128,
        9 => place = (&c * d) as u128,
        10 => place = (c / d) as u128,
        11 => place = (c % d) as u128,
        12 => place = (-c >> d) as u128,
        _ => place = ((a as u32) << d).into(),
    }
    place
} for pairs(&Vec::from_iter(0..14), &pairs(&[0, 7, 1 << 64, 1 << 127, !0], &[0, 3, 1 << 64 | 2, !0])) }

same! { arithmetic((a, b): (u128, u128)) -> ([(u128, bool); 3], [(i128, bool); 3], [Option<u128>; 2], [Option<i128>; 2]) {
    let (c, d) = (a as i128, (b as i128) << 1 >> 1);
    (
        [a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)],
        [c.overflowing_add(d), c.overflowing_sub(d), c.wrapping_neg().overflowing_mul(d)],
        [a.checked_div(b), a.checked_rem(b)],
        [c.checked_div(d), c.checked_rem_euclid(d)],
    )
} for operands() }

same! { bits_and_order((a, b): (u128, u128)) -> ([u128; 9], [i128; 3], [bool; 8], [u32; 4], [u8; 16]) {
    let (c, d, n) = (a as i128, b as i128, b as u32);
    (
        [a & !b, a | b, a ^ b, a.min(b), a.saturating_sub(b), a.rotate_left(n), a.reverse_bits(), a >> (n % 128),
            u128::from_le_bytes(b.to_be_bytes())],
        [c.max(d), c.wrapping_shr(n), c.signum()],
        [a < b, a <= b, a > b, a >= b, a == b, c != d, c < d, (c, a).cmp(&(d, b)).is_ge()],
        [a.count_ones(), a.leading_zeros(), c.trailing_zeros(), c.leading_ones()],
        c.to_le_bytes(),
    )
} for operands() }

same! { methods_with_loops((a, b): (u128, u128)) -> (u128, Option<u32>, Option<i128>, Option<u128>) {
    (a.isqrt(), a.checked_ilog10(), (a as i128).checked_pow(b as u32 % 5), b.checked_next_power_of_two())
} for pairs(&EDGES, &EDGES) }

same! { idioms((a, b): (u128, u128)) -> [u64; 6] {
    const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
    let (x, y, modulus) = (a as u64, b as u64, (a >> 64) as u64 | 1);
    let state = a.wrapping_mul(MULTIPLIER).wrapping_add(b | 1);
    [
        ((x as u128 * y as u128) >> 64) as u64,
        ((x as i64 as i128 * y as i64 as i128) >> 64) as u64,
        (u128::from(x) * u128::from(y) % modulus as u128) as u64,
        (x as u128 * y as u128 % 1_000_000_007) as u64,
        ((state >> 64) as u64 ^ state as u64).rotate_right((state >> 122) as u32),
        ([3, 5, 8][a as usize % 3] + 1i128) as u64,
    ]
} for operands() }

same! { casts(a: u128) -> ([f32; 2], [u128; 6], i8, Option<u64>, Option<i128>, Option<u128>) {
    #[derive(Clone, Copy)]
    #[repr(i64)]
    enum Far {
        Below = i64::MIN,
        Above = 5,
    }
    let (float, far) = (f32::from_bits(a as u32), if a % 2 == 0 { Far::Below } else { Far::Above });
    (
        [a as f32, a as i128 as f32],
        [float as u128, float as i128 as u128, a as i16 as u128, (a > 9) as u128, far as u128, u128::from('x')],
        a as i8,
        u64::try_from(a).ok(),
        a.try_into().ok(),
        u128::try_from(a as i32).ok(),
    )
} for [&EDGES[..], &assorted(3, 3000), &ties(24), &[0x7f80_0000, 0xff80_0000, 0x7f00_0000, 0xff00_0000]].concat() }

/// Numbers at and beside the midpoints between floats of this precision.
fn ties(digits: u32) -> Vec<u128> {
    let middles = (1..128 - digits).flat_map(|shift| [1, 3].map(|odd| (1u128 << digits | odd) << shift));
    middles.flat_map(|middle| [middle - 1, middle, middle + 1, middle.wrapping_neg()]).collect()
}

#[test]
fn casts_of_doubles() {
    #[restrict(cpu, amp)]
    fn case(a: u128) -> ([f64; 2], u128, i128) {
        let float = if a & 1 == 0 { f64::from_bits(a as u64) } else { a as i128 as f64 * 1.25 };
        ([a as f64, a as i128 as f64], float as u128, float as i128)
    }
    let inputs = [&EDGES[..], &assorted(4, 3000), &ties(53), &[0x7ff0 << 48, 0xfff0 << 48, 0x47f0 << 48]].concat();
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&inputs)?, Array::zeros(inputs.len())?);
        match parallel_for_each(x.extent(), amp!(|i| y[i] = case(x[i]))).and_then(|()| y.to_vec()) {
            Ok(all) => inputs.iter().zip(all).for_each(|(a, actual)| assert_eq!(actual, case(*a), "for {a}")),
            refusal => assert_says(refusal, &["uses `f64`"]),
        }
        Ok(())
    });
}

same! { patterns_and_ranges(a: u128) -> (u32, i128, u128, Option<u128>) {
    const TABLE: [i128; 3] = [i128::MIN, -1, 1 << 100];
    const LIMIT: i128 = 1 << 64;
    let class = match a as i128 {
        0 | -7 => 0,
        i128::MIN => 1,
        ..-3 => 2,
        1..=0xffff_ffff_ffff_ffff => 3,
        LIMIT..=i128::MAX => 4,
        _ => 5,
    };
    let mut total = i128::default();
    let mut add = |item: i128| total = total.wrapping_add(item ^ TABLE[class as usize % 3]);
    for item in a.saturating_sub(3)..=a {
        if item != 1 {
            add(item as i128);
        }
    }
    for item in -2..(a % 4) as i128 - 3 {
        add(item);
    }
    (class, total, (a / 9..a / 9 + 5).rev().step_by(2).sum(), (1..a).nth(70))
} for EDGES }

#[test]
fn captures_fields_and_messages() {
    #[restrict(amp)]
    #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
    struct Account {
        id: u8,
        balance: i128,
    }

    let (step, floor) = (-1i128 << 70, Some(Account { id: 0, balance: i128::MIN }));
    on_each(|| {
        let mut accounts = Array::filled(3, Account { id: 2, balance: 5 })?;
        parallel_for_each(
            3,
            amp!(|i| if Some(accounts[i]) > floor {
                accounts[i].balance += step * i as i128
            }),
        )?;
        assert_eq!(accounts.to_vec()?, [0, 1, 2].map(|k| Account { id: 2, balance: 5 + step * k }));
        let outcome = amp::eval(amp!(|| assert!(step > 0, "{step} or {:#x}", step as u128)));
        assert_says(outcome, &[&format!("{step} or {:#x}", step as u128)]);
        Ok(())
    });
}
