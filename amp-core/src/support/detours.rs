//! Captures that are reached through a `Deref`, as `grid.cells` is if `grid` is a smart pointer.
//!
//! A capture is copied once, through `deref`. That is wrong for a write if `deref_mut` does more, as one that copies on
//! write does, and for an array that the `deref` of a constant's temporary has made.

use std::cell::RefMut;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::{MutexGuard, RwLockWriteGuard};

use super::{Data, Kept, Route, Slot, Writable, slot};

/// A pointer whose `deref_mut` does only what its `deref` does.
pub trait Plain: DerefMut {}

impl<T: ?Sized> Plain for &mut T {}
impl<T: ?Sized> Plain for Box<T> {}
impl<T: ?Sized> Plain for ManuallyDrop<T> {}
impl<T: ?Sized> Plain for RefMut<'_, T> {}
impl<T: ?Sized> Plain for MutexGuard<'_, T> {}
impl<T: ?Sized> Plain for RwLockWriteGuard<'_, T> {}

/// The route `R`, behind a `P` with any other `DerefMut`.
pub struct Detour<P: ?Sized, R = ()>(Slot<P, R>);

/// What a kernel can't change.
pub struct FieldOf<P: ?Sized>(Slot<P>);

#[diagnostic::on_unimplemented(
    message = "AMP0005: a kernel can't write through the `DerefMut` of `{Self}`",
    label = "changed here",
    note = "borrow the field before the closure, as in `let cells = &mut grid.cells;`, and capture that"
)]
pub trait WrittenThrough {}

impl<P: WrittenThrough + ?Sized> Writable for FieldOf<P> {}

impl<P: ?Sized, R: Route> Route for Detour<P, R> {
    const DEPTH: usize = R::DEPTH;
    const UNIQUE: usize = R::UNIQUE;
    type Watch<W> = R::Watch<W>;
    type Changed<T> = FieldOf<P>;
}

pub trait TakesDetour<T, V, R, P: ?Sized> {
    #[inline(always)]
    fn apply_deref(&self, kept: Kept<T, V, R>) -> Kept<T, V, Detour<P, R>> {
        kept.with_route()
    }
}

pub trait TakesNoDetour {
    #[inline(always)]
    fn apply_deref<K>(&self, kept: K) -> K {
        kept
    }
}

impl<T, V, R, P: ?Sized> TakesDetour<T, V, R, P> for &Slot<Kept<T, V, R>, Detour<P>> {}
impl<K, Way> TakesNoDetour for Slot<K, Way> {}

/// Checks a part of a constant or a static, given two mentions of it.
#[track_caller]
pub fn expect_static<T: ?Sized>(holds_arrays: bool, first: &T, second: &T) {
    assert!(
        !holds_arrays || std::ptr::addr_eq(first, second),
        "an amp closure can't capture an array in a `const`, since each use makes a new one; make it a `static`"
    );
}

pub(super) mod rungs {
    use super::*;
    pub use super::{TakesDetour as _, TakesNoDetour as _};
    use crate::__private::rung;

    // Each slot holds a prefix of the capture's path, and the detour that the shorter ones take.
    rung!(IsPlain::skip_plain_pointer[P: Plain, Way] for &Slot<P, Way> => Slot<<P as Deref>::Target, Way> = slot());
    rung!(IsNotPlain::skip_plain_pointer[P: ?Sized, Way] for Slot<P, Way> => Slot<P, Way> = slot());

    rung!(HasDerefMut::custom_deref[P: DerefMut + ?Sized, Way] for &Slot<P, Way> => Slot<Detour<P>> = slot());
    rung!(HasNoDerefMut::custom_deref[P: ?Sized, Way] for Slot<P, Way> => Slot<Way> = slot());

    rung!(MayHoldArrays::is_array_holder[T: Data] for &Slot<T> => bool = T::TYPE.holds_buffer());
    rung!(HoldsNoArrays::is_array_holder[T: ?Sized] for Slot<T> => bool = false);
}
