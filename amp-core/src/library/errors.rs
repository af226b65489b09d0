//! The errors of std's conversions, as device types.

use std::array::TryFromSliceError;
use std::char::{CharTryFromError, TryFromCharError};
use std::convert::Infallible;
use std::num::TryFromIntError;

use amp_syntax::Type;

use super::intrinsics::same;
use crate::data::Data;
use crate::twin::{Marked, marked};

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
enum Infallible {}

/// The stand-in for an error that holds nothing.
#[library]
pub struct UnitError(pub ());

/// Holds only for a size of 0. If a later std gives one of these errors a field, it stops being a device type, and this
/// crate still builds.
pub trait HasSize<const SIZE: usize> {}

impl<T> HasSize<0> for T {}

macro_rules! unit_errors {
    ($($ty:ty),*) => {$(
        // SAFETY: it has no bytes.
        #[diagnostic::do_not_recommend]
        unsafe impl Data for $ty
        where
            for<'a> Self: HasSize<{ size_of::<$ty>() }>,
        {
            const TYPE: &'static Type = &Type::marked::<Self>(UnitError::TYPE.kind, <Self as Marked>::shape);
        }

        marked!([] $ty = UnitError::shape());

        #[library]
        impl Clone for $ty {
            fn clone(&self) -> Self {
                same(UnitError(()))
            }
        }
    )*};
}

unit_errors!(CharTryFromError, TryFromCharError, TryFromIntError, TryFromSliceError);

macro_rules! all_equal {
    ($($ty:ty),*) => {$(
        #[library]
        impl PartialEq for $ty
        where
            for<'a> Self: HasSize<{ size_of::<$ty>() }>,
        {
            fn eq(&self, _other: &Self) -> bool {
                true
            }
        }
    )*};
}

all_equal!(CharTryFromError, TryFromCharError, TryFromIntError);
