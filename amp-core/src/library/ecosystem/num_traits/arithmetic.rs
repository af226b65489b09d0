//! The traits that both integers and floats have, each in their own way: `Signed`, `Euclid`, `Pow` and the like.

use super::identities::NumMirror;
use super::unmirrored;
use super::{functions, is_float, is_same};
use crate::data::Primitive;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, same};
use crate::library::math::Real;
use crate::library::number::AnyNumber;
use crate::library::{DivMirror, NegMirror, RemMirror};
use crate::twin::{Found, Leaf, any};

/// A number. One of these types is `Self`, and the other is never used.
pub trait Either: AnyNumber + Leaf {
    type Integer: Integer;
    type Real: Real;
}

macro_rules! either {
    ($($integer:ty)*; $($real:ty)*) => {
        $(impl Either for $integer {
            type Integer = Self;
            type Real = f32;
        })*

        $(impl Either for $real {
            type Integer = i32;
            type Real = Self;
        })*
    };
}

either!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize; f32 f64);

mirrors! {
    pub trait SignedMirror: num_traits::Signed + NumMirror + NegMirror {
        fn abs(&self) -> Self;

        fn abs_sub(&self, other: &Self) -> Self;

        fn signum(&self) -> Self;

        fn is_positive(&self) -> bool;

        fn is_negative(&self) -> bool;
    }

    pub trait EuclidMirror: num_traits::Euclid + DivMirror + RemMirror {
        fn div_euclid(&self, divisor: &Self) -> Self;

        fn rem_euclid(&self, divisor: &Self) -> Self;

        fn div_rem_euclid(&self, divisor: &Self) -> (Self, Self) {
            (self.div_euclid(divisor), self.rem_euclid(divisor))
        }
    }

    pub trait InvMirror: num_traits::Inv + Sized {
        fn inv(self) -> Self::Output;
    }

    pub trait MulAddMirror<A, B>: num_traits::MulAdd<A, B> + HasMulAdd {
        fn mul_add(self, factor: A, addend: B) -> Self::Output;
    }

    pub trait MulAddAssignMirror<A, B>: num_traits::MulAddAssign<A, B> + HasMulAdd {
        fn mul_add_assign(&mut self, factor: A, addend: B);
    }

    pub trait PowMirror<E>: num_traits::Pow<E> + HasPow {
        fn pow(self, exponent: E) -> Self::Output;
    }
}

/// The marker of `pow`, which has no argument from which to infer the trait's.
pub trait HasPow: Sized {
    fn _mkr_pow(self) -> Found<Self> {
        any()
    }
}

impl<T: Leaf> HasPow for T {}

/// Likewise for these.
pub trait HasMulAdd: Sized {
    fn _mkr_mul_add(self) -> Found<Self> {
        any()
    }

    fn _mkr_mul_add_assign(&self) -> Found<()> {
        any()
    }
}

impl<T: Leaf> HasMulAdd for T {}

#[library]
fn float<T: Either>(number: T) -> T::Real {
    same(number)
}

#[library]
fn integer<T: Either>(number: T) -> T::Integer {
    same(number)
}

#[library]
impl<T: Either + unmirrored::Signed + NumMirror + NegMirror> SignedMirror for T {
    fn abs(&self) -> T {
        match () {
            () if const { is_float::<T>() } => same(float(*self).abs()),
            () if *self < cast(0u8) => -*self,
            () => *self,
        }
    }

    fn abs_sub(&self, other: &T) -> T {
        if *self <= *other { cast(0u8) } else { *self - *other }
    }

    fn signum(&self) -> T {
        if const { is_float::<T>() } {
            same(float(*self).signum())
        } else {
            same(integer(*self).clamp(cast(-1i8), cast(1i8)))
        }
    }

    fn is_positive(&self) -> bool {
        if const { is_float::<T>() } { float(*self).is_sign_positive() } else { *self > cast(0u8) }
    }

    fn is_negative(&self) -> bool {
        if const { is_float::<T>() } { float(*self).is_sign_negative() } else { *self < cast(0u8) }
    }
}

macro_rules! euclid {
    ($($name:ident)*) => {
        #[library]
        impl<T: Either + unmirrored::Euclid + RemMirror> EuclidMirror for T {
            $(fn $name(&self, divisor: &T) -> T {
                if const { is_float::<T>() } {
                    same(float(*self).$name(float(*divisor)))
                } else {
                    same(integer(*self).$name(integer(*divisor)))
                }
            })*
        }
    };
}

euclid!(div_euclid rem_euclid);

#[library]
impl<T: Real + unmirrored::Inv<Output = T>> InvMirror for T {
    fn inv(self) -> T {
        T::ONE / self
    }
}

#[library]
fn product_and_sum<T: Either>(a: T, b: T, c: T) -> T {
    if const { is_float::<T>() } { same(float(a).mul_add(float(b), float(c))) } else { a * b + c }
}

#[library]
impl<T: Either + unmirrored::MulAdd<Output = T>> MulAddMirror<T, T> for T {
    fn mul_add(self, factor: T, addend: T) -> T {
        product_and_sum(self, factor, addend)
    }
}

#[library]
impl<T: Either + unmirrored::MulAddAssign> MulAddAssignMirror<T, T> for T {
    fn mul_add_assign(&mut self, factor: T, addend: T) {
        *self = product_and_sum(*self, factor, addend);
    }
}

#[library]
impl<T: Either + unmirrored::Pow<E, Output = T>, E: Primitive> PowMirror<E> for T {
    fn pow(self, exponent: E) -> T {
        match () {
            () if const { is_float::<E>() } => same(float(self).powf(cast(exponent))),
            () if const { is_float::<T>() } => same(float(self).powi(cast(exponent))),
            () if const { is_same::<E, usize>() } => {
                functions::power(self, cast(exponent), |a, b| Some(a * b)).unwrap_or(cast(1u8))
            }
            () => same(integer(self).pow(cast(exponent))),
        }
    }
}
