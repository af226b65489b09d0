//! The methods that only signed integers have, or only unsigned ones.

use super::arithmetic::{checked, extreme};
use super::{Signed, Unsigned};
use crate::library::intrinsics::{cast, greatest, least, require, sub_overflows};

#[library(SignedMethods)]
impl<T: Signed> T {
    fn cast_unsigned(self) -> T::Unsigned {
        cast(self)
    }

    fn is_negative(self) -> bool {
        self < T::ZERO
    }

    fn is_positive(self) -> bool {
        self > T::ZERO
    }

    fn signum(self) -> T {
        least(greatest(self, -T::ONE), T::ONE)
    }

    fn abs(self) -> T {
        if self < T::ZERO { -self } else { self }
    }

    fn wrapping_abs(self) -> T {
        if self < T::ZERO { self.wrapping_neg() } else { self }
    }

    fn overflowing_abs(self) -> (T, bool) {
        (self.wrapping_abs(), sub_overflows(T::ZERO, self))
    }

    fn checked_abs(self) -> Option<T> {
        checked(self.overflowing_abs())
    }

    fn saturating_abs(self) -> T {
        if self < T::ZERO { self.saturating_neg() } else { self }
    }

    fn unsigned_abs(self) -> T::Unsigned {
        cast(self.wrapping_abs())
    }

    fn abs_diff(self, other: T) -> T::Unsigned {
        cast(greatest(self, other).wrapping_sub(least(self, other)))
    }

    fn saturating_sub(self, other: T) -> T {
        if sub_overflows(self, other) { extreme(self < other) } else { self.wrapping_sub(other) }
    }

    fn saturating_neg(self) -> T {
        T::ZERO.saturating_sub(self)
    }

    fn checked_isqrt(self) -> Option<T> {
        if self < T::ZERO { None } else { Some(self.isqrt()) }
    }

    fn wrapping_add_unsigned(self, other: T::Unsigned) -> T {
        self.wrapping_add(cast(other))
    }

    fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T {
        self.wrapping_sub(cast(other))
    }

    fn overflowing_add_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let sum = self.wrapping_add_unsigned(other);
        (sum, sum < self)
    }

    fn overflowing_sub_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let difference = self.wrapping_sub_unsigned(other);
        (difference, difference > self)
    }

    fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> {
        checked(self.overflowing_add_unsigned(other))
    }

    fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> {
        checked(self.overflowing_sub_unsigned(other))
    }

    fn saturating_add_unsigned(self, other: T::Unsigned) -> T {
        if let Some(sum) = self.checked_add_unsigned(other) { sum } else { T::MAX }
    }

    fn saturating_sub_unsigned(self, other: T::Unsigned) -> T {
        if let Some(difference) = self.checked_sub_unsigned(other) { difference } else { T::MIN }
    }

    fn strict_abs(self) -> T {
        if self < T::ZERO { self.strict_neg() } else { self }
    }

    fn strict_add_unsigned(self, other: T::Unsigned) -> T {
        self.checked_add_unsigned(other).expect("attempt to add with overflow")
    }

    fn strict_sub_unsigned(self, other: T::Unsigned) -> T {
        self.checked_sub_unsigned(other).expect("attempt to subtract with overflow")
    }

    fn unchecked_neg(self) -> T {
        require(!sub_overflows(T::ZERO, self), "`unchecked_neg` overflowed");
        self.wrapping_neg()
    }
}

/// A signed step as how far it goes up and how far down, one of which is 0. No `usize` wraps on the way.
#[library]
fn up_and_down<T: Unsigned>(step: T::Signed) -> (T, T) {
    if step.is_negative() { (T::ZERO, cast(step.wrapping_neg())) } else { (cast(step), T::ZERO) }
}

#[library]
fn overflowing_step<T: Unsigned>(value: T, up: T, down: T) -> (T, bool) {
    let (raised, overflows) = value.overflowing_add(up);
    (raised.wrapping_sub(down), overflows | (raised < down))
}

#[library]
fn checked_step<T: Unsigned>(value: T, up: T, down: T) -> Option<T> {
    value.checked_add(up)?.checked_sub(down)
}

/// The upper half of the full product.
#[library]
fn high_product<W: Unsigned>(a: W, b: W) -> W {
    if W::BITS <= 32 {
        return cast(cast::<_, u64>(a).wrapping_mul(cast(b)).wrapping_shr(W::BITS));
    }
    let high = |word: W| word.wrapping_shr(W::BITS >> 1);
    let low = |word: W| word & high(W::MAX);
    let first = high(a).wrapping_mul(low(b)).wrapping_add(high(low(a).wrapping_mul(low(b))));
    let second = low(a).wrapping_mul(high(b)).wrapping_add(low(first));
    high(a).wrapping_mul(high(b)).wrapping_add(high(first)).wrapping_add(high(second))
}

