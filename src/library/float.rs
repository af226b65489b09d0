//! The methods of `f32`.

use std::f32::consts::PI;

use amp_macros::library;

use super::math::{exponential, trigonometric};

const SIGN: u32 = 0x8000_0000;
const INFINITY: u32 = 0x7f80_0000;

// Tests look at the bits, since a driver may assume that no float is infinite or NaN.
#[library(F32Methods)]
impl f32 {
    #[intrinsic(ToBits)]
    fn to_bits(self) -> u32 {}
    #[intrinsic(FromBits)]
    fn from_bits(bits: u32) -> f32 {}
    #[intrinsic(Floor)]
    fn floor(self) -> f32 {}
    #[intrinsic(Ceil)]
    fn ceil(self) -> f32 {}
    #[intrinsic(Trunc)]
    fn trunc(self) -> f32 {}
    #[intrinsic(RoundTiesEven)]
    fn round_ties_even(self) -> f32 {}
    #[intrinsic(Sqrt)]
    fn sqrt(self) -> f32 {}
    #[intrinsic(MulAdd)]
    fn mul_add(self, a: f32, b: f32) -> f32 {}

    fn is_nan(self) -> bool {
        self.to_bits() & !SIGN > INFINITY
    }

    fn is_infinite(self) -> bool {
        self.to_bits() & !SIGN == INFINITY
    }

    fn is_finite(self) -> bool {
        self.to_bits() & !SIGN < INFINITY
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() >= SIGN
    }

    fn is_sign_positive(self) -> bool {
        self.to_bits() < SIGN
    }

    fn abs(self) -> f32 {
        f32::from_bits(self.to_bits() & !SIGN)
    }

    fn copysign(self, sign: f32) -> f32 {
        f32::from_bits(self.to_bits() & !SIGN | sign.to_bits() & SIGN)
    }

    fn signum(self) -> f32 {
        if self.is_nan() { self } else { 1.0f32.copysign(self) }
    }

    fn min(self, other: f32) -> f32 {
        if self.is_nan() || other < self { other } else { self }
    }

    fn max(self, other: f32) -> f32 {
        if self.is_nan() || other > self { other } else { self }
    }

    fn clamp(self, min: f32, max: f32) -> f32 {
        assert!(min <= max, "min > max, or either was NaN");
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    fn round(self) -> f32 {
        // Just under a half, so that the sum of a half rounds up and that of anything less does not.
        (self + 0.499_999_97f32.copysign(self)).trunc()
    }

    fn fract(self) -> f32 {
        self - self.trunc()
    }

    fn recip(self) -> f32 {
        1.0 / self
    }

    fn to_degrees(self) -> f32 {
        self * 57.295_779_513_082_32
    }

    fn to_radians(self) -> f32 {
        self * (PI / 180.0)
    }

    fn rem_euclid(self, divisor: f32) -> f32 {
        let remainder = self % divisor;
        if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
    }

    fn div_euclid(self, divisor: f32) -> f32 {
        let quotient = (self / divisor).trunc();
        if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
    }

    fn powi(self, exponent: i32) -> f32 {
        // The low bits are written out, so that a small constant exponent folds to its products.
        let (bits, square) = (exponent.unsigned_abs(), self * self);
        let mut product = if bits & 1 == 1 { self } else { 1.0 };
        if bits & 2 == 2 {
            product *= square;
        }
        let mut power = square * square;
        if bits & 4 == 4 {
            product *= power;
        }
        if bits >= 8 {
            for bit in 3..32u32.wrapping_sub(bits.leading_zeros()) {
                power *= power;
                if bits.wrapping_shr(bit) & 1 == 1 {
                    product *= power;
                }
            }
        }
        if exponent < 0 { 1.0 / product } else { product }
    }

    fn powf(self, exponent: f32) -> f32 {
        exponential::powf(self, exponent)
    }

    fn log(self, base: f32) -> f32 {
        self.ln() / base.ln()
    }

    fn hypot(self, other: f32) -> f32 {
        exponential::hypot(self, other)
    }

    fn exp(self) -> f32 {
        exponential::exp(self)
    }

    fn exp2(self) -> f32 {
        exponential::exp2(self)
    }

    fn exp_m1(self) -> f32 {
        exponential::exp_m1(self)
    }

    fn ln(self) -> f32 {
        exponential::ln(self)
    }

    fn ln_1p(self) -> f32 {
        exponential::ln_1p(self)
    }

    fn log2(self) -> f32 {
        exponential::log2(self)
    }

    fn log10(self) -> f32 {
        exponential::log10(self)
    }

    fn cbrt(self) -> f32 {
        exponential::cbrt(self)
    }

    fn sinh(self) -> f32 {
        exponential::sinh(self)
    }

    fn cosh(self) -> f32 {
        exponential::cosh(self)
    }

    fn tanh(self) -> f32 {
        exponential::tanh(self)
    }

    fn asinh(self) -> f32 {
        exponential::asinh(self)
    }

    fn acosh(self) -> f32 {
        exponential::acosh(self)
    }

    fn atanh(self) -> f32 {
        exponential::atanh(self)
    }

    fn sin(self) -> f32 {
        trigonometric::sin(self)
    }

    fn cos(self) -> f32 {
        trigonometric::cos(self)
    }

    fn tan(self) -> f32 {
        trigonometric::tan(self)
    }

    fn asin(self) -> f32 {
        trigonometric::asin(self)
    }

    fn acos(self) -> f32 {
        trigonometric::acos(self)
    }

    fn atan(self) -> f32 {
        trigonometric::atan(self)
    }

    fn sin_cos(self) -> (f32, f32) {
        trigonometric::sin_cos(self)
    }

    fn atan2(self, x: f32) -> f32 {
        trigonometric::atan2(self, x)
    }
}
