//! The methods of integers.

use amp_macros::library;

/// Adds the methods of every integer, those of unsigned ones, and those of 32-bit ones, in turn.
macro_rules! methods {
    ($name:ident for $ty:ident: [] $($methods:tt)*) => {
        #[library($name)]
        impl $ty {
            $($methods)*

            #[intrinsic(WrappingAdd)]
            fn wrapping_add(self, other: $ty) -> $ty {}
            #[intrinsic(WrappingSub)]
            fn wrapping_sub(self, other: $ty) -> $ty {}
            #[intrinsic(WrappingMul)]
            fn wrapping_mul(self, other: $ty) -> $ty {}
            #[intrinsic(CountOnes)]
            fn count_ones(self) -> u32 {}
            #[intrinsic(LeadingZeros)]
            fn leading_zeros(self) -> u32 {}
            #[intrinsic(TrailingZeros)]
            fn trailing_zeros(self) -> u32 {}

            fn count_zeros(self) -> u32 {
                $ty::BITS.wrapping_sub(self.count_ones())
            }

            fn pow(self, exponent: u32) -> $ty {
                if exponent == 2 {
                    return self * self;
                }
                // The power is squared only if it will be used, so that it overflows only if the result does.
                let (mut product, mut power) = (if exponent & 1 == 1 { self } else { 1 }, self);
                for bit in 1..32u32.wrapping_sub(exponent.leading_zeros()) {
                    power *= power;
                    if exponent.wrapping_shr(bit) & 1 == 1 {
                        product *= power;
                    }
                }
                product
            }
        }
    };
    ($name:ident for $ty:ident: [unsigned $($more:ident)*] $($methods:tt)*) => {
        methods! { $name for $ty: [$($more)*] $($methods)*
            #[intrinsic(SaturatingSub)]
            fn saturating_sub(self, other: $ty) -> $ty {}

            fn abs_diff(self, other: $ty) -> $ty {
                self.saturating_sub(other).max(other.saturating_sub(self))
            }

            fn rem_euclid(self, divisor: $ty) -> $ty {
                self % divisor
            }

            fn div_euclid(self, divisor: $ty) -> $ty {
                self / divisor
            }

            fn div_ceil(self, divisor: $ty) -> $ty {
                (self / divisor).wrapping_add((self % divisor > 0) as $ty)
            }

            fn is_multiple_of(self, other: $ty) -> bool {
                if other == 0 { self == 0 } else { self % other == 0 }
            }

            fn next_multiple_of(self, other: $ty) -> $ty {
                let remainder = self % other;
                if remainder == 0 { self } else { self + other.saturating_sub(remainder) }
            }

            fn is_power_of_two(self) -> bool {
                self.count_ones() == 1
            }

            fn next_power_of_two(self) -> $ty {
                if self <= 1 {
                    return 1;
                }
                let below = (u32::MAX >> (self.saturating_sub(1) as u32).leading_zeros()) as $ty;
                below + 1
            }

            fn ilog2(self) -> u32 {
                assert!(self > 0, "argument of integer logarithm must be positive");
                ($ty::BITS - 1).wrapping_sub(self.leading_zeros())
            }
        }
    };
    ($name:ident for $ty:ident: [word] $($methods:tt)*) => {
        methods! { $name for $ty: [] $($methods)*
            #[intrinsic(ReverseBits)]
            fn reverse_bits(self) -> $ty {}

            fn wrapping_neg(self) -> $ty {
                (0 as $ty).wrapping_sub(self)
            }

            fn wrapping_shl(self, count: u32) -> $ty {
                self << (count & 31)
            }

            fn wrapping_shr(self, count: u32) -> $ty {
                self >> (count & 31)
            }

            fn rotate_left(self, count: u32) -> $ty {
                ((self as u32).wrapping_shl(count) | (self as u32).wrapping_shr(count.wrapping_neg())) as $ty
            }

            fn rotate_right(self, count: u32) -> $ty {
                self.rotate_left(count.wrapping_neg())
            }

            fn swap_bytes(self) -> $ty {
                let word = self as u32;
                ((word & 0x00ff_00ff).rotate_right(8) | (word & 0xff00_ff00).rotate_left(8)) as $ty
            }
        }
    };
}

// A `usize` that leaves 32 bits is a fault, so it never gets as far as saturating.
methods! { UsizeMethods for usize: [unsigned]
    fn saturating_add(self, other: usize) -> usize {
        self.wrapping_add(other)
    }

    fn saturating_mul(self, other: usize) -> usize {
        self.wrapping_mul(other)
    }
}

methods! { U32Methods for u32: [unsigned word]
    fn cast_signed(self) -> i32 {
        self as i32
    }

    fn saturating_add(self, other: u32) -> u32 {
        self.wrapping_add(other.min(!self))
    }

    fn saturating_mul(self, other: u32) -> u32 {
        if self > u32::MAX / other.max(1) { u32::MAX } else { self.wrapping_mul(other) }
    }
}

methods! { I32Methods for i32: [word]
    fn cast_unsigned(self) -> u32 {
        self as u32
    }

    fn is_negative(self) -> bool {
        self < 0
    }

    fn is_positive(self) -> bool {
        self > 0
    }

    fn signum(self) -> i32 {
        self.max(-1).min(1)
    }

    fn abs(self) -> i32 {
        if self < 0 { -self } else { self }
    }

    fn wrapping_abs(self) -> i32 {
        if self < 0 { self.wrapping_neg() } else { self }
    }

    fn unsigned_abs(self) -> u32 {
        self.wrapping_abs() as u32
    }

    fn abs_diff(self, other: i32) -> u32 {
        self.max(other).wrapping_sub(self.min(other)) as u32
    }

    fn rem_euclid(self, divisor: i32) -> i32 {
        let remainder = self % divisor;
        if remainder < 0 { remainder.wrapping_add(divisor.wrapping_abs()) } else { remainder }
    }

    fn div_euclid(self, divisor: i32) -> i32 {
        let quotient = self / divisor;
        if self % divisor < 0 { quotient.wrapping_sub(divisor.signum()) } else { quotient }
    }

    fn saturating_add(self, other: i32) -> i32 {
        let sum = self.wrapping_add(other);
        if (sum ^ self) & (sum ^ other) < 0 { (self >> 31) ^ i32::MAX } else { sum }
    }

    fn saturating_sub(self, other: i32) -> i32 {
        let difference = self.wrapping_sub(other);
        if (self ^ other) & (self ^ difference) < 0 { (self >> 31) ^ i32::MAX } else { difference }
    }

    fn saturating_mul(self, other: i32) -> i32 {
        let size = self.unsigned_abs().saturating_mul(other.unsigned_abs());
        if self ^ other < 0 { size.min(1 << 31).wrapping_neg() as i32 } else { size.min(i32::MAX as u32) as i32 }
    }
}
