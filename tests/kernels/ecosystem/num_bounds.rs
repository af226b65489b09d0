//! The other traits of num-traits: as bounds, by their paths, and where a marked module imports them.

use std::ops::Mul;

use amp::prelude::*;
use num_traits::ops::overflowing::OverflowingMul;
use num_traits::{AsPrimitive, Bounded, CheckedNeg, Euclid, FromPrimitive, Inv, MulAdd, NumAssign, NumCast, One, Pow};
use num_traits::{PrimInt, Signed, ToPrimitive, Unsigned, WrappingAdd, WrappingShl, Zero};

use crate::harness::pairs;

const FLOATS: [f32; 14] = [
    0.0,
    -0.0,
    -0.9,
    -1.0,
    2.5,
    127.9,
    128.0,
    -128.9,
    -129.0,
    255.5,
    4_294_967_296.0,
    1e30,
    f32::NEG_INFINITY,
    f32::NAN,
];
const INTEGERS: [i32; 9] = [0, 1, -1, 3, 127, 128, -129, i32::MAX, i32::MIN];

type Narrowed = (Option<i8>, Option<u8>, Option<u32>, Option<i64>, Option<u128>, Option<f32>);

#[restrict(cpu, amp)]
fn narrowed<T: NumCast + Copy>(x: T) -> Narrowed {
    (x.to_i8(), NumCast::from(x), num_traits::cast(x), <T as ToPrimitive>::to_i64(&x), x.to_u128(), x.to_f32())
}

#[restrict(cpu, amp)]
fn made<T: FromPrimitive + Bounded + AsPrimitive<i16>>(x: f32, k: i32) -> ([Option<T>; 3], [T; 2], i16) {
    let limits = [T::min_value(), T::max_value()];
    ([T::from_f32(x), FromPrimitive::from_i32(k), T::from_u64(k as u64)], limits, T::max_value().as_())
}

same!(casts_check_their_range((x, k): (f32, i32)) -> ([Narrowed; 4], ([Option<i8>; 3], [i8; 2], i16), ([Option<f32>; 3], [f32; 2], i16), [u128; 2]) {
    let all = [narrowed(x), narrowed(k), narrowed(k as u32), narrowed((k as i128) << 40)];
    (all, made(x, k), made(x, k), made(x, k).1)
} for pairs(&FLOATS, &INTEGERS));

#[restrict(cpu, amp)]
fn signs<T>(a: T, b: T) -> ([T; 5], [bool; 4])
where
    T: Signed + Euclid + NumAssign + MulAdd<Output = T> + Pow<u8, Output = T> + PartialOrd + Copy,
{
    let mut sum: T = Zero::zero();
    sum += a.abs_sub(&b) * num_traits::one();
    sum %= T::one() + T::one() + T::one();
    let clamped = num_traits::clamp(a, -T::one(), T::one());
    let tests = [a.is_positive(), a.is_negative(), One::is_one(&b), a.is_zero()];
    ([sum, a.abs(), a.signum(), a.rem_euclid(&b), clamped.mul_add(clamped, T::one()).pow(3)], tests)
}

same!(signed_integers((a, b): (i8, i8)) -> ([i8; 5], [bool; 4]) {
    signs(a, b)
} for pairs(&[0, 1, -7, i8::MIN], &[0, 1, -3]));

#[restrict(cpu, amp)]
fn inverse_power<T: Inv<Output = T> + One + Mul<Output = T> + num_traits::MulAddAssign + Clone>(mut x: T) -> T {
    x.mul_add_assign(T::one(), x.clone());
    num_traits::pow(x.inv(), 5)
}

same!(signed_floats((a, b): (f32, f32)) -> (([f32; 5], [bool; 4]), f32) {
    (signs(a, b), inverse_power(b))
} for pairs(&[0.0, -0.0, 0.5, -7.0, f32::INFINITY], &[1.0, -4.0]));

#[restrict(cpu, amp)]
fn bits<T: PrimInt + Unsigned + WrappingAdd + WrappingShl + OverflowingMul + CheckedNeg>(
    a: T,
    b: T,
) -> ([T; 6], [Option<T>; 4], u32) {
    (
        [
            a.wrapping_add(&b).rotate_left(3),
            (a & !b | b ^ T::max_value()) >> 2,
            a.signed_shr(3).swap_bytes(),
            a.saturating_sub(b),
            a.wrapping_shl(9).max(b),
            a.overflowing_mul(&b).0.saturating_add(a),
        ],
        [a.checked_mul(&b), a.checked_div(&b), a.checked_neg(), num_traits::checked_pow(a, 3)],
        a.count_ones() + PrimInt::leading_zeros(b),
    )
}

same!(unsigned_integers((a, b): (i32, i32)) -> (([u8; 6], [Option<u8>; 4], u32), ([u64; 6], [Option<u64>; 4], u32)) {
    (bits(a as u8, b as u8), bits(a as u64, b as u64))
} for pairs(&INTEGERS, &INTEGERS));

