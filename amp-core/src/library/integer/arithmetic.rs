//! The arithmetic that every integer has.

use super::Integer;
use crate::library::intrinsics::{add_overflows, cast, mul_overflows, sub_overflows};

/// The checked form of an overflowing operation's result.
#[library]
pub(super) fn checked<T>((value, overflows): (T, bool)) -> Option<T> {
    if overflows { None } else { Some(value) }
}

/// `value < 0`, which is a constant for an unsigned type.
#[library]
pub(super) fn is_below_zero<T: Integer>(value: T) -> bool {
    T::IS_SIGNED && value < T::ZERO
}

/// Where a saturating operation ends.
#[library]
pub(super) fn extreme<T: Integer>(is_low: bool) -> T {
    if is_low { T::MIN } else { T::MAX }
}

/// Whether this is `MIN / -1`.
#[library]
fn div_overflows<T: Integer>(dividend: T, divisor: T) -> bool {
    T::IS_SIGNED && sub_overflows(T::ZERO, dividend) && divisor == !T::ZERO
}

#[library]
fn div_fails<T: Integer>(dividend: T, divisor: T) -> bool {
    divisor == T::ZERO || div_overflows(dividend, divisor)
}

/// The divisor, or 1 for `MIN / -1`, which gives the wrapped quotient and remainder.
#[library]
fn safe_divisor<T: Integer>(dividend: T, divisor: T) -> T {
    if div_overflows(dividend, divisor) { T::ONE } else { divisor }
}

/// Exponentiation by squaring. It squares only what it will use, so that a product overflows only if the result does.
#[library]
pub(super) fn power<T: Integer, F: FnMut(T, T) -> T>(base: T, exponent: u32, mut multiply: F) -> T {
    if exponent == 2 {
        return multiply(base, base);
    }
    let mut product = if exponent & 1 == 1 { base } else { T::ONE };
    let mut square = base;
    for bit in 1..32u32.wrapping_sub(exponent.leading_zeros()) {
        square = multiply(square, square);
        if exponent.wrapping_shr(bit) & 1 == 1 {
            product = multiply(product, square);
        }
    }
    product
}

#[library(IntegerMethods)]
impl<T: Integer> T {
    #[intrinsic(WrappingAdd)]
    fn wrapping_add(self, other: T) -> T {}
    #[intrinsic(WrappingSub)]
    fn wrapping_sub(self, other: T) -> T {}
    #[intrinsic(WrappingMul)]
    fn wrapping_mul(self, other: T) -> T {}

    fn min_value() -> T {
        T::MIN
    }

    fn max_value() -> T {
        T::MAX
    }

    fn wrapping_neg(self) -> T {
        T::ZERO.wrapping_sub(self)
    }

    fn wrapping_div(self, divisor: T) -> T {
        self / safe_divisor(self, divisor)
    }

    fn wrapping_rem(self, divisor: T) -> T {
        self % safe_divisor(self, divisor)
    }

    fn wrapping_div_euclid(self, divisor: T) -> T {
        self.div_euclid(safe_divisor(self, divisor))
    }

    fn wrapping_rem_euclid(self, divisor: T) -> T {
        self.rem_euclid(safe_divisor(self, divisor))
    }

    fn wrapping_pow(self, exponent: u32) -> T {
        power(self, exponent, |a: T, b: T| a.wrapping_mul(b))
    }

    fn overflowing_add(self, other: T) -> (T, bool) {
        (self.wrapping_add(other), add_overflows(self, other))
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        (self.wrapping_sub(other), sub_overflows(self, other))
    }

    fn overflowing_mul(self, other: T) -> (T, bool) {
        (self.wrapping_mul(other), mul_overflows(self, other))
    }

    fn overflowing_neg(self) -> (T, bool) {
        T::ZERO.overflowing_sub(self)
    }

    fn overflowing_div(self, divisor: T) -> (T, bool) {
        (self.wrapping_div(divisor), div_overflows(self, divisor))
    }

    fn overflowing_rem(self, divisor: T) -> (T, bool) {
        (self.wrapping_rem(divisor), div_overflows(self, divisor))
    }

    fn overflowing_div_euclid(self, divisor: T) -> (T, bool) {
        (self.wrapping_div_euclid(divisor), div_overflows(self, divisor))
    }

    fn overflowing_rem_euclid(self, divisor: T) -> (T, bool) {
        (self.wrapping_rem_euclid(divisor), div_overflows(self, divisor))
    }

    fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        let mut overflows = false;
        let result = power(self, exponent, |a: T, b: T| {
            overflows |= mul_overflows(a, b);
            a.wrapping_mul(b)
        });
        (result, overflows)
    }

    fn checked_add(self, other: T) -> Option<T> {
        checked(self.overflowing_add(other))
    }

    fn checked_sub(self, other: T) -> Option<T> {
        // The test comes first, so that a `usize` is seen to stay within 32 bits.
        if sub_overflows(self, other) { None } else { Some(self.wrapping_sub(other)) }
    }

    fn checked_mul(self, other: T) -> Option<T> {
        checked(self.overflowing_mul(other))
    }

    fn checked_neg(self) -> Option<T> {
        T::ZERO.checked_sub(self)
    }

    fn checked_div(self, divisor: T) -> Option<T> {
        if div_fails(self, divisor) { None } else { Some(self / divisor) }
    }

    fn checked_rem(self, divisor: T) -> Option<T> {
        if div_fails(self, divisor) { None } else { Some(self % divisor) }
    }

    fn checked_div_euclid(self, divisor: T) -> Option<T> {
        if div_fails(self, divisor) { None } else { Some(self.div_euclid(divisor)) }
    }

    fn checked_rem_euclid(self, divisor: T) -> Option<T> {
        if div_fails(self, divisor) { None } else { Some(self.rem_euclid(divisor)) }
    }

    fn checked_pow(self, exponent: u32) -> Option<T> {
        checked(self.overflowing_pow(exponent))
    }

    fn saturating_add(self, other: T) -> T {
        if add_overflows(self, other) { extreme(is_below_zero(other)) } else { self.wrapping_add(other) }
    }

    fn saturating_mul(self, other: T) -> T {
        if mul_overflows(self, other) { extreme(is_below_zero(self ^ other)) } else { self.wrapping_mul(other) }
    }

    fn saturating_div(self, divisor: T) -> T {
        if div_overflows(self, divisor) { T::MAX } else { self / divisor }
    }

    fn saturating_pow(self, exponent: u32) -> T {
        let (result, overflows) = self.overflowing_pow(exponent);
        if overflows { extreme(is_below_zero(self) && exponent & 1 == 1) } else { result }
    }

    fn pow(self, exponent: u32) -> T {
        power(self, exponent, |a: T, b: T| a * b)
    }

    fn div_euclid(self, divisor: T) -> T {
        let quotient = self / divisor;
        if T::IS_SIGNED && self % divisor < T::ZERO {
            quotient.wrapping_sub(divisor >> (T::BITS - 1) | T::ONE)
        } else {
            quotient
        }
    }

    fn rem_euclid(self, divisor: T) -> T {
        let remainder = self % divisor;
        if !is_below_zero(remainder) {
            remainder
        } else if divisor < T::ZERO {
            remainder.wrapping_sub(divisor)
        } else {
            remainder.wrapping_add(divisor)
        }
    }

    fn midpoint(self, other: T) -> T {
        let floor = (self & other).wrapping_add((self ^ other) >> 1);
        if is_below_zero(floor) { floor.wrapping_add((self ^ other) & T::ONE) } else { floor }
    }

    fn isqrt(self) -> T {
        assert!(!is_below_zero(self), "argument of integer square root cannot be negative");
        let square: T::Unsigned = cast(self);
        let mut root = T::Unsigned::ZERO;
        let digits = (T::BITS + 1).wrapping_sub(self.leading_zeros()) >> 1;
        for done in 0..digits {
            let trial = root | T::Unsigned::ONE.wrapping_shl(digits.wrapping_add(!done));
            if trial.wrapping_mul(trial) <= square {
                root = trial;
            }
        }
        cast(root)
    }

    fn ilog(self, base: T) -> u32 {
        assert!(base > T::ONE, "base of integer logarithm must be at least 2");
        let mut rest = self;
        let mut count = 0u32;
        for _ in 0..self.ilog2() {
            if rest < base {
                break;
            }
            rest = rest / base;
            count = count.wrapping_add(1);
        }
        count
    }

    fn ilog2(self) -> u32 {
        assert!(self > T::ZERO, "argument of integer logarithm must be positive");
        (T::BITS - 1).wrapping_sub(self.leading_zeros())
    }

    fn ilog10(self) -> u32 {
        self.ilog(cast(10u8))
    }

    fn checked_ilog(self, base: T) -> Option<u32> {
        if self > T::ZERO && base > T::ONE { Some(self.ilog(base)) } else { None }
    }

    fn checked_ilog2(self) -> Option<u32> {
        if self > T::ZERO { Some(self.ilog2()) } else { None }
    }

    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(cast(10u8))
    }
}
