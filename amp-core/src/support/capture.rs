//! Captured data: how it is copied when a closure is made, and lent to each call of the native closure.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::ptr;

use amp_syntax::{Kind, Role, Type, TypeId};

use super::host_call::{HostCall, Loan};
use super::{Escapes, Invocation, SharedCapture, Slot, any, slot};
use crate::data::Data;
use crate::{Array, ViewMut};

/// The references that lead from a capture to its data. That of a `&mut &V` is `Unique<Shared<Direct>>`.
pub trait Route {
    const DEPTH: usize;
    /// How many `&mut`s it starts with.
    const UNIQUE: usize;
    /// [`SharedCapture`] if it has a shared reference, and else `W`.
    type Watch<W>;
    /// What must be [`Writable`] for a `T` at its start to be borrowed mutably.
    type Changed<T>;
}

pub enum Direct {}
pub struct Shared<R>(Slot<R>);
pub struct Unique<R>(Slot<R>);

impl Route for Direct {
    const DEPTH: usize = 0;
    const UNIQUE: usize = 0;
    type Watch<W> = W;
    type Changed<T> = T;
}

impl<R: Route> Route for Shared<R> {
    const DEPTH: usize = R::DEPTH + 1;
    const UNIQUE: usize = 0;
    type Watch<W> = SharedCapture;
    type Changed<T> = T;
}

impl<R: Route> Route for Unique<R> {
    const DEPTH: usize = R::DEPTH + 1;
    const UNIQUE: usize = R::UNIQUE + 1;
    type Watch<W> = R::Watch<W>;
    type Changed<T> = T;
}

/// The verdict on a capture of type `T`, which is a `V` at the end of the route `R`.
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
            const { &Type::of::<V>(Kind::Reference(V::TYPE)) },
            const { &Type::of::<V>(Kind::Reference(const { &Type::of::<V>(Kind::Reference(V::TYPE)) })) },
        ][R::DEPTH]
    };
}

/// Another, for the native closure. It is not `Sync`, or two host threads could write through one closure.
pub struct Kept<T, V, R> {
    copy: ManuallyDrop<V>,
    /// The first shared reference of the route, if it has one.
    original: *const u8,
    types: PhantomData<(Slot<T, R>, Cell<()>)>,
}

// SAFETY: `original` is a copy of a shared reference in a `T`.
unsafe impl<T: Send, V: Send, R> Send for Kept<T, V, R> {}

impl<T, V, R: Route> Accepted<T, V, R> {
    #[inline(always)]
    pub fn check(&self) {}

