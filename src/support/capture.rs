//! Captured data: how it is copied when a closure is made, and lent to each thread on the CPU.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};

use amp_syntax::{Kind, Type};

use super::{Slot, any};
use crate::data::Data;
use crate::{Array, ViewMut};

/// The verdict on a capture of type `T`, which is a `V` behind `DEPTH` references.
pub struct Accepted<T, V, const DEPTH: usize>(Slot<T, V>);

/// A bitwise copy of the `V`. It is not `Sync`, or two host threads could write through one closure.
#[repr(transparent)]
pub struct Kept<T, V, const DEPTH: usize>(ManuallyDrop<V>, Slot<T>, PhantomData<Cell<()>>);

// SAFETY: the struct is transparent, and the compiler knows that a reference's target lies in its place.
unsafe impl<T, V: Data, const DEPTH: usize> Data for Kept<T, V, DEPTH> {
    const TYPE: &'static Type = &Type {
        name: std::any::type_name::<T>,
        ..*[
            V::TYPE,
            const { &Type::of::<V>(Kind::Reference(V::TYPE)) },
            const { &Type::of::<V>(Kind::Reference(const { &Type::of::<V>(Kind::Reference(V::TYPE)) })) },
        ][DEPTH]
    };
}

impl<T, V, const DEPTH: usize> Accepted<T, V, DEPTH> {
    #[inline(always)]
    pub fn check(&self) {}

    /// One copy for launches to read, and one for the native closure.
    #[inline(always)]
    pub fn keep(&self, capture: &T) -> (Kept<T, V, DEPTH>, Kept<T, V, DEPTH>) {
        let mut value = std::ptr::from_ref(capture).cast::<V>();
        for _ in 0..DEPTH {
            // SAFETY: the rung that made `self` saw this many references to a sized type.
            value = unsafe { value.cast::<*const V>().read() };
        }
        // SAFETY: `value` is the `V`, and the copy is used only while the guard keeps that alive.
        let copy = || Kept(ManuallyDrop::new(unsafe { value.read() }), super::slot(), PhantomData);
        (copy(), copy())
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

#[inline(always)]
pub fn room<T>() -> MaybeUninit<T> {
    MaybeUninit::uninit()
}

impl<T, V: Data, const DEPTH: usize> Kept<T, V, DEPTH> {
    /// Rebuilds the capture for one thread. A value that holds arrays is copied into `room`, so
    /// that no two threads share a `&mut` to a header.
    ///
    /// `room` and `links` are two locals: as one, which points into itself, it would stay in memory
    /// and the loop would not vectorise.
    ///
    /// # Safety
    /// The original is alive, and the result is used only as the guard uses the original.
    #[inline(always)]
    pub unsafe fn lend<'a, Late>(
        &'a self,
        room: &'a mut MaybeUninit<V>,
        links: &'a mut MaybeUninit<[*mut V; DEPTH]>,
    ) -> Lent<'a, T, Late> {
        let (mut target, links) = ((&raw const *self.0).cast_mut(), links.as_mut_ptr().cast::<*mut V>());
        let holds_arrays = const { V::TYPE.holds_buffer() };
        // SAFETY: both are writable, and each link points to the one before, as the references did.
        unsafe {
            if holds_arrays {
                target = room.write(target.read());
                (*target).lend_arrays();
            }
            let mut depth = 0;
            while depth < DEPTH {
                links.add(depth).write(target);
                target = links.add(depth).cast();
                depth += 1;
            }
        }
        Lent { target: target.cast(), holds_arrays, types: PhantomData }
    }

    /// `Late` is unknown while rustc checks the body, so a write picks `DerefMut` on trust. This
    /// then makes it `T`, and a bad write fails [`Writable`] at its own span.
    #[inline(always)]
    pub fn settle(&self, _: &Lent<T, T>) {}
}

/// What the native closure uses in place of a capture. The guard has passed the borrow checker, so
/// this need not, and may be `Copy` for nested `move` closures.
pub struct Lent<'a, T, Late> {
    target: *mut T,
    holds_arrays: bool,
    types: PhantomData<(&'a (), Slot<Late>)>,
}

super::copy_impls! {
    [T, Late] Lent<'_, T, Late>;
    [T, V, const DEPTH: usize] Accepted<T, V, DEPTH>;
    [T, V: Copy, const DEPTH: usize] Kept<T, V, DEPTH>;
    [T: ?Sized] HostValue<T>;
}

impl<'a, T, Late> Lent<'a, T, Late> {
    #[inline(always)]
    pub(super) fn shared(target: &'a T) -> Self {
        Self { target: std::ptr::from_ref(target).cast_mut(), holds_arrays: false, types: PhantomData }
    }
}

impl<T, Late> Deref for Lent<'_, T, Late> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: `lend` made it valid for `'a`.
        unsafe { &*self.target }
    }
}

impl<T, Late: Writable> DerefMut for Lent<'_, T, Late> {
    #[inline(always)]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        assert!(self.holds_arrays, "an amp closure can't change a captured variable");
        // SAFETY: it lies in this thread's own room.
        unsafe { &mut *self.target }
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

pub trait WritableIf<const HOLDS_ARRAYS: bool> {}

impl<T> WritableIf<true> for T {}
impl<T, const N: usize> Writable for Array<T, N> {}
#[diagnostic::do_not_recommend]
impl<T, const N: usize> Writable for ViewMut<'_, T, N> {}
#[diagnostic::do_not_recommend]
impl<T: Writable> Writable for &mut T {}
#[diagnostic::do_not_recommend]
impl<T: Writable, const N: usize> Writable for [T; N] {}

/// The verdict on a capture or a parameter that is not a device type. All but `check` accept anything, so that it
/// gives the only error.
pub struct HostValue<T: ?Sized>(Slot<T>);

impl<T: ?Sized> HostValue<T> {
    pub fn check(&self)
    where
        T: Data,
    {
    }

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
    pub unsafe fn lend<'a, U>(&self, _: &mut MaybeUninit<()>, _: &mut MaybeUninit<()>) -> &'a mut U {
        any()
    }

    pub fn settle<U>(&self, _: U) {}
}

pub trait Reference {
    type Target;
}

impl<T> Reference for &T {
    type Target = T;
}

impl<T> Reference for &mut T {
    type Target = T;
}

pub(super) mod rungs {
    use super::*;
    use crate::__private::{Fine, Inspected, Marked, rung, slot};

    rung!(IsData::data[T: Data] for &&&&Slot<T> => Accepted<T, T, 0> = Accepted(slot()));
    rung!(IsReference::data[T: Reference<Target: Data>] for &&&Slot<T> => Accepted<T, T::Target, 1> = Accepted(slot()));
    rung!(IsTwoReferences::data[T: Reference<Target: Reference<Target: Data>>] for &&Slot<T>
        => Accepted<T, <T::Target as Reference>::Target, 2> = Accepted(slot()));
    rung!(IsHostData::data[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));

    rung!(MarkedParameter::parameter[T: Marked] for &&&Slot<T> => Fine = Fine);
    rung!(BuiltInParameter::parameter[T: Inspected] for &&Slot<T> => Fine = Fine);
    rung!(SliceParameter::parameter[T] for &Slot<[T]> => Fine = Fine);
    rung!(HostParameter::parameter[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));
}
