//! What generic code knows of `f32` and `f64`.

use std::ops::{Neg, Rem};

use crate::library::Number;
use crate::library::integer::Unsigned;

/// The constants of the approximations. A polynomial has its highest term first. A pair is a constant cut to half the
/// precision, so that products with it are exact, and the rest.
pub trait Coefficients: Sized + 'static {
    /// Beyond this, e^x has overflowed and e^-x is 0.
    const EXP_LIMIT: Self;
    /// Just past where e^x overflows.
    const EXP_OVERFLOW: Self;
    /// From here on, 1 is lost beside the square.
    const LARGE: Self;
    /// Angles from 2 to this power are reduced in fixed point.
    const LARGE_ANGLE_EXPONENT: u32;

    const LN_2_PAIR: (Self, Self);
    const LOG10_2_PAIR: (Self, Self);
    const LOG10_E_PAIR: (Self, Self);
    /// 2 / (3 ln 2)
    const LOG2_FACTOR_PAIR: (Self, Self);
    const LOG2_E_MINUS_1: Self;
    /// What rounding took from π/2.
    const FRAC_PI_2_REST: Self;
    /// π/2 in pieces, of which the first three are short enough for exact products.
    const FRAC_PI_2_PIECES: (Self, Self, Self, Self);

    /// (e^r - 1 - r) / r², for |r| <= ln 2 / 2.
    const EXP: &[Self];
    /// (cosh r - 1) / r², in r².
    const COSH: &[Self];
    /// (sinh r - r) / r³, in r².
    const SINH: &[Self];
    /// (tanh a - a) / a³, in a² for a < 0.625.
    const TANH: &[Self];
    /// (ln(1 + f) - f) / f², for 1 + f between √½ and √2.
    const LN: &[Self];
    /// (3 atanh s - 3s - s³) / s⁵, in s² for s = f / (2 + f).
    const ATANH: &[Self];
    /// An estimate of (1 + f)^(-2/3).
    const CBRT: &[Self];
    /// (sin r - r) / r³, in r² for |r| <= π/4.
    const SIN: &[Self];
    /// (cos r - 1) / r², in r².
    const COS: &[Self];
    /// (tan r - r) / r³, in r².
    const TAN: &[Self];
    /// (asin s - s) / s³, in s² for s <= ½.
    const ASIN: &[Self];
    /// (atan t - t) / t³, in t² for t <= 1.
    const ATAN: &[Self];
}

macro_rules! reals {
    ($($name:ident: $ty:ty = $value:expr;)*) => {
        pub trait Real: Number + Neg<Output = Self> + Rem<Output = Self> + Coefficients {
            type Bits: Unsigned;

            /// The bits of 2/π, from the one that is worth half a turn at the smallest large angle.
            const TWO_OVER_PI: &[Self::Bits];
            $(const $name: $ty;)*
        }

        reals!(f32, u32, super::coefficients::SINGLE_TWO_OVER_PI; $($name: $ty = $value;)*);
        reals!(f64, u64, super::coefficients::DOUBLE_TWO_OVER_PI; $($name: $ty = $value;)*);
    };
    ($float:ident, $bits:ty, $two_over_pi:expr; $($name:ident: $ty:ty = $value:expr;)*) => {
        const _: () = {
            use std::$float::consts;

            impl Real for $float {
                type Bits = $bits;

                const TWO_OVER_PI: &[$bits] = $two_over_pi;
                $(const $name: $ty = $value;)*
            }
        };
    };
}

reals! {
    FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;
    FRACTION_MASK: Self::Bits = (1 << Self::FRACTION_BITS) - 1;
    SIGN_BIT: Self::Bits = 1 << (Self::Bits::BITS - 1);
    INFINITY_BITS: Self::Bits = Self::INFINITY.to_bits();
    BIAS: i32 = Self::MAX_EXP - 1;
    ZERO: Self = 0.0;
    HALF: Self = 0.5;
    ALMOST_HALF: Self = Self::HALF.next_down();
    ONE: Self = 1.0;
    TWO: Self = 2.0;
    INFINITY: Self = Self::INFINITY;
    NAN: Self = Self::NAN;
    // A float near 1 stays normal if its exponent changes by no more than this.
    NORMAL_EXPONENTS: Self = (Self::BIAS - 3) as Self;
    // Adding this leaves a small whole number in the low bits.
    SHIFTER: Self = 1.5 / Self::EPSILON;
    FRAC_1_SQRT_2: Self = consts::FRAC_1_SQRT_2;
    LN_2: Self = consts::LN_2;
    LOG2_E: Self = consts::LOG2_E;
    LOG10_E: Self = consts::LOG10_E;
    FRAC_PI_2: Self = consts::FRAC_PI_2;
    FRAC_2_PI: Self = consts::FRAC_2_PI;
    DEGREES_PER_RADIAN: Self = Self::ONE.to_degrees();
    RADIANS_PER_DEGREE: Self = Self::ONE.to_radians();
    // π/2 with one whole bit.
    QUARTER_TURN: Self::Bits = (0xc90f_daa2_2168_c235_u64 >> (64 - Self::Bits::BITS)) as _;
}
