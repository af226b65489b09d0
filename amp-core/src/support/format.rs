//! The facts for the placeholders of `print!` and `panic!`.

use std::any::type_name;

use amp_syntax::{Fact, Scalar, Shown, Type};

use super::{Data, Slot, slot};

/// The verdict on an argument of a known size, with its layout if it is known to be a device type.
pub struct Sizable<T>(Option<&'static Type>, Slot<T>);
/// The verdict on a slice or a `str`.
pub struct Unsizable<T: ?Sized>(Slot<T>);

/// # Safety
/// `F` captures nothing, and `address` points to a `T`.
unsafe fn format<T, F: Fn(&T) -> String>(address: *const u8) -> String {
    // SAFETY: such a closure has exactly one value, and the caller vouches for the address.
    unsafe { std::mem::zeroed::<F>()(&*address.cast::<T>()) }
}

impl<T> Sizable<T> {
    pub fn fact<F: Fn(&T) -> String>(self, _: F) -> Fact {
        const { assert!(size_of::<F>() == 0) };
        Fact::Shown(Shown { name: type_name::<T>(), ty: self.0, format: format::<T, F> })
    }
}

impl<T: ?Sized> Unsizable<T> {
    pub fn fact(self, _: impl Fn(&T) -> String) -> Fact {
        Fact::Shown(Shown { name: type_name::<T>(), ty: None, format: |_| String::new() })
    }
}

/// For an argument that is constant text.
pub fn shown_text(format: impl Fn(&()) -> String) -> Fact {
    Sizable(Some(<()>::TYPE), slot()).fact(format)
}

/// A reference, which is formatted as its target is.
pub trait Points {
    type To: ?Sized;
}

impl<T: ?Sized> Points for &T {
    type To = T;
}

impl<T: ?Sized> Points for &mut T {
    type To = T;
}

pub(super) mod rungs {
    use super::*;
    use crate::__private::rung;

    // First, for a kernel's index whose type is not known yet.
    rung!(BehindNoData::referent[T: Data] for &&&Slot<T> => Slot<T> = slot());
    rung!(BehindTwo::referent[T: Points<To: Points>] for &&Slot<T> => Slot<<T::To as Points>::To> = slot());
    rung!(BehindOne::referent[T: Points] for &Slot<T> => Slot<T::To> = slot());
    rung!(BehindNone::referent[T: ?Sized] for Slot<T> => Slot<T> = slot());

    rung!(ShowsData::format_argument[T: Data] for &&Slot<T> => Sizable<T> = Sizable(Some(T::TYPE), slot()));
    rung!(ShowsSized::format_argument[T] for &Slot<T> => Sizable<T> = Sizable(Scalar::of::<T>().map(Scalar::as_type), slot()));
    rung!(ShowsUnsized::format_argument[T: ?Sized] for Slot<T> => Unsizable<T> = Unsizable(slot()));
}
