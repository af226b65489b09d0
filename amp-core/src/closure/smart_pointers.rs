//! Captures that are reached through a `Deref`, as `grid.cells` is if `grid` is a smart pointer.
//!
//! A capture is copied once, through `deref`. A write to that copy would skip whatever more `deref_mut` does, such as
//! copying on write. So such a capture is not [`Writable`], unless each pointer on its path is [`Plain`].

use std::cell::RefMut;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::{MutexGuard, RwLockWriteGuard};

use super::{Kept, Route, Writable};
use crate::data::Data;
use crate::twin::{Slot, probe, slot};

/// A pointer whose `deref_mut` does only what its `deref` does.
pub trait Plain: DerefMut {}

impl<T: ?Sized> Plain for &mut T {}
impl<T: ?Sized> Plain for Box<T> {}
impl<T: ?Sized> Plain for ManuallyDrop<T> {}
impl<T: ?Sized> Plain for RefMut<'_, T> {}
impl<T: ?Sized> Plain for MutexGuard<'_, T> {}
impl<T: ?Sized> Plain for RwLockWriteGuard<'_, T> {}

/// The route `R`, behind a `P` with any other `DerefMut`.
pub struct CustomDeref<P: ?Sized, R = ()>(Slot<P, R>);

/// What a write through such a pointer changes. It is never [`Writable`].
pub struct FieldOf<P: ?Sized>(Slot<P>);

#[diagnostic::on_unimplemented(
    message = "AMP0005: a kernel can't write through the `DerefMut` of `{Self}`",
    label = "changed here",
    note = "borrow the field before the closure, as in `let cells = &mut grid.cells;`, and capture that"
)]
pub trait WrittenThrough {}

impl<P: WrittenThrough + ?Sized> Writable for FieldOf<P> {}

impl<P: ?Sized, R: Route> Route for CustomDeref<P, R> {
    const DEPTH: usize = R::DEPTH;
    const UNIQUE: usize = R::UNIQUE;
    type Sharing<W> = R::Sharing<W>;
    type Changed<T> = FieldOf<P>;
    type Reaching = R::Reaching;
}

pub trait HasCustomDeref<T, V, R, P: ?Sized> {
    #[inline(always)]
    fn apply_deref(&self, kept: Kept<T, V, R>) -> Kept<T, V, CustomDeref<P, R>> {
        Kept { copy: kept.copy, original: kept.original, types: PhantomData }
    }
}

pub trait HasNoCustomDeref {
    #[inline(always)]
    fn apply_deref<K>(&self, kept: K) -> K {
        kept
    }
}

impl<T, V, R, P: ?Sized> HasCustomDeref<T, V, R, P> for &Slot<Kept<T, V, R>, CustomDeref<P>> {}
impl<K, Found> HasNoCustomDeref for Slot<K, Found> {}

/// Panics if two mentions of a name give different arrays, as those of a `const` do. The copy would outlive its
/// original.
#[track_caller]
pub fn expect_static<T: ?Sized>(holds_arrays: bool, first: &T, second: &T) {
    assert!(
        !holds_arrays || std::ptr::addr_eq(first, second),
        "an amp closure can't capture an array in a `const`, since each use makes a new one; make it a `static`"
    );
}

pub(crate) mod probes {
    use super::*;
    pub use super::{HasCustomDeref as _, HasNoCustomDeref as _};

    // Each slot holds a prefix of the capture's path, and any `CustomDeref` found in the shorter prefixes.
    probe!(IsPlain::skip_plain_pointer[P: Plain, Found] for &Slot<P, Found> => Slot<<P as Deref>::Target, Found> = slot());
    probe!(IsNotPlain::skip_plain_pointer[P: ?Sized, Found] for Slot<P, Found> => Slot<P, Found> = slot());

    probe!(HasDerefMut::custom_deref[P: DerefMut + ?Sized, Found] for &Slot<P, Found> => Slot<CustomDeref<P>> = slot());
    probe!(HasNoDerefMut::custom_deref[P: ?Sized, Found] for Slot<P, Found> => Slot<Found> = slot());

    probe!(MayHoldArrays::is_array_holder[T: Data] for &Slot<T> => bool = T::TYPE.holds_buffer());
    probe!(HoldsNoArrays::is_array_holder[T: ?Sized] for Slot<T> => bool = false);
}
