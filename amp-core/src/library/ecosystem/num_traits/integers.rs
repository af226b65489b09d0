//! `PrimInt`, and the traits for checked, wrapping, saturating and overflowing arithmetic.

use super::casts::NumCastMirror;
use super::identities::{BoundedMirror, NumMirror};
use super::unmirrored;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, sub_overflows};
use crate::library::number::AnyNumber;
use crate::library::{AddMirror, DivMirror, MulMirror, OrdMirror, RemMirror, ShlMirror, ShrMirror, SubMirror};
use crate::library::{BitAndMirror, BitOrMirror, BitXorMirror, NotMirror};

#[library]
fn saturating_difference<T: Integer>(a: T, b: T) -> T {
    match () {
        () if !sub_overflows(a, b) => a.wrapping_sub(b),
        () if a < b => T::MIN,
        () => T::MAX,
    }
}

/// Mirrors, each with its impl for the integers.
macro_rules! of_integers {
    ($($mirror:ident: $real:path, [$($others:tt)*] { $(fn $name:ident $parameters:tt -> $result:ty $body:block)* })*) => {$(
        mirrors! {
            pub trait $mirror: $real + $($others)* {
                $(fn $name $parameters -> $result;)*
            }
        }

        #[library]
        impl<T: Integer + $real + $($others)*> $mirror for T {
            $(fn $name $parameters -> $result $body)*
        }
    )*};
}

/// Those with one method, which is the integer's own.
macro_rules! forwarded {
    ($($mirror:ident $real:path, $operator:path: $name:ident($($other:ident: $ty:ty $(, $star:tt)?)?) -> $result:ty;)*) => {
        of_integers! {$(
            $mirror: $real, [$operator] {
                fn $name(&self $(, $other: $ty)?) -> $result {
                    (*self).$name($($($star)? $other)?)
                }
            }
        )*}
    };
}

forwarded! {
    CheckedAddMirror unmirrored::CheckedAdd, AddMirror: checked_add(other: &Self, *) -> Option<Self>;
    CheckedSubMirror unmirrored::CheckedSub, SubMirror: checked_sub(other: &Self, *) -> Option<Self>;
    CheckedMulMirror unmirrored::CheckedMul, MulMirror: checked_mul(other: &Self, *) -> Option<Self>;
    CheckedDivMirror unmirrored::CheckedDiv, DivMirror: checked_div(other: &Self, *) -> Option<Self>;
    CheckedRemMirror unmirrored::CheckedRem, RemMirror: checked_rem(other: &Self, *) -> Option<Self>;
    CheckedNegMirror unmirrored::CheckedNeg, Sized: checked_neg() -> Option<Self>;
    CheckedShlMirror unmirrored::CheckedShl, ShlMirror<u32>: checked_shl(count: u32) -> Option<Self>;
    CheckedShrMirror unmirrored::CheckedShr, ShrMirror<u32>: checked_shr(count: u32) -> Option<Self>;
    WrappingAddMirror unmirrored::WrappingAdd, AddMirror: wrapping_add(other: &Self, *) -> Self;
    WrappingSubMirror unmirrored::WrappingSub, SubMirror: wrapping_sub(other: &Self, *) -> Self;
    WrappingMulMirror unmirrored::WrappingMul, MulMirror: wrapping_mul(other: &Self, *) -> Self;
    WrappingNegMirror unmirrored::WrappingNeg, Sized: wrapping_neg() -> Self;
    WrappingShlMirror unmirrored::WrappingShl, ShlMirror<usize>: wrapping_shl(count: u32) -> Self;
    WrappingShrMirror unmirrored::WrappingShr, ShrMirror<usize>: wrapping_shr(count: u32) -> Self;
    SaturatingAddMirror unmirrored::SaturatingAdd, AddMirror: saturating_add(other: &Self, *) -> Self;
    SaturatingMulMirror unmirrored::SaturatingMul, MulMirror: saturating_mul(other: &Self, *) -> Self;
    OverflowingAddMirror unmirrored::OverflowingAdd, AddMirror: overflowing_add(other: &Self, *) -> (Self, bool);
    OverflowingSubMirror unmirrored::OverflowingSub, SubMirror: overflowing_sub(other: &Self, *) -> (Self, bool);
    OverflowingMulMirror unmirrored::OverflowingMul, MulMirror: overflowing_mul(other: &Self, *) -> (Self, bool);
}

macro_rules! prim_int {
    ($($count:ident)*; $($reorder:ident)*; $($rotate:ident)*; $($shift:ident $as:ident $symbol:tt)*) => {
        of_integers! {
            PrimIntMirror: unmirrored::PrimInt, [
                AnyNumber + NumMirror + NumCastMirror + BoundedMirror + OrdMirror + SaturatingMirror
                + NotMirror + BitAndMirror + BitOrMirror + BitXorMirror + ShlMirror<usize> + ShrMirror<usize>
                + CheckedAddMirror + CheckedSubMirror + CheckedMulMirror + CheckedDivMirror
            ] {
                $(fn $count(self) -> u32 {
                    self.$count()
                })*

                $(fn $reorder(self) -> Self {
                    self.$reorder()
                })*

                $(fn $rotate(self, count: u32) -> Self {
                    self.$rotate(count)
                })*

                $(fn $shift(self, count: u32) -> Self {
                    cast(cast::<_, T::$as>(self) $symbol count)
                })*

                fn from_be(value: Self) -> Self {
                    value.swap_bytes()
                }

                fn from_le(value: Self) -> Self {
                    value
                }
            }
        }
    };
}

prim_int! {
    count_ones count_zeros leading_ones leading_zeros trailing_ones trailing_zeros;
    swap_bytes reverse_bits to_be to_le;
    rotate_left rotate_right pow;
    signed_shl Signed << signed_shr Signed >> unsigned_shl Unsigned << unsigned_shr Unsigned >>
}

of_integers! {
    SaturatingSubMirror: unmirrored::SaturatingSub, [SubMirror] {
        fn saturating_sub(&self, other: &Self) -> Self {
            saturating_difference(*self, *other)
        }
    }

    SaturatingMirror: unmirrored::Saturating, [Sized] {
        fn saturating_add(self, other: Self) -> Self {
            self.saturating_add(other)
        }

        fn saturating_sub(self, other: Self) -> Self {
            saturating_difference(self, other)
        }
    }
}
