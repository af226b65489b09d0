//! `half::f16` and `bf16`. Each is 16 bits to a device, and computes through `f32`, so no adapter needs `SHADER_F16`.

use std::cmp::Ordering;

use half::{bf16, f16};

use super::operators::{add, div, mul, rem, sub};
use crate::library::cloned_by_copy;
use crate::library::intrinsics::same;

const SIGN: u16 = 0x8000;
/// The difference between the biases of an `f32`'s exponent and of an `f16`'s.
const REBIAS: u32 = 112;

#[library]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bits(u16);

/// An integer that is ordered as the number with these bits is. A device might take a subnormal `f32` for 0.
#[library]
fn place(bits: u16) -> i32 {
    if bits < SIGN { bits as i32 } else { ((bits ^ SIGN) as i32).wrapping_neg() }
}

macro_rules! through_f32 {
    ($ty:ident: $($operator:ident $method:ident $symbol:tt),*) => {$(
        #[library]
        impl $operator for $ty {
            fn $method(self, other: $ty) -> $ty {
                $ty::from_f32(self.to_f32() $symbol other.to_f32())
            }
        }
    )*};
}

macro_rules! halves {
    ($($ty:ident $methods:ident),*) => {$(
        stands_for!(Bits => $ty);
        cloned_by_copy!([] $ty);
        through_f32!($ty: Add add +, Sub sub -, Mul mul *, Rem rem %);
        derived!([] add sub mul div rem = ($ty, $ty));

        #[library($methods)]
        impl $ty {
            fn from_bits(bits: u16) -> $ty {
                same(Bits(bits))
            }

            fn to_bits(self) -> u16 {
                same::<_, Bits>(self).0
            }

            fn to_f64(self) -> f64 {
                self.to_f32() as f64
            }

            fn is_nan(self) -> bool {
                self.to_bits() & !SIGN > const { $ty::INFINITY.to_bits() }
            }

            fn is_infinite(self) -> bool {
                self.to_bits() & !SIGN == const { $ty::INFINITY.to_bits() }
            }

            fn is_finite(self) -> bool {
                self.to_bits() & !SIGN < const { $ty::INFINITY.to_bits() }
            }

            fn is_normal(self) -> bool {
                self.is_finite() && self.to_bits() & !SIGN >= const { $ty::MIN_POSITIVE.to_bits() }
            }

            fn is_sign_positive(self) -> bool {
                self.to_bits() < SIGN
            }

            fn is_sign_negative(self) -> bool {
                self.to_bits() >= SIGN
            }

            fn copysign(self, sign: $ty) -> $ty {
                $ty::from_bits(self.to_bits() & !SIGN | sign.to_bits() & SIGN)
            }

            fn signum(self) -> $ty {
                if self.is_nan() { self } else { $ty::ONE.copysign(self) }
            }

            fn min(self, other: $ty) -> $ty {
                if self.is_nan() || other < self { other } else { self }
            }

            fn max(self, other: $ty) -> $ty {
                if self.is_nan() || other > self { other } else { self }
            }

            fn clamp(self, min: $ty, max: $ty) -> $ty {
                assert!(min <= max);
                let raised = if self < min { min } else { self };
                if raised > max { max } else { raised }
            }

            fn total_cmp(&self, other: &$ty) -> Ordering {
                let rank = |bits: u16| if bits < SIGN { bits | SIGN } else { !bits };
                rank(self.to_bits()).cmp(&rank(other.to_bits()))
            }
        }

        #[library]
        impl Neg for $ty {
            fn neg(self) -> $ty {
                $ty::from_bits(self.to_bits() ^ SIGN)
            }
        }

        #[library]
        impl Default for $ty {
            fn default() -> $ty {
                $ty::ZERO
            }
        }

        #[library]
        impl PartialEq for $ty {
            fn eq(&self, other: &$ty) -> bool {
                !self.is_nan() & (place(self.to_bits()) == place(other.to_bits()))
            }
        }

        #[library]
        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &$ty) -> Option<Ordering> {
                if self.is_nan() | other.is_nan() { None } else { Some(place(self.to_bits()).cmp(&place(other.to_bits()))) }
            }
        }

        conversions! {
            value: $ty => f32 = value.to_f32();
            value: $ty => f64 = value.to_f64();
            value: i8 => $ty = $ty::from_f32(value as f32);
            value: u8 => $ty = $ty::from_f32(value as f32);
        }
    )*};
}

