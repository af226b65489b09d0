//! The methods of every integer type and of `char`, against std's.

use amp::prelude::*;

use crate::harness::{agree, pairs};

/// A value or none, a flag and a count: room for what any method gives.
type Outcome<T> = (Option<T>, bool, Option<u32>);

#[restrict(cpu, amp)]
fn value<T>(value: T) -> Outcome<T> {
    (Some(value), false, None)
}

#[restrict(cpu, amp)]
fn all<T>(checked: Option<T>, (wrapped, flag): (T, bool)) -> [Outcome<T>; 2] {
    [(checked, false, None), (Some(wrapped), flag, None)]
}

#[restrict(cpu, amp)]
fn two<T>(first: T, second: T) -> [Outcome<T>; 2] {
    [value(first), value(second)]
}

#[restrict(cpu, amp)]
fn counts<T>(first: Option<u32>, second: Option<u32>) -> [Outcome<T>; 2] {
    [(None, false, first), (None, false, second)]
}

#[restrict(cpu, amp)]
fn maybe<T>(checked: Option<T>, flag: bool) -> [Outcome<T>; 2] {
    [(checked, flag, None), (None, false, None)]
}

macro_rules! methods {
    ($name:ident: $ty:ident, $edges:expr, |$a:ident, $b:ident| $($arms:tt)*) => {
        #[test]
        fn $name() {
            #[restrict(cpu, amp)]
            fn case((op, ($a, $b)): (u32, ($ty, $ty))) -> [Outcome<$ty>; 2] {
                let (a, b, n) = ($a, $b, $b as u32 % 67);
                match op {
                    0 => all(a.checked_add(b), a.overflowing_add(b)),
                    1 => all(a.checked_sub(b), a.overflowing_sub(b)),
                    2 => all(a.checked_mul(b), a.overflowing_mul(b)),
                    3 => all(a.checked_neg(), a.overflowing_neg()),
                    4 => all(a.checked_rem(b), (a, a.checked_div(b).is_some())),
                    5 => all(a.checked_div_euclid(b), a.overflowing_div(b)),
                    6 => all(a.checked_rem_euclid(b), a.overflowing_rem(b)),
                    7 => all(Some(a.saturating_div(b)), a.overflowing_div_euclid(b)),
                    8 => all(None, a.overflowing_rem_euclid(b)),
                    9 => all(a.checked_pow(n), a.overflowing_pow(n)),
                    10 => all(a.checked_shl(n), a.overflowing_shl(n)),
                    11 => all(a.checked_shr(n), a.overflowing_shr(n)),
                    12 => two(a.saturating_add(b), a.saturating_sub(b)),
                    13 => two(a.saturating_mul(b), a.midpoint(b)),
                    14 => two(a.saturating_pow(n), a.wrapping_pow(n)),
                    15 => two(a.pow(n), a),
                    16 => two(a.unbounded_shl(n), a.unbounded_shr(n)),
                    17 => two(a.rotate_left(n), a.rotate_right(n)),
                    18 => two($ty::from_be(a.to_le()), a.reverse_bits()),
                    19 => two($ty::from_le_bytes(a.to_be_bytes()), $ty::from_be_bytes(b.to_ne_bytes())),
                    20 => two(a.to_le_bytes()[0] as $ty, $ty::from_ne_bytes(b.to_le_bytes())),
                    21 => two(a.isqrt(), a.abs_diff(b) as $ty),
                    22 => counts(Some(a.leading_ones()), Some(a.trailing_ones())),
                    23 => counts(Some(a.leading_zeros() << 8 | a.trailing_zeros()), Some(a.count_zeros())),
                    24 => counts(a.checked_ilog2(), a.checked_ilog10()),
                    25 => counts(a.checked_ilog(b), None),
                    26 => counts(Some(a.ilog(b)), Some(a.ilog10())),
                    36 => two(a.strict_add(b), a.strict_sub(b)),
                    37 => two(a.strict_mul(b), a.strict_pow(n % 4)),
                    38 => two(a.strict_div(b) ^ a.strict_rem(b), a.strict_div_euclid(b) ^ a.strict_rem_euclid(b)),
                    39 => two(if a > b { a.strict_shl(n) } else { a.strict_shr(n) }, (a & 2).strict_neg()),
                    $($arms)*
                }
            }
            let inputs = pairs(&(0..43).collect::<Vec<_>>(), &pairs(&$edges, &$edges));
            agree(&inputs, case, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = case(x[i]))));
        }
    };
}

