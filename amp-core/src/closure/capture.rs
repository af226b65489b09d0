//! Checks each capture, and copies it when the closure is made.
//!
//! A capture may be data, another `amp!` closure, a function or a mistake. The probe `data` tells which, and its
//! outcomes all have the same methods, so the macro emits the same code for each:
//!
//! ```text
//! let outcome = (&&&&&slot_of(&gain)).data();     // `Accepted`, or `HostValue` for a `String`
//! outcome.check();                                // the error, if any
//! let (sent, kept) = outcome.keep(&gain);         // the copies for launches and for the native closure
//! let gain = outcome.stand_in();                  // in the twin
//! ```

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use amp_syntax::{Kind, Type};

use super::optional::{Optional, Reaching};
use super::{Invocation, Kept, Links, SharedCapture, without_arrays};
use crate::data::{Data, Element};
use crate::facts::{DeviceAtomic, HostAtomic};
use crate::twin::{CloneChecked, Fine, Marked, Slot, any, copy_impls, probe, slot};

/// The references that lead from a capture to its data. That of a `&mut &V` is `Unique<Shared<Direct>>`.
pub trait Route {
    const DEPTH: usize;
    /// How many `&mut`s it starts with.
    const UNIQUE: usize;
    /// [`SharedCapture`] if it has a shared reference, and else `W`.
    type Sharing<W>;
    /// What must be [`Writable`] for a `T` at its start to be borrowed mutably.
    type Changed<T>;
    /// How its last reference reaches the data.
    type Reaching: Reaching;
}

pub enum Direct {}
pub struct Shared<R>(Slot<R>);
pub struct Unique<R>(Slot<R>);

impl Route for Direct {
    const DEPTH: usize = 0;
    const UNIQUE: usize = 0;
    type Sharing<W> = W;
    type Changed<T> = T;
    type Reaching = Direct;
}

impl<R: Route> Route for Shared<R> {
    const DEPTH: usize = R::DEPTH + 1;
    const UNIQUE: usize = 0;
    type Sharing<W> = SharedCapture;
    type Changed<T> = T;
    type Reaching = Direct;
}

impl<R: Route> Route for Unique<R> {
    const DEPTH: usize = R::DEPTH + 1;
    const UNIQUE: usize = R::UNIQUE + 1;
    type Sharing<W> = R::Sharing<W>;
    type Changed<T> = T;
    type Reaching = Direct;
}

/// The outcome for a capture of type `T`, which is a `V` at the end of the route `R`.
pub struct Accepted<T, V, R>(Slot<(T, V), R>);

/// A bitwise copy of the `V`, for launches to read.
#[repr(transparent)]
pub struct SentData<T, V, R>(ManuallyDrop<V>, Slot<T, R>);

// SAFETY: the struct is transparent, and the compiler knows that a reference's target lies in its place.
unsafe impl<T, V: Data, R: Route> Data for SentData<T, V, R> {
    const TYPE: &'static Type = &Type {
        name: std::any::type_name::<T>,
        is_unique: R::DEPTH > 0 && R::UNIQUE == R::DEPTH,
        ..*[
            V::TYPE,
            if let Some([_, sent]) = R::Reaching::OPTION {
                sent
            } else {
                const { &Type::of::<V>(Kind::Reference(V::TYPE)) }
            },
            const { &Type::of::<V>(Kind::Reference(const { &Type::of::<V>(Kind::Reference(V::TYPE)) })) },
        ][R::DEPTH]
    };
}

impl<T, V, R: Route> Accepted<T, V, R> {
    #[inline(always)]
    pub fn check(&self) {}

    #[inline(always)]
    pub fn keep(&self, capture: &T) -> (SentData<T, V, R>, Kept<T, V, R>) {
        let mut value = ptr::from_ref(capture).cast::<u8>();
        let mut original = ptr::null();
        for depth in 0..R::DEPTH {
            // SAFETY: the probe that made `self` saw this many references to a sized type.
            value = unsafe { value.cast::<*const u8>().read() };
            original = if depth == R::UNIQUE { value } else { original };
        }
        // SAFETY: `value` is the data, and the copy is used only while the guard keeps that alive.
        let copy = || unsafe { R::Reaching::copy(value) };
        (SentData(copy(), slot()), Kept { copy: copy(), original, types: PhantomData })
    }

    pub fn stand_in(&self) -> T {
        any()
    }

    pub fn passed<U>(self, value: U) -> U {
        value
    }

    pub fn viewed<U>(self, place: &U) -> &U {
        place
    }
}

/// A capture that may be borrowed mutably, since it may hold arrays.
#[diagnostic::on_unimplemented(
    message = "AMP0005: a kernel can't change a captured `{Self}`",
    label = "changed here",
    note = "every thread shares the captures: write to an element of an `Array`, captured as `mut` or `&mut`, \
            or copy the value into a `let mut` first",
    note = "for a total, call `array.amp_iter().sum()` in host code, or `fetch_add` on an element of `totals.atomic()`"
)]
pub trait Writable {}

/// How a marked struct is [`Writable`] only if it holds arrays.
pub trait WritableIf<const HOLDS_ARRAYS: bool> {}

