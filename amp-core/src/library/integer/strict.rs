//! The arithmetic whose overflow is a fault in every build.

use super::Integer;
use super::arithmetic::power;
use crate::library::intrinsics::{add_overflows, mul_overflows, require, sub_overflows};

#[library(StrictMethods)]
impl<T: Integer> T {
    fn strict_add(self, other: T) -> T {
        assert!(!add_overflows(self, other), "attempt to add with overflow");
        self.wrapping_add(other)
    }

    fn strict_sub(self, other: T) -> T {
        assert!(!sub_overflows(self, other), "attempt to subtract with overflow");
        self.wrapping_sub(other)
    }

    fn strict_mul(self, other: T) -> T {
        assert!(!mul_overflows(self, other), "attempt to multiply with overflow");
        self.wrapping_mul(other)
    }

    fn strict_neg(self) -> T {
        self.checked_neg().expect("attempt to negate with overflow")
    }

    fn strict_div(self, divisor: T) -> T {
        self / divisor
    }

    fn strict_rem(self, divisor: T) -> T {
        self % divisor
    }

    fn strict_div_euclid(self, divisor: T) -> T {
        self.div_euclid(divisor)
    }

    fn strict_rem_euclid(self, divisor: T) -> T {
        self.rem_euclid(divisor)
    }

    fn strict_pow(self, exponent: u32) -> T {
        power(self, exponent, |a: T, b: T| a.strict_mul(b))
    }

    fn strict_shl(self, count: u32) -> T {
        assert!(count < T::BITS, "attempt to shift left with overflow");
        self.wrapping_shl(count)
    }

    fn strict_shr(self, count: u32) -> T {
        assert!(count < T::BITS, "attempt to shift right with overflow");
        self.wrapping_shr(count)
    }

    fn unchecked_add(self, other: T) -> T {
        require(!add_overflows(self, other), "`unchecked_add` overflowed");
        self.wrapping_add(other)
    }

    fn unchecked_sub(self, other: T) -> T {
        require(!sub_overflows(self, other), "`unchecked_sub` overflowed");
        self.wrapping_sub(other)
    }

    fn unchecked_mul(self, other: T) -> T {
        require(!mul_overflows(self, other), "`unchecked_mul` overflowed");
        self.wrapping_mul(other)
    }

    fn unchecked_shl(self, count: u32) -> T {
        require(count < T::BITS, "`unchecked_shl` overflowed");
        self.wrapping_shl(count)
    }

    fn unchecked_shr(self, count: u32) -> T {
        require(count < T::BITS, "`unchecked_shr` overflowed");
        self.wrapping_shr(count)
    }
}