macro_rules! edges {
    ($ty:ty) => {
        [0, 1, 2, 7, 100, 1 << (<$ty>::BITS / 2), <$ty>::MAX / 3, <$ty>::MAX, <$ty>::MIN, !0, !1]
    };
}

macro_rules! both_signs {
    ($of_signed:ident $signed:ident $low:expr, $of_unsigned:ident $unsigned:ident $high:expr) => {
        methods! { $of_signed: $signed, $low, |a, b|
            27 => all(a.checked_abs(), a.overflowing_abs()),
            28 => two(a.saturating_abs(), a.saturating_neg()),
            29 => two(a.abs(), a.signum()),
            30 => two(a.unsigned_abs().cast_signed(), a.div_euclid(b)),
            31 => maybe(a.checked_isqrt(), a.is_negative() ^ b.is_positive()),
            32 => all(a.checked_add_unsigned(b.cast_unsigned()), a.overflowing_add_unsigned(b as $unsigned)),
            33 => all(a.checked_sub_unsigned(b as $unsigned), a.overflowing_sub_unsigned(b as $unsigned)),
            34 => two(a.saturating_add_unsigned(b as $unsigned), a.saturating_sub_unsigned(b as $unsigned)),
            40 => two(a.strict_add_unsigned(b as $unsigned), b.strict_abs()),
            41 => two(a.strict_sub_unsigned(b as $unsigned), a),
            _ => two(a.rem_euclid(b), a),
        }

        methods! { $of_unsigned: $unsigned, $high, |a, b|
            27 => maybe(a.checked_next_multiple_of(b), a.is_multiple_of(b)),
            28 => maybe(a.checked_next_power_of_two(), a.is_power_of_two()),
            29 => two(a.next_power_of_two(), a),
            30 => two(a.div_ceil(b), a.next_multiple_of(b)),
            31 => maybe(a.checked_add_signed(b as i32 as $signed), a.checked_sub_signed(b as $signed).is_some()),
            32 => all(Some(a.wrapping_add_signed(b as $signed)), a.overflowing_add_signed(b as $signed)),
            33 => all(Some(a.wrapping_sub_signed(b as $signed)), a.overflowing_sub_signed(b as $signed)),
            34 => two(a.saturating_add_signed(b as $signed), a.saturating_sub_signed(b as $signed)),
            35 => two(a.strict_add_signed(b as $signed), a.strict_sub_signed(b as $signed)),
            40 => all(a.checked_signed_diff(b).map(|it| it as $unsigned), a.carrying_add(b, a & 2 == 0)),
            41 => all(Some(a.carrying_mul(b, a).1), a.borrowing_sub(b, a & 2 == 0)),
            _ => {
                let (low, high) = a.carrying_mul_add(b, b, a);
                two(low, high)
            }
        }
    };
}

both_signs!(of_i8 i8 edges!(i8), of_u8 u8 edges!(u8));
both_signs!(of_i16 i16 edges!(i16), of_u16 u16 edges!(u16));
both_signs!(of_i32 i32 edges!(i32), of_u32 u32 edges!(u32));
both_signs!(of_i64 i64 edges!(i64), of_u64 u64 edges!(u64));
both_signs!(of_isize isize edges!(isize), of_usize usize edges!(usize));

same!(a_usize_steps_down_without_wrapping((at, step): (usize, isize)) -> (Option<usize>, usize, Option<usize>, usize) {
    (at.checked_add_signed(step), at.saturating_add_signed(step), at.checked_sub(3), (at + 5).wrapping_add_signed(step))
} for pairs(&[0, 1, 4_000_000_000], &[-2, -1, 0, 3]));