impl<T> WritableIf<true> for T {}
#[diagnostic::do_not_recommend]
impl<T: Writable> Writable for &mut T {}
#[diagnostic::do_not_recommend]
impl<T: Writable, const N: usize> Writable for [T; N] {}
#[diagnostic::do_not_recommend]
impl<T: Writable> Writable for Option<T> {}

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0005: a kernel can't replace a captured `{Self}`",
    label = "replaced here",
    note = "every thread shares the captures: swap two arrays on the host, between launches",
    note = "to choose between them in a kernel, keep a reference or a view of each in a `let mut`, and swap those"
)]
pub trait Replaceable {}

/// The outcome for a place that holds arrays, and is replaced.
pub struct Replaced<T>(pub(crate) Slot<T>);

impl<T> Replaced<T> {
    pub fn check(self)
    where
        T: Replaceable,
    {
    }
}

/// The outcome for a capture or a parameter that is not a device type. These methods accept anything, so that a
/// `check` gives the only error.
pub struct HostValue<T: ?Sized>(Slot<T>);

impl<T: ?Sized> HostValue<T> {
    pub fn keep(&self, _: &T) -> ((), Self) {
        any()
    }

    pub fn stand_in<U>(&self) -> U {
        any()
    }

    pub fn passed<U, V>(self, _: U) -> V {
        any()
    }

    pub fn viewed<U: ?Sized, V>(self, _: &U) -> &V {
        any()
    }

    /// # Safety
    /// It never runs.
    pub unsafe fn lend<'a, U>(
        &self,
        _: &mut MaybeUninit<()>,
        _: &mut Links,
        _: &Invocation<impl Sized, impl Sized>,
    ) -> &'a mut U {
        any()
    }

    without_arrays!();

    pub fn settle<U>(&self, _: U) {}
}

/// The others take `self`, and so come first.
pub trait CheckData<T: ?Sized> {
    fn check(&self)
    where
        T: Data,
    {
    }
}

impl<T: ?Sized> CheckData<T> for HostValue<T> {}

/// Blames the target. For a bound on a `&mut`, rustc drops our notes, and advises one more `&mut`.
pub trait CheckTarget<T: ?Sized>: Sized {
    fn check(self)
    where
        T: Data,
    {
    }
}

impl<T: ?Sized> CheckTarget<T> for HostValue<&mut T> {}

pub trait CheckAtomic<T>: Sized {
    fn check(self)
    where
        T: DeviceAtomic<()>,
    {
    }
}

impl<T: HostAtomic> CheckAtomic<T> for HostValue<T> {}
impl<T: HostAtomic> CheckAtomic<T> for HostValue<&T> {}

/// An array, a view or a reference to one. Only its elements can keep it from being a device type.
pub trait HasElements {
    type Element;
}

/// Implements it for a type whose parameters are `T` and `N`.
macro_rules! has_elements {
    ($ty:ty) => {
        $crate::closure::has_elements!($ty, &$ty, &mut $ty);
    };
    ($($ty:ty),*) => {$(
        impl<T, const N: usize> $crate::closure::HasElements for $ty {
            type Element = T;
        }
    )*};
}
pub(crate) use has_elements;

impl<T: HasElements> HostValue<T> {
    pub fn check(self)
    where
        T::Element: Element,
    {
    }
}

copy_impls! {
    [T, V, R] Accepted<T, V, R>;
    [T, V: Copy, R] SentData<T, V, R>;
    [T: ?Sized] HostValue<T>;
}

pub trait Reference {
    type Target;
    /// Its route, if `R` is its target's.
    type Route<R: Route>: Route;
}

impl<T> Reference for &T {
    type Target = T;
    type Route<R: Route> = Shared<R>;
}

impl<T> Reference for &mut T {
    type Target = T;
    type Route<R: Route> = Unique<R>;
}

pub(crate) mod probes {
    use super::*;
    pub use super::{CheckAtomic as _, CheckData as _, CheckTarget as _};

    probe!(IsData::data[T: Data] for &&&&Slot<T> => Accepted<T, T, Direct> = Accepted(slot()));
    probe!(IsReference::data[T: Reference<Target: Data>] for &&&Slot<T> => Accepted<T, T::Target, T::Route<Direct>> = Accepted(slot()));
    probe!(IsTwoReferences::data[T: Reference<Target: Reference<Target: Data>>] for &&Slot<T>
        => Accepted<T, <T::Target as Reference>::Target, T::Route<<T::Target as Reference>::Route<Direct>>> = Accepted(slot()));
    probe!(IsOptional::data[T: Reference<Target: Data>] for &Slot<Option<T>>
        => Accepted<Option<T>, Option<T::Target>, Optional<T>> = Accepted(slot()));
    probe!(IsHostData::data[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));

    // For an assignment to a place in a capture. Elements are `Copy`, and what is not `Writable` has an error already.
    probe!(IsElement::replaced_capture[T: Copy] for &&Slot<T> => Fine = Fine);
    probe!(HoldsArrays::replaced_capture[T: Writable] for &Slot<T> => Replaced<T> = Replaced(slot()));
    probe!(HoldsNone::replaced_capture[T: ?Sized] for Slot<T> => Fine = Fine);

    // The level for an `Array` is in its own module.
    probe!(IsNoArray::replaced[T: ?Sized] for Slot<T> => Fine = Fine);

    // A marked function's parameters must be device types too.
    probe!(MarkedParameter::parameter[T: Marked] for &&&Slot<T> => Fine = Fine);
    probe!(BuiltInParameter::parameter[T: CloneChecked] for &&Slot<T> => Fine = Fine);
    probe!(SliceParameter::parameter[T] for &Slot<[T]> => Fine = Fine);
    probe!(HostParameter::parameter[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));
}
