//! The errors of std's conversions, as device types.

use std::array::TryFromSliceError;
use std::num::TryFromIntError;

use amp_macros::library;
use amp_syntax::{Shape, Type};

use super::intrinsics::same;
use crate::__private::{CloneChecked, Data, Fine, Marked};

/// The stand-in for an error that holds nothing.
#[library]
pub struct UnitError(pub ());

/// std may give an error a reason. It then stops being a device type, and this crate still builds.
pub trait HasSize<const SIZE: usize> {}

impl<T> HasSize<0> for T {}

macro_rules! reasonless {
    ($($ty:ty),*) => {$(
        // SAFETY: it has no bytes.
        #[diagnostic::do_not_recommend]
        unsafe impl Data for $ty
        where
            for<'a> Self: HasSize<{ size_of::<$ty>() }>,
        {
            const TYPE: &'static Type = &Type::marked::<Self>(UnitError::TYPE.kind, <Self as Marked>::shape);
        }

        #[diagnostic::do_not_recommend]
        impl Marked for $ty {
            type OwnClone = Fine;

            fn shape() -> Shape {
                UnitError::shape()
            }
        }

        impl CloneChecked for $ty {
            type Outcome = Fine;
        }

        #[library]
        impl Clone for $ty {
            fn clone(&self) -> Self {
                same(UnitError(()))
            }
        }
    )*};
}

reasonless!(TryFromIntError, TryFromSliceError);

#[library]
impl PartialEq for TryFromIntError
where
    for<'a> Self: HasSize<{ size_of::<TryFromIntError>() }>,
{
    fn eq(&self, _other: &Self) -> bool {
        true
    }
}