#[library(UnsignedMethods)]
impl<T: Unsigned> T {
    #[intrinsic(SaturatingSub)]
    fn saturating_sub(self, other: T) -> T {}

    fn cast_signed(self) -> T::Signed {
        cast(self)
    }

    fn abs_diff(self, other: T) -> T {
        greatest(self.saturating_sub(other), other.saturating_sub(self))
    }

    fn div_ceil(self, divisor: T) -> T {
        (self / divisor).wrapping_add(cast(self % divisor > T::ZERO))
    }

    fn is_multiple_of(self, other: T) -> bool {
        if other == T::ZERO { self == T::ZERO } else { self % other == T::ZERO }
    }

    fn next_multiple_of(self, other: T) -> T {
        let remainder = self % other;
        if remainder == T::ZERO { self } else { self + other.saturating_sub(remainder) }
    }

    fn checked_next_multiple_of(self, other: T) -> Option<T> {
        let remainder = self.checked_rem(other)?;
        if remainder == T::ZERO { Some(self) } else { self.checked_add(other.saturating_sub(remainder)) }
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> T {
        if self <= T::ONE {
            return T::ONE;
        }
        let half = T::ONE.wrapping_shl(!self.saturating_sub(T::ONE).leading_zeros());
        half + half
    }

    fn checked_next_power_of_two(self) -> Option<T> {
        if self.saturating_sub(T::ONE).leading_zeros() == 0 { None } else { Some(self.next_power_of_two()) }
    }

    fn wrapping_add_signed(self, step: T::Signed) -> T {
        self.overflowing_add_signed(step).0
    }

    fn wrapping_sub_signed(self, step: T::Signed) -> T {
        self.overflowing_sub_signed(step).0
    }

    fn overflowing_add_signed(self, step: T::Signed) -> (T, bool) {
        let (up, down) = up_and_down::<T>(step);
        overflowing_step(self, up, down)
    }

    fn overflowing_sub_signed(self, step: T::Signed) -> (T, bool) {
        let (down, up) = up_and_down::<T>(step);
        overflowing_step(self, up, down)
    }

    fn checked_add_signed(self, step: T::Signed) -> Option<T> {
        let (up, down) = up_and_down::<T>(step);
        checked_step(self, up, down)
    }

    fn checked_sub_signed(self, step: T::Signed) -> Option<T> {
        let (down, up) = up_and_down::<T>(step);
        checked_step(self, up, down)
    }

    fn saturating_add_signed(self, step: T::Signed) -> T {
        let (up, down) = up_and_down::<T>(step);
        self.saturating_add(up).saturating_sub(down)
    }

    fn saturating_sub_signed(self, step: T::Signed) -> T {
        let (down, up) = up_and_down::<T>(step);
        self.saturating_add(up).saturating_sub(down)
    }

    fn strict_add_signed(self, step: T::Signed) -> T {
        self.checked_add_signed(step).expect("attempt to add with overflow")
    }

    fn strict_sub_signed(self, step: T::Signed) -> T {
        self.checked_sub_signed(step).expect("attempt to subtract with overflow")
    }

    fn checked_signed_diff(self, other: T) -> Option<T::Signed> {
        let difference = cast::<_, T::Signed>(self).wrapping_sub(cast(other));
        if difference.is_negative() == (self < other) { Some(difference) } else { None }
    }

    fn carrying_add(self, other: T, carry: bool) -> (T, bool) {
        let sum = self.wrapping_add(other).wrapping_add(cast(carry));
        (sum, (sum < self) | (carry & (sum == self)))
    }

    fn borrowing_sub(self, other: T, borrow: bool) -> (T, bool) {
        (self.wrapping_sub(other).wrapping_sub(cast(borrow)), (self < other) | (borrow & (self == other)))
    }

    fn carrying_mul(self, other: T, carry: T) -> (T, T) {
        self.carrying_mul_add(other, carry, T::ZERO)
    }

    fn carrying_mul_add(self, other: T, carry: T, addend: T) -> (T, T) {
        let (low, first) = self.wrapping_mul(other).overflowing_add(carry);
        let (low, second) = low.overflowing_add(addend);
        let high: T = cast(high_product::<T::Word>(cast(self), cast(other)));
        (low, high.wrapping_add(cast(first)).wrapping_add(cast(second)))
    }
}
