//! Reads the value of a path or a `const` block.
//!
//! The twin has `constant(slot, || bits(&LIMIT))`. That closure captures nothing, so its type is enough to call it.

use amp_syntax::{Fact, Kind, Type, id_of};

use super::Untyped;
use crate::data::Data;
use crate::library::primitive_type;
use crate::twin::{Bits, InParts, Marked, Repeatable, Slot, any, array_type, probe, read_constant, slot};

/// Ties a slot to a closure that reads a constant.
pub fn constant<T, F: Fn() -> Bits<T>>(_: Slot<F, T>, _: F) -> T {
    any()
}

/// Like [`constant`], for a name that may be a variable.
pub fn constant_or_variable<T, U, F: Fn() -> Bits<T>>(_: Slot<F, T>, _: F, stand_in: &U) -> &U {
    stand_in
}

/// Describes the value that the closure `F` reads. If `F` has captured a variable, that is no constant.
pub(super) fn with_value<T, F: Fn() -> Bits<T>>(describe: impl FnOnce(&T) -> Fact) -> Fact {
    if size_of::<F>() > 0 {
        return Fact::Plain;
    }
    let _reading = amp_runtime::ReadingConstant::begin();
    // SAFETY: a closure with no size captures nothing, so it has exactly one value.
    describe(&(unsafe { std::mem::zeroed::<F>() })().0)
}

pub(crate) fn plain_data<T: Data, F: Fn() -> Bits<T>>() -> Fact {
    // SAFETY: `Data` vouches for the layout.
    with_value::<T, F>(|value| Fact::Constant(unsafe { read_constant(T::TYPE, value) }))
}

/// A constant reference to `target`. Its type is leaked, since a kernel lives as long as the process.
///
/// # Safety
/// `ty` describes the target.
unsafe fn borrowed<T: ?Sized>(target: &T, ty: &'static Type) -> Fact {
    // SAFETY: the caller vouches for the type.
    Fact::Constant(unsafe { read_constant(Box::leak(Box::new(Type::of::<()>(Kind::Reference(ty)))), target) })
}

/// The outcome for a constant that can be read.
pub struct Readable(fn() -> Fact);
/// The outcome for a constant that is not known to be of a device type. Its function reads it if it turns out to be
/// a number, or a table of them.
pub struct Unreadable<F, T>(Slot<F, T>, fn() -> Fact);

impl Readable {
    pub fn fact<Zero>(self, _: Zero) -> Fact {
        self.0()
    }

    pub fn open_fact<Zero>(self, _: Zero) -> Fact {
        self.0()
    }

    pub fn fact_if_item(self) -> Fact {
        self.0()
    }
}

impl<T, F: Fn() -> Bits<T>> Unreadable<F, T> {
    pub fn fact<Zero: Untyped>(self, _: Zero) -> Fact
    where
        Zero::Then<T>: Data,
    {
        Fact::Plain
    }

    /// For a constant whose type may be generic.
    pub fn open_fact<Zero>(self, _: Zero) -> Fact {
        self.1()
    }

    /// For a name that may be a variable's, which has been checked as a capture.
    pub fn fact_if_item(self) -> Fact {
        Fact::Plain
    }
}

/// Describes the value that `F` reads, if `Element` is a number. `describe` is given its type.
fn of_numbers<Element, T, F: Fn() -> Bits<T>>(describe: fn(&'static Type, &T) -> Fact) -> Fact {
    primitive_type::<Element>().map_or(Fact::Plain, |ty| with_value::<T, F>(|value| describe(ty, value)))
}

fn number<T, F: Fn() -> Bits<T>>() -> Fact {
    // SAFETY: the type is that number.
    of_numbers::<T, T, F>(|ty, value| Fact::Constant(unsafe { read_constant(ty, value) }))
}

fn numbers<T, const N: usize, F: Fn() -> Bits<[T; N]>>() -> Fact {
    of_numbers::<T, _, F>(|ty, array| {
        let ty = Box::leak(Box::new(Type::of::<[T; N]>(Kind::Array(ty, N))));
        // SAFETY: it is an array of that number.
        Fact::Constant(unsafe { read_constant(ty, array) })
    })
}

fn borrowed_numbers<'a, T: 'a, F: Fn() -> Bits<&'a [T]>>() -> Fact {
    // SAFETY: a slice is laid out as an array is.
    of_numbers::<T, _, F>(|ty, slice| unsafe { borrowed(*slice, array_type(ty, slice)) })
}

/// A tuple struct or a variant as a function, unless `C` is some other function that makes one.
fn as_constructor<C, T: Marked>() -> Fact {
    T::restrict_amp_made_by(id_of::<C>()).map_or(Fact::Plain, |name| Fact::Constructor(T::shape(), name))
}

pub(crate) mod probes {
    use super::*;

    probe!(DataConstant::constant[T: Data, F: Fn() -> Bits<T>] for &&&&&Slot<F, T> => Readable = Readable(plain_data::<T, F>));
    probe!(SliceConstant::constant['a, T: Data, F: Fn() -> Bits<&'a [T]>] for &&&&Slot<F, &'a [T]> => Readable
        // SAFETY: a slice is laid out as an array is.
        = Readable(|| with_value::<_, F>(|slice| unsafe { borrowed(*slice, array_type(T::TYPE, slice)) })));
    probe!(ReferenceConstant::constant['a, T: Data, F: Fn() -> Bits<&'a T>] for &&&&Slot<F, &'a T> => Readable
        // SAFETY: `Data` vouches for the layout.
        = Readable(|| with_value::<_, F>(|value| unsafe { borrowed(*value, T::TYPE) })));
    probe!(CompositeConstant::constant[T: InParts, F: Fn() -> Bits<T>] for &&&Slot<F, T> => Readable
        = Readable(|| with_value::<T, F>(|value| Fact::Composite(Box::leak(Box::new(value.parts()))))));
    probe!(UnitConstant::constant[T: Marked, F: Fn() -> Bits<T>] for &&Slot<F, T> => Readable
        = Readable(|| with_value::<T, F>(|value| Fact::Unit(T::shape(), value.restrict_amp_variant()))));
    probe!(ConstructorConstant<Arguments>::constant[F, Arguments, C: Repeatable<Arguments, Output: Marked>] for &Slot<F, C>
        => Readable = Readable(as_constructor::<C, C::Output>));
    probe!(OtherArray::constant[T, const N: usize, F: Fn() -> Bits<[T; N]>] for &Slot<F, [T; N]> => Unreadable<F, [T; N]>
        = Unreadable(slot(), numbers::<T, N, F>));
    probe!(OtherSlice::constant['a, T, F: Fn() -> Bits<&'a [T]>] for &Slot<F, &'a [T]> => Unreadable<F, &'a [T]>
        = Unreadable(slot(), borrowed_numbers::<T, F>));
    probe!(OtherConstant::constant[T, F: Fn() -> Bits<T>] for Slot<F, T> => Unreadable<F, T> = Unreadable(slot(), number::<T, F>));
}