    #[inline(always)]
    pub fn keep(&self, capture: &T) -> (SentData<T, V, R>, Kept<T, V, R>) {
        let (mut value, mut original) = (ptr::from_ref(capture).cast::<u8>(), ptr::null());
        for depth in 0..R::DEPTH {
            // SAFETY: the rung that made `self` saw this many references to a sized type.
            value = unsafe { value.cast::<*const u8>().read() };
            original = if depth == R::UNIQUE { value } else { original };
        }
        // SAFETY: `value` is the `V`, and the copy is used only while the guard keeps that alive.
        let copy = || ManuallyDrop::new(unsafe { value.cast::<V>().read() });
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

#[inline(always)]
pub fn room<T>() -> MaybeUninit<T> {
    MaybeUninit::uninit()
}

/// Room for the references of a route.
pub type Links = MaybeUninit<[*mut u8; 2]>;

impl<T, V, R> Kept<T, V, R> {
    /// For a route with the same references.
    #[inline(always)]
    pub(super) fn with_route<Other>(self) -> Kept<T, V, Other> {
        Kept { copy: self.copy, original: self.original, types: PhantomData }
    }
}

impl<T, V: Data, R: Route> Kept<T, V, R> {
    /// Rebuilds the capture for one call. A value that holds arrays is copied into `room`, so
    /// that no two threads share a `&mut` to a header.
    ///
    /// What a shared reference leads to may be kept for as long as its lifetime says, which no copy lasts. So the
    /// reference is the original one, unless the call is a kernel's and nothing can carry it out of `room`.
    ///
    /// `room` and `links` are two locals: as one, which points into itself, it would stay in memory
    /// and the loop would not vectorise.
    ///
    /// # Safety
    /// The original is alive, and the result is used only as the guard uses the original. `call` is dropped before
    /// `room` and `links` are.
    #[inline(always)]
    pub unsafe fn lend<'a, Late, E: Escapes>(
        &'a self,
        room: &'a mut MaybeUninit<V>,
        links: &'a mut Links,
        call: &'a Invocation<impl Sized, E>,
    ) -> Lent<'a, T, Late> {
        let (is_shared, holds_arrays) = const { (R::UNIQUE < R::DEPTH, V::TYPE.holds_buffer()) };
        let changeable = const {
            let may_change = R::UNIQUE == R::DEPTH && V::TYPE.holds_buffer() && !matches!(V::TYPE.role, Role::ReadOnly);
            if may_change { Some(&(V::TYPE, R::DEPTH)) } else { None }
        };
        let (mut target, mut depth) = ((&raw const self.copy).cast::<u8>().cast_mut(), R::DEPTH);
        let (shift, mut on_host) = (call.shift, ptr::null());
        let links = links.as_mut_ptr().cast::<*mut u8>();
        // SAFETY: both are writable, and each link points to the one before, as the references did.
        unsafe {
            if is_shared && (shift.is_none() || holds_arrays && E::MAY_CARRY_REFERENCES) {
                (target, depth) = (self.original.cast_mut(), R::UNIQUE + 1);
            } else if holds_arrays {
                let value = room.write(target.cast::<V>().read());
                match shift {
                    Some(shift) => value.lend_arrays(shift),
                    None if changeable.is_some() => on_host = call.on_host(),
                    None => {}
                }
                target = ptr::from_mut(value).cast();
            }
            let mut link = 0;
            while link < depth {
                links.add(link).write(target);
                target = links.add(link).cast();
                link += 1;
            }
        }
        Lent { target: target.cast(), changeable, on_host, types: PhantomData }
    }

    #[inline(always)]
    pub fn holds_arrays(&self) -> bool {
        const { V::TYPE.holds_buffer() }
    }

    pub fn note_sharing<W>(&self, _: W) -> R::Watch<W> {
        any()
    }

    /// `Late` is unknown while rustc checks the body, so a write picks `DerefMut` on trust. This
    /// then makes it `T`, and a bad write fails [`Writable`] at its own span.
    #[inline(always)]
    pub fn settle(&self, _: &Lent<T, R::Changed<T>>) {}
}

/// What the native closure uses in place of a capture. The guard has passed the borrow checker, so
/// this need not, and may be `Copy` for nested `move` closures.
pub struct Lent<'a, T, Late> {
    target: *mut T,
    /// If it lies in this call's own room: the type of its data, and how many references lead to that.
    changeable: Option<&'static (&'static Type, usize)>,
    /// Null in a kernel.
    on_host: *const HostCall,
    types: PhantomData<(&'a (), Slot<Late>)>,
}

super::copy_impls! {
    [T, Late] Lent<'_, T, Late>;
    [T, V, R] Accepted<T, V, R>;
    [T, V: Copy, R] SentData<T, V, R>;
    [T, V: Copy, R] Kept<T, V, R>;
    [T: ?Sized] HostValue<T>;
}

impl<'a, T, Late> Lent<'a, T, Late> {
    #[inline(always)]
    pub(super) fn shared(target: &'a T) -> Self {
        Self { target: ptr::from_ref(target).cast_mut(), changeable: None, on_host: ptr::null(), types: PhantomData }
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
        let Some(&(ty, depth)) = self.changeable else { panic!("an amp closure can't change a captured variable") };
        // SAFETY: it lies in this call's own room, which outlasts the record of the call. The compiler has seen that a
        // kernel leaves it as it is, and that record checks it for the host.
        unsafe {
            if !self.on_host.is_null() {
                (*self.on_host).watch(Loan { start: self.target.cast(), depth, ty: TypeId(ty) });
            }
            &mut *self.target
        }
    }
}

/// A capture with a constant's spelling, whose field is used as a value.
#[repr(transparent)]
pub struct Repeated<T>(pub T);