#[restrict(cpu, amp)]
mod published {
    use num_traits::float::FloatCore;
    use num_traits::real::Real as Reals;
    use num_traits::{ConstZero, Float, FloatConst, Num, NumRef, RefNum, ToPrimitive, Zero};

    pub trait Scalar: Float + FloatConst + ConstZero {}

    impl<T: Float + FloatConst + ConstZero> Scalar for T {}

    pub trait Space {
        type Unit: Num + Copy;

        fn side(&self) -> Self::Unit;

        fn area(&self) -> Self::Unit {
            self.side() * self.side() + Zero::zero()
        }
    }

    impl Space for u8 {
        type Unit = u32;

        fn side(&self) -> u32 {
            if self.is_zero() { u32::zero() } else { self.to_u32().unwrap() }
        }
    }

    pub fn constants<T: Scalar>() -> [T; 8] {
        [T::PI(), T::E(), FloatConst::TAU(), T::LN_10(), T::FRAC_1_SQRT_2(), T::LOG2_10(), Float::epsilon(), T::ZERO]
    }

    pub fn parts<T: FloatCore>(x: T) -> (T, (u64, i16, i8)) {
        (FloatCore::max(x.floor().abs(), T::min_positive_value()), x.integer_decode())
    }

    pub fn real<T: Reals>(x: T) -> T {
        x.abs_sub(Reals::sqrt(T::from(4).unwrap()))
    }

    pub fn by_reference<T: NumRef>(a: &T, b: T) -> T
    where
        for<'a> &'a T: RefNum<T>,
    {
        a * (b + a) - a
    }
}

#[restrict(cpu, amp)]
fn of_module(x: f32) -> ([f32; 8], (f32, (u64, i16, i8)), [f32; 2], u32) {
    use published::Space;
    (
        published::constants(),
        published::parts(x),
        [published::real(x), published::by_reference(&x, 2.0)],
        (x as u8).area(),
    )
}

same!(a_module_follows_its_imports(x: f32) -> ([f32; 8], (f32, (u64, i16, i8)), [f32; 2], u32) {
    of_module(x)
} for FLOATS);

#[restrict(cpu, amp)]
mod residues {
    use std::ops::{Add, Mul};

    use num_traits::{FromPrimitive, One, ToPrimitive, Zero};

    #[derive(Clone, Copy, PartialEq)]
    pub struct Seven(pub u64);

    impl Add for Seven {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self((self.0 + other.0) % 7)
        }
    }

    impl Mul for Seven {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self(self.0 * other.0 % 7)
        }
    }

    impl Zero for Seven {
        fn zero() -> Self {
            Self(0)
        }

        fn is_zero(&self) -> bool {
            self.0 == 0
        }
    }

    impl One for Seven {
        fn one() -> Self {
            Self(1)
        }
    }

    impl FromPrimitive for Seven {
        fn from_i64(number: i64) -> Option<Self> {
            Some(Self(number.rem_euclid(7) as u64))
        }

        fn from_u64(number: u64) -> Option<Self> {
            (number < 7).then_some(Self(number))
        }
    }

    impl ToPrimitive for Seven {
        fn to_i64(&self) -> Option<i64> {
            Some(self.0 as i64 - 7)
        }

        fn to_u64(&self) -> Option<u64> {
            Some(self.0 * 50)
        }
    }
}

#[restrict(cpu, amp)]
fn of_own_type<T>(k: i32) -> Option<(bool, Option<i8>, Option<u8>)>
where
    T: Zero + One + FromPrimitive + ToPrimitive + PartialEq + Clone,
{
    let x = num_traits::pow(T::from_i32(k)?, 5) + T::from_u8(k as u8).unwrap_or(T::zero());
    Some((x.is_zero() || x.is_one(), x.to_i8(), NumCast::from(x)))
}

same!(a_marked_impl_meets_a_bound(k: i32) -> (Option<(bool, Option<i8>, Option<u8>)>, u64) {
    (of_own_type::<residues::Seven>(k), residues::Seven::one().0)
} for INTEGERS);

mod namesakes {
    use amp::prelude::*;

    #[restrict(cpu, amp)]
    trait Zero {
        fn zero() -> Self;
    }

    #[restrict(cpu, amp)]
    impl Zero for f32 {
        fn zero() -> f32 {
            7.0
        }
    }

    #[restrict(cpu, amp)]
    trait Pow<E> {
        fn pow(self, exponent: E) -> Self;
    }

    #[restrict(cpu, amp)]
    impl Pow<bool> for f32 {
        fn pow(self, exponent: bool) -> f32 {
            self + exponent as u8 as f32
        }
    }

    #[restrict(cpu, amp)]
    fn abs<T: Zero + Pow<bool>>() -> [T; 2] {
        [Zero::zero(), Pow::pow(<T as Zero>::zero(), true)]
    }

    same!(they_keep_their_own_meaning(_: u8) -> [f32; 2] {
        abs()
    } for [0]);
}
