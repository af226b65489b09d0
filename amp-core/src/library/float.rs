//! The methods of floats that need no approximation.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::integer::Integer;
use super::intrinsics::{cast, is_folded, require};
use super::math::Real;

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}

/// The bits of `|x|`. Tests look at these, since a driver may assume that no float is infinite, NaN or subnormal.
#[library]
pub(super) fn magnitude<F: Real>(x: F) -> F::Bits {
    x.to_bits() & !F::SIGN_BIT
}

/// `x < 0`, even for a subnormal that the driver would take for zero.
#[library]
fn is_negative<F: Real>(x: F) -> bool {
    x.is_sign_negative() & (magnitude(x).wrapping_sub(F::Bits::ONE) < F::INFINITY_BITS)
}

/// An integer that sorts as `x` does in the total order.
#[library]
fn rank<F: Real>(x: F) -> F::Bits {
    if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | F::SIGN_BIT }
}

#[library(FloatBitMethods)]
impl<F: Real> F {
    #[intrinsic(ToBits)]
    fn to_bits(self) -> F::Bits {}
    #[intrinsic(FromBits)]
    fn from_bits(bits: F::Bits) -> F {}

    fn to_le_bytes(self) -> <F::Bits as Integer>::Bytes {
        self.to_bits().to_le_bytes()
    }

    fn from_le_bytes(bytes: <F::Bits as Integer>::Bytes) -> F {
        F::from_bits(F::Bits::from_le_bytes(bytes))
    }

    fn to_be_bytes(self) -> <F::Bits as Integer>::Bytes {
        self.to_bits().to_be_bytes()
    }

    fn from_be_bytes(bytes: <F::Bits as Integer>::Bytes) -> F {
        F::from_bits(F::Bits::from_be_bytes(bytes))
    }

    fn to_ne_bytes(self) -> <F::Bits as Integer>::Bytes {
        self.to_bits().to_ne_bytes()
    }

    fn from_ne_bytes(bytes: <F::Bits as Integer>::Bytes) -> F {
        F::from_bits(F::Bits::from_ne_bytes(bytes))
    }
}

#[library(FloatMethods)]
impl<F> F
where
    F: Real,
{
    #[intrinsic(Floor)]
    fn floor(self) -> F {}
    #[intrinsic(Ceil)]
    fn ceil(self) -> F {}
    #[intrinsic(Trunc)]
    fn trunc(self) -> F {}
    #[intrinsic(RoundTiesEven)]
    fn round_ties_even(self) -> F {}
    #[intrinsic(Sqrt)]
    fn sqrt(self) -> F {}
    #[intrinsic(MulAdd)]
    fn mul_add(self, a: F, b: F) -> F {}

    fn is_nan(self) -> bool {
        magnitude(self) > F::INFINITY_BITS
    }

    fn is_infinite(self) -> bool {
        magnitude(self) == F::INFINITY_BITS
    }

    fn is_finite(self) -> bool {
        magnitude(self) < F::INFINITY_BITS
    }

    fn is_normal(self) -> bool {
        self.is_finite() & (magnitude(self) > F::FRACTION_MASK)
    }

    fn is_subnormal(self) -> bool {
        magnitude(self).wrapping_sub(F::Bits::ONE) < F::FRACTION_MASK
    }

    fn classify(self) -> FpCategory {
        match () {
            () if self.is_normal() => FpCategory::Normal,
            () if self.is_subnormal() => FpCategory::Subnormal,
            () if self.is_finite() => FpCategory::Zero,
            () if self.is_nan() => FpCategory::Nan,
            () => FpCategory::Infinite,
        }
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() >= F::SIGN_BIT
    }

    fn is_sign_positive(self) -> bool {
        self.to_bits() < F::SIGN_BIT
    }

    fn total_cmp(&self, other: &F) -> Ordering {
        Ord::cmp(&rank(*self), &rank(*other))
    }

    fn next_up(self) -> F {
        let bits = self.to_bits();
        let one = F::Bits::ONE;
        match () {
            () if self.is_nan() || bits == F::INFINITY_BITS => self,
            () if bits > F::SIGN_BIT => F::from_bits(bits.wrapping_sub(one)),
            () => F::from_bits(magnitude(self).wrapping_add(one)),
        }
    }

    fn next_down(self) -> F {
        -(-self).next_up()
    }

    fn abs(self) -> F {
        F::from_bits(magnitude(self))
    }

    fn copysign(self, sign: F) -> F {
        F::from_bits(magnitude(self) | sign.to_bits() & F::SIGN_BIT)
    }

    fn signum(self) -> F {
        if self.is_nan() { self } else { F::ONE.copysign(self) }
    }

    fn min(self, other: F) -> F {
        // As LLVM has it, which is quicker and decides between the two zeros.
        if is_folded(other) && !other.is_nan() {
            return if self < other { self } else { other };
        }
        if self.is_nan() || other < self { other } else { self }
    }

    fn max(self, other: F) -> F {
        if is_folded(other) && !other.is_nan() {
            return if self > other { self } else { other };
        }
        if self.is_nan() || other > self { other } else { self }
    }

    fn clamp(self, min: F, max: F) -> F {
        assert!(min <= max, "min > max, or either was NaN. min = {min:?}, max = {max:?}");
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    fn midpoint(self, other: F) -> F {
        let sum = self + other;
        if sum.is_finite() { sum * F::HALF } else { self * F::HALF + other * F::HALF }
    }

    fn round(self) -> F {
        // The sum of a half rounds up, and that of anything less does not.
        (self + F::ALMOST_HALF.copysign(self)).trunc()
    }

    fn fract(self) -> F {
        self - self.trunc()
    }

    fn abs_sub(self, other: F) -> F {
        if self <= other && !self.is_nan() && !other.is_nan() { cast(0u8) } else { self - other }
    }

    fn to_int_unchecked<I: Integer>(self) -> I {
        // `MAX` may round, but the power of two after it does not.
        let half: F = cast((I::Fixed::MAX >> 1).wrapping_add(I::Fixed::ONE));
        let fits = self.is_finite() && self.trunc() >= cast(I::Fixed::MIN) && self * F::HALF < half;
        require(fits, "`to_int_unchecked` of a float that the integer can't hold");
        cast(self)
    }

    fn recip(self) -> F {
        F::ONE / self
    }

    fn to_degrees(self) -> F {
        self * F::DEGREES_PER_RADIAN
    }

    fn to_radians(self) -> F {
        self * F::RADIANS_PER_DEGREE
    }

    fn rem_euclid(self, divisor: F) -> F {
        let remainder = self % divisor;
        if is_negative(remainder) { remainder + divisor.abs() } else { remainder }
    }

    fn div_euclid(self, divisor: F) -> F {
        let quotient = (self / divisor).trunc();
        if is_negative(self % divisor) { quotient - divisor.signum() } else { quotient }
    }

    fn powi(self, exponent: i32) -> F {
        // The low bits are written out, so that a small constant exponent folds to its products.
        let bits = exponent.unsigned_abs();
        let square = self * self;
        let mut product = if bits & 1 == 1 { self } else { F::ONE };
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
        if exponent < 0 { product.recip() } else { product }
    }
}
