//! Reads facts back from slots. Each bound here is a rule, and its message is the error.

use amp_syntax::{Definition, Fact, Function, Iteration, Reflector, Scalar, TypeKey};

use super::{Call, Failure, IntoIteratorMirror, IteratorMirror, Marked, Slot, any};
use crate::data::{DeviceScalar, Primitive};

/// A type that stands for one instance of a function.
pub trait Reflect {
    const FAST_MATH: bool = false;

    fn reflect() -> Function;

    fn fact() -> Fact {
        Fact::Callee(Self::reflect)
    }
}

/// The same function, for a kernel that has waived Rust's rules for floats.
pub struct FastMath<D>(Slot<D>);

impl<D: Reflect> Reflect for FastMath<D> {
    const FAST_MATH: bool = true;

    fn reflect() -> Function {
        D::reflect()
    }
}

impl<F: Fn() -> Function + Copy> Reflect for F {
    fn reflect() -> Function {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` is a closure that holds only slots, so it has exactly one value.
        (unsafe { std::mem::zeroed::<F>() })()
    }
}

pub fn written<SelfType: ?Sized, const N: usize>(definition: &'static Definition, facts: [Fact; N]) -> Function {
    Function::Written { definition, facts: facts.into(), receiver: TypeKey::of::<SelfType>() }
}

pub fn type_of<T: ?Sized>(_: Slot<T>) -> Fact {
    Fact::Type(TypeKey::of::<T>())
}

/// For a slot whose first type is that of a receiver or of an indexed place.
pub fn base_type<T: ?Sized, Other>(_: Slot<T, Other>) -> Fact {
    type_of::<T>(super::slot())
}

pub fn number<T: Primitive<Itself: DeviceScalar>>(_: Slot<T>) -> Fact {
    Fact::Scalar(T::Itself::SCALAR)
}

pub fn length<T, const N: usize>(_: Slot<[T; N]>) -> Fact {
    Fact::Length(N)
}

pub fn shape<T: Marked>(_: Slot<T>) -> Fact {
    Fact::Struct(T::shape())
}

pub fn function<D: Reflect>(_: Slot<D, (super::HidingChecked, super::Anywhere)>) -> Fact {
    D::fact()
}

/// The function whose sibling the closure calls.
pub fn reflector<R, D: Reflect, V, S>(_: impl FnOnce() -> Call<R, D, V, S>) -> Reflector {
    D::reflect
}

/// The scalar that a generic type has turned out to be.
pub fn scalar_of<T>() -> Scalar {
    Scalar::of::<T>().expect("the library casts only to scalars")
}

/// For a `for` over a range that is written out.
pub fn counted<T>(_: Slot<T>) -> Fact {
    Fact::Plain
}

pub fn iteration<T: IntoIteratorMirror>(_: Slot<T>) -> Fact {
    let steps = reflector(|| T::IntoIter::restrict_amp_amp_steps(any()));
    let step = reflector(|| T::IntoIter::restrict_amp_amp_step(any(), any()));
    Fact::Iteration(Iteration {
        into_iter: reflector(|| T::restrict_amp_into_iter(any())),
        next: reflector(|| T::IntoIter::restrict_amp_next(any())),
        counted: T::IntoIter::IS_COUNTED.then_some([steps, step]),
    })
}

/// For `?` on a `T`, in a function that returns an `R`.
pub fn failure<T: Failure<R>, R>(_: Slot<T, R>) -> Fact {
    Fact::Try(reflector(|| T::restrict_amp_propagate(any())), T::SUCCESS)
}