halves!(f16 F16Methods, bf16 Bf16Methods);

#[library(F16Conversions)]
impl f16 {
    fn from_f32(value: f32) -> f16 {
        let bits = value.to_bits();
        let size = value.to_bits() & 0x7fff_ffff;
        // A subnormal result shows the leading one, and loses more bits the smaller it is.
        let (wide, lost) = match size >> 23 {
            exponent @ ..=REBIAS => (size & 0x7f_ffff | 0x80_0000, 126u32.wrapping_sub(exponent).min(25)),
            _ => (size.wrapping_sub(REBIAS << 23), 13),
        };
        // To nearest, and ties to even. A carry goes into the exponent, where it belongs.
        let nudge = 0x7fff_ffffu32.wrapping_shr(32u32.wrapping_sub(lost)).wrapping_add(wide.wrapping_shr(lost) & 1);
        let rounded = wide.wrapping_add(nudge).wrapping_shr(lost).min(0x7c00);
        let result = if size > 0x7f80_0000 { 0x7e00 | size >> 13 & 0x3ff } else { rounded };
        f16::from_bits((bits >> 16) as u16 & SIGN | result as u16)
    }

    fn to_f32(self) -> f32 {
        let size = u32::from(self.to_bits() & !SIGN);
        let widened = match size {
            ..0x0400 => (size as f32 * const { 1.0f32 / 16_777_216.0 }).to_bits(),
            0x0400..0x7c00 => (size << 13).wrapping_add(REBIAS << 23),
            0x7c00 => 0x7f80_0000,
            _ => 0x7fc0_0000 | size << 13,
        };
        f32::from_bits(u32::from(self.to_bits() & SIGN) << 16 | widened)
    }
}

// A driver's `/` may be a few bits out, which is enough to round the wrong way. So the significands divide as integers.
#[library]
impl Div for f16 {
    fn div(self, other: f16) -> f16 {
        let is_ordinary = |value: f16| value.is_finite() && value.to_bits() & !SIGN != 0;
        if !(is_ordinary(self) && is_ordinary(other)) {
            return f16::from_f32(self.to_f32() / other.to_f32());
        }
        let (top, bottom) = (self.to_f32().to_bits(), other.to_f32().to_bits());
        let (dividend, divisor) = ((top >> 13 & 0x3ff | 0x400) << 20, bottom >> 13 & 0x3ff | 0x400);
        // The last bit says whether the quotient is inexact, which settles what looks like a tie.
        let quotient = (dividend / divisor) << 1 | u32::from(dividend % divisor != 0);
        // Subtraction gives the sign too, since the exponent stays in range.
        let scale = (top & 0xff80_0000).wrapping_sub(bottom & 0xff80_0000).wrapping_add((127 - 21) << 23);
        f16::from_f32(quotient as f32 * f32::from_bits(scale))
    }
}

#[library(Bf16Conversions)]
impl bf16 {
    fn from_f32(value: f32) -> bf16 {
        let bits = value.to_bits();
        // To nearest, and ties to even.
        let rounded = bits.wrapping_add(0x7fff).wrapping_add(bits >> 16 & 1);
        bf16::from_bits((if bits & 0x7fff_ffff > 0x7f80_0000 { bits | 0x40_0000 } else { rounded } >> 16) as u16)
    }

    fn to_f32(self) -> f32 {
        let quiet = if self.is_nan() { 0x40 } else { 0 };
        f32::from_bits(u32::from(self.to_bits() | quiet) << 16)
    }
}

// With 8 bits in each significand, no quotient is near enough to a tie for a driver's error to matter.
through_f32!(bf16: Div div /);
