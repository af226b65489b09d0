//! `Zero`, `One`, `Bounded`, and the traits that only gather others.

use super::unmirrored;
use super::{digits, is_float, is_signed};
use crate::data::Data;
use crate::library::intrinsics::cast;
use crate::library::number::AnyNumber;
use crate::library::{AddAssignMirror, DivAssignMirror, MulAssignMirror, RemAssignMirror, SubAssignMirror};
use crate::library::{AddMirror, DivMirror, MulMirror, PartialEqMirror, RemMirror, SubMirror};

mirrors! {
    pub trait ZeroMirror: num_traits::Zero + AddMirror {
        fn zero() -> Self;

        fn is_zero(&self) -> bool;

        fn set_zero(&mut self) {
            *self = Self::zero();
        }
    }

    pub trait OneMirror: num_traits::One + MulMirror {
        fn one() -> Self;

        fn is_one(&self) -> bool
        where
            Self: PartialEq,
        {
            *self == Self::one()
        }

        fn set_one(&mut self) {
            *self = Self::one();
        }
    }

    pub trait BoundedMirror: num_traits::Bounded + Sized {
        fn min_value() -> Self;

        fn max_value() -> Self;
    }
}

#[library]
impl<T: AnyNumber + unmirrored::Zero> ZeroMirror for T {
    fn zero() -> T {
        cast(0u8)
    }

    fn is_zero(&self) -> bool {
        *self == cast(0u8)
    }
}

#[library]
impl<T: AnyNumber + unmirrored::One> OneMirror for T {
    fn one() -> T {
        cast(1u8)
    }
}

#[library]
impl<T: AnyNumber + unmirrored::Bounded> BoundedMirror for T {
    fn min_value() -> T {
        match () {
            () if const { !is_float::<T>() } => cast(const { -(is_signed::<T>() as i128) << (digits::<T>() % 128) }),
            () if size_of::<T>() == 4 => cast(f32::MIN),
            () => cast(f64::MIN),
        }
    }

    fn max_value() -> T {
        match () {
            () if const { !is_float::<T>() } => cast(const { u128::MAX >> (128 - digits::<T>()) }),
            () if size_of::<T>() == 4 => cast(f32::MAX),
            () => cast(f64::MAX),
        }
    }
}

/// Mirrors with no methods of their own, which any type has if it has their parts.
macro_rules! gathered {
    ($($mirror:ident[$($parameter:ident $(= $default:ident)?),*]: [$($parts:tt)*];)*) => {$(
        mirrors!(pub trait $mirror<$($parameter $(= $default)?),*>: $($parts)* {});

        #[diagnostic::do_not_recommend]
        impl<T: $($parts)*, $($parameter),*> $mirror<$($parameter),*> for T {}
    )*};
}

gathered! {
    ConstZeroMirror[]: [num_traits::ConstZero + ZeroMirror + Data];
    ConstOneMirror[]: [num_traits::ConstOne + OneMirror + Data];
    NumOpsMirror[R = Self, O = Self]:
        [num_traits::NumOps<R, O> + AddMirror<R> + SubMirror<R> + MulMirror<R> + DivMirror<R> + RemMirror<R>];
    NumAssignOpsMirror[R = Self]: [num_traits::NumAssignOps<R>
        + AddAssignMirror<R> + SubAssignMirror<R> + MulAssignMirror<R> + DivAssignMirror<R> + RemAssignMirror<R>];
    NumMirror[]: [num_traits::Num + ZeroMirror + OneMirror + PartialEqMirror + NumOpsMirror];
    NumRefMirror[]: [num_traits::NumRef + NumMirror + for<'r> NumOpsMirror<&'r Self>];
    RefNumMirror[B]: [num_traits::RefNum<B> + NumOpsMirror<B, B> + for<'r> NumOpsMirror<&'r B, B>];
    NumAssignMirror[]: [num_traits::NumAssign + NumMirror + NumAssignOpsMirror];
    NumAssignRefMirror[]: [num_traits::NumAssignRef + NumAssignMirror + for<'r> NumAssignOpsMirror<&'r Self>];
    UnsignedMirror[]: [num_traits::Unsigned + NumMirror];
}
