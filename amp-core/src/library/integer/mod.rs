//! The methods of integers, written once for all twelve types.

mod arithmetic;
mod bits;
mod conversion;
mod signs;
mod strict;

use std::ops::{BitAnd, BitOr, BitXor, Neg, Not, Rem, Shl, Shr};

pub use arithmetic::IntegerMethods;
pub use bits::BitMethods;
pub use conversion::{TryFromMirror, TryIntoMirror};
pub use signs::{SignedMethods, UnsignedMethods};
pub use strict::StrictMethods;

use super::OrdMirror;
use super::number::AnyNumber;

pub trait Integer:
    AnyNumber
    + OrdMirror
    + Rem<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Signed: Signed;
    type Unsigned: Unsigned;
    /// `Self`, or for a pointer-sized integer a type that has its whole range on a device.
    type Fixed: Integer;
    /// The unsigned form of `Fixed`.
    type Word: Unsigned;
    type Bytes;

    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;
    const BITS: u32;
    const IS_SIGNED: bool;
    /// The bits other than the sign.
    const DIGITS: u32 = Self::BITS - Self::IS_SIGNED as u32;
}

pub trait Signed: Integer + Neg<Output = Self> {}
pub trait Unsigned: Integer {}

macro_rules! integers {
    ($($signed:ty, $unsigned:ty: $fixed:ty, $word:ty;)*) => {$(
        integers!($signed: Signed, $signed, $unsigned, $fixed, $word);
        integers!($unsigned: Unsigned, $signed, $unsigned, $word, $word);
    )*};
    ($ty:ty: $kind:ident, $signed:ty, $unsigned:ty, $fixed:ty, $word:ty) => {
        impl $kind for $ty {}

        impl Integer for $ty {
            type Signed = $signed;
            type Unsigned = $unsigned;
            type Fixed = $fixed;
            type Word = $word;
            type Bytes = [u8; size_of::<$ty>()];

            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
            const BITS: u32 = <$ty>::BITS;
            const IS_SIGNED: bool = <$ty>::MIN != 0;
        }
    };
}

integers!(i8, u8: i8, u8; i16, u16: i16, u16; i32, u32: i32, u32; i64, u64: i64, u64; i128, u128: i128, u128;);
#[cfg(target_pointer_width = "64")]
integers!(isize, usize: i64, u64;);
#[cfg(not(target_pointer_width = "64"))]
integers!(isize, usize: i32, u32;);
