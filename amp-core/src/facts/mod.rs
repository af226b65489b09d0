//! Reads facts back from a twin's slots, for the compiler.
//!
//! The bounds here are the language's rules about types. When one fails, its `on_unimplemented` text is the error.

#![allow(missing_docs, reason = "most of these are only for generated code, and each file explains its own")]

mod callees;
mod constants;
mod format;
mod heap;
mod indexing;
mod last_resort;
mod methods;
mod operators;
mod ownership;
#[cfg(feature = "glam")]
pub mod swizzles;
mod variants;

use amp_syntax::{Fact, Iteration, TypeKey};

pub use self::{
    callees::*, constants::*, format::*, heap::*, indexing::*, last_resort::*, methods::*, operators::*, ownership::*,
    variants::*,
};
use crate::data::Primitive;
pub use crate::library::std_functions::transmute::{std_transmute, transmuted};
use crate::library::{Failure, IntoIteratorMirror, IteratorMirror};
use crate::twin::{Marked, Slot, any, reflector, slot};

pub(crate) mod probes {
    pub use super::{
        callees::probes::*, constants::probes::*, format::probes::*, heap::probes::*, indexing::probes::*,
    };
    pub use super::{
        last_resort::probes::*, methods::probes::*, operators::probes::*, ownership::probes::*, variants::probes::*,
    };
}

pub fn type_of<T: ?Sized>(_: Slot<T>) -> Fact {
    Fact::Type(TypeKey::of::<T>())
}

/// For a slot whose first type is that of a receiver or of an indexed place.
pub fn base_type<T: ?Sized, Other>(_: Slot<T, Other>) -> Fact {
    type_of::<T>(slot())
}

pub fn number<T: Primitive>(_: Slot<T>) -> Fact {
    T::AMP_TYPE.as_number(Fact::Scalar, Fact::Wide)
}

pub fn left_number<T: Primitive, R: ?Sized>(_: Slot<T, R>) -> Fact {
    number::<T>(slot())
}

pub fn right_number<L: ?Sized, T: Primitive>(_: Slot<L, T>) -> Fact {
    number::<T>(slot())
}

pub fn length<T, const N: usize>(_: Slot<[T; N]>) -> Fact {
    Fact::Length(N)
}

pub fn shape<T: Marked>(_: Slot<T>) -> Fact {
    Fact::Struct(T::shape())
}

/// For a `for` over a range that is written out.
pub fn counted<T>(_: Slot<T>) -> Fact {
    Fact::Plain
}

pub fn iteration<T: IntoIteratorMirror>(_: Slot<T>) -> Fact {
    let steps = reflector(|| T::IntoIter::_amp_amp_steps(any()));
    let step = reflector(|| T::IntoIter::_amp_amp_step(any(), any()));
    Fact::Iteration(Iteration {
        into_iter: reflector(|| T::_amp_into_iter(any())),
        next: reflector(|| T::IntoIter::_amp_next(any())),
        counted: T::IntoIter::IS_COUNTED.then_some([steps, step]),
    })
}

/// For `?` on a `T`, in a function that returns an `R`.
pub fn failure<T: Failure<R>, R>(_: Slot<T, R>) -> Fact {
    Fact::Try(reflector(|| T::_amp_propagate(any())), T::SUCCESS)
}