/// A constant is a new value at each use.
pub trait Repeats: Deref<Target: Sized> {
    /// # Safety
    /// The capture is a constant, or `Copy`.
    #[inline(always)]
    unsafe fn repeated(&self) -> Repeated<Self::Target> {
        // SAFETY: the caller vouches for it.
        Repeated(unsafe { ptr::read(&**self) })
    }
}

/// A `&mut` is a variable after all, and is reborrowed as any other is.
pub trait Reborrows {
    type Place;

    /// # Safety
    /// It has no conditions. [`Repeats::repeated`] has.
    unsafe fn repeated(&self) -> Self::Place;
}

impl<T, Late> Repeats for Lent<'_, T, Late> {}
impl<T> Repeats for &&'static [T] {}
impl<T> Repeats for &mut T {}

impl<'a, 'r, T, Late> Reborrows for &Lent<'a, &'r mut T, Late> {
    type Place = Lent<'a, Repeated<&'r mut T>, Late>;

    #[inline(always)]
    unsafe fn repeated(&self) -> Self::Place {
        Lent { target: self.target.cast(), changeable: self.changeable, on_host: self.on_host, types: PhantomData }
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

/// What amp code may overwrite whole, or swap.
#[diagnostic::on_unimplemented(
    message = "AMP0005: a kernel can't replace a captured `{Self}`",
    label = "replaced here",
    note = "every thread shares the captures: swap two arrays on the host, between launches",
    note = "to choose between them in a kernel, keep a reference or a view of each in a `let mut`, and swap those"
)]
pub trait Replaceable {}

/// The verdict on a place that holds arrays, and is replaced.
pub struct Replaced<T>(Slot<T>);

impl<T> Replaced<T> {
    pub fn check(self)
    where
        T: Replaceable,
    {
    }
}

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
    pub unsafe fn lend<'a, U>(
        &self,
        _: &mut MaybeUninit<()>,
        _: &mut Links,
        _: &Invocation<impl Sized, impl Sized>,
    ) -> &'a mut U {
        any()
    }

    #[inline(always)]
    pub fn holds_arrays(&self) -> bool {
        false
    }

    pub fn note_sharing<W>(&self, so_far: W) -> W {
        so_far
    }

    pub fn settle<U>(&self, _: U) {}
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

pub(super) mod rungs {
    use super::*;
    pub use super::{Reborrows as _, Repeats as _};
    use crate::__private::{CloneChecked, Fine, Marked, rung};

    rung!(IsData::data[T: Data] for &&&&Slot<T> => Accepted<T, T, Direct> = Accepted(slot()));
    rung!(IsReference::data[T: Reference<Target: Data>] for &&&Slot<T> => Accepted<T, T::Target, T::Route<Direct>> = Accepted(slot()));
    rung!(IsTwoReferences::data[T: Reference<Target: Reference<Target: Data>>] for &&Slot<T>
        => Accepted<T, <T::Target as Reference>::Target, T::Route<<T::Target as Reference>::Route<Direct>>> = Accepted(slot()));
    rung!(IsHostData::data[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));

    // A kernel writes only elements, and those are `Copy`. What is not `Writable` has an error already.
    rung!(IsElement::replaced_capture[T: Copy] for &&Slot<T> => Fine = Fine);
    rung!(HoldsArrays::replaced_capture[T: Writable] for &Slot<T> => Replaced<T> = Replaced(slot()));
    rung!(HoldsNone::replaced_capture[T: ?Sized] for Slot<T> => Fine = Fine);

    // Every `Array` in a kernel is a capture.
    rung!(IsArray::replaced[T, const N: usize] for &Slot<Array<T, N>> => Replaced<Array<T, N>> = Replaced(slot()));
    rung!(IsNoArray::replaced[T: ?Sized] for Slot<T> => Fine = Fine);

    rung!(MarkedParameter::parameter[T: Marked] for &&&Slot<T> => Fine = Fine);
    rung!(BuiltInParameter::parameter[T: CloneChecked] for &&Slot<T> => Fine = Fine);
    rung!(SliceParameter::parameter[T] for &Slot<[T]> => Fine = Fine);
    rung!(HostParameter::parameter[T: ?Sized] for Slot<T> => HostValue<T> = HostValue(slot()));
}