#[restrict(cpu, amp)]
fn ok<T, E>(result: Result<T, E>) -> Option<T> {
    let Ok(value) = result else { return None };
    Some(value)
}

type Narrowed = (Option<u8>, Option<i8>, Option<u32>, Option<i32>, Option<u64>, Option<i64>);

same!(conversions_check_the_range(x: i64) -> (Narrowed, Narrowed, Option<u16>) {
    let (size, short) = (x as u32 as usize, x as i16);
    (
        (ok(u8::try_from(x)), ok(x.try_into()), ok(TryFrom::try_from(x)),
         ok(x.try_into()), ok(x.try_into()), ok((x as u64).try_into())),
        (ok(size.try_into()), ok(short.try_into()), ok(short.try_into()),
         ok(size.try_into()), ok(size.try_into()), ok(size.try_into())),
        ok(u16::try_from(x as i32 as isize)),
    )
} for [0, -1, 127, 128, -128, -129, 255, 256, 65_536, 1 << 31, -1 << 31, (1 << 32) - 1, 1 << 32, i64::MIN, i64::MAX]);

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Even(u32);

#[restrict(cpu, amp)]
impl TryFrom<u32> for Even {
    type Error = u8;

    fn try_from(value: u32) -> Result<Self, Self::Error> {
        if value.is_multiple_of(2) { Ok(Self(value)) } else { Err(value as u8) }
    }
}

same!(a_marked_try_from_is_called(x: u32) -> (Result<Even, u8>, Result<Even, u8>) {
    (Even::try_from(x), (x + 1).try_into())
} for [0, 7]);

same!(characters_are_converted_if_they_fit(code: u32) -> (Result<char, std::char::CharTryFromError>, Option<u8>, Option<u16>) {
    let character = code.try_into().unwrap_or('?');
    (char::try_from(code), u8::try_from(character).ok(), u16::try_from(character).ok())
} for [0, 255, 256, 0xd7ff, 0xd800, 0xdfff, 0xe000, 0xffff, 0x1_0000, 0x10_ffff, 0x11_0000, u32::MAX]);

same!(characters_are_classified(code: u32) -> Option<([bool; 16], [char; 4], u8, usize)> {
    let (c, byte) = (char::from_u32(code)?, code as u8);
    let classes = [
        c.is_ascii(), c.is_ascii_alphabetic(), c.is_ascii_alphanumeric(), c.is_ascii_control(), c.is_ascii_digit(),
        c.is_ascii_graphic(), c.is_ascii_hexdigit(), c.is_ascii_lowercase(), c.is_ascii_punctuation(),
        c.is_ascii_uppercase(), c.is_ascii_whitespace(), c.eq_ignore_ascii_case(&'k'), u8::is_ascii_digit(&byte),
        std::char::from_u32(code + 1).is_some(), c.is_control(), c.is_whitespace(),
    ];
    let mut cases = [c.to_ascii_lowercase(), c.to_ascii_uppercase(), c, c];
    cases[2].make_ascii_lowercase();
    cases[3].make_ascii_uppercase();
    Some((classes, cases, byte.to_ascii_uppercase(), c.len_utf8() * 4 + c.len_utf16()))
} for (0..400)
    .chain((0x1fff..0x2061).chain([0x1680, 0x180e, 0x3000]))
    .chain([0x7ff, 0x800, 0xd7ff, 0xd800, 0xdfff, 0xe000, 0xffff, 0x1_0000, 0x10_ffff, 0x11_0000])
    .collect::<Vec<_>>());

same!(digits_are_read((c, radix): (char, u32)) -> (Option<u32>, bool) {
    (c.to_digit(radix), c.is_digit(radix))
} for pairs(&['/', '0', '9', ':', '@', 'A', 'f', 'g', 'z', '{', '\u{10}', 'é'], &[1, 2, 10, 16, 36, 37]));

same!(digits_are_written((digit, radix): (u32, u32)) -> (Option<char>, Option<char>) {
    (char::from_digit(digit, radix), std::char::from_digit(digit, 10))
} for pairs(&[0, 9, 10, 35, 36, u32::MAX], &[0, 10, 36, 37]));
