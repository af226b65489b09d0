//! The facts for the placeholders of `print!` and `panic!`.

use std::any::type_name;

use amp_syntax::{Fact, Shown, Type};

use crate::data::Data;
use crate::library::primitive_type;
use crate::twin::{Slot, probe, slot};

/// The outcome for an argument of a known size, with its layout if it is known to be a device type.
pub struct SizedArgument<T>(Option<&'static Type>, Slot<T>);
/// The outcome for a `str`.
pub struct TextArgument;
/// The outcome for a slice.
pub struct UnsizedArgument<T: ?Sized>(Slot<T>);

/// # Safety
/// `F` captures nothing, and `address` points to a `T`.
unsafe fn format<T, F: Fn(&T) -> String>(address: *const u8) -> String {
    // SAFETY: such a closure has exactly one value, and the caller vouches for the address.
    unsafe { std::mem::zeroed::<F>()(&*address.cast::<T>()) }
}

impl<T> SizedArgument<T> {
    pub fn fact<F: Fn(&T) -> String>(self, _: F) -> Fact {
        const { assert!(size_of::<F>() == 0) };
        Fact::Shown(Shown { name: type_name::<T>(), ty: self.0, format: format::<T, F> })
    }
}

impl TextArgument {
    pub fn fact(self, format: impl Fn(&&'static str) -> String) -> Fact {
        SizedArgument(None, slot()).fact(format)
    }
}

impl<T: ?Sized> UnsizedArgument<T> {
    pub fn fact(self, _: impl Fn(&T) -> String) -> Fact {
        Fact::Shown(Shown { name: type_name::<T>(), ty: None, format: |_| String::new() })
    }
}

/// For an argument that is constant text.
pub fn shown_text(format: impl Fn(&()) -> String) -> Fact {
    SizedArgument(Some(<()>::TYPE), slot()).fact(format)
}

/// A reference, which is formatted as its target is.
pub trait Pointer {
    type To: ?Sized;
}

impl<T: ?Sized> Pointer for &T {
    type To = T;
}

impl<T: ?Sized> Pointer for &mut T {
    type To = T;
}

pub(crate) mod probes {
    use super::*;

    // A type that is not inferred yet, such as a kernel's index, takes the first level. So that is the one for numbers.
    probe!(BehindNoData::referent[T: Data] for &&&Slot<T> => Slot<T> = slot());
    probe!(BehindTwo::referent[T: Pointer<To: Pointer>] for &&Slot<T> => Slot<<T::To as Pointer>::To> = slot());
    probe!(BehindOne::referent[T: Pointer] for &Slot<T> => Slot<T::To> = slot());
    probe!(BehindNone::referent[T: ?Sized] for Slot<T> => Slot<T> = slot());

    probe!(ShowsData::format_argument[T: Data] for &&Slot<T> => SizedArgument<T> = SizedArgument(Some(T::TYPE), slot()));
    probe!(ShowsSized::format_argument[T] for &Slot<T> => SizedArgument<T> = SizedArgument(primitive_type::<T>(), slot()));
    probe!(ShowsText::format_argument[] for &Slot<str> => TextArgument = TextArgument);
    probe!(ShowsUnsized::format_argument[T: ?Sized] for Slot<T> => UnsizedArgument<T> = UnsizedArgument(slot()));
}
