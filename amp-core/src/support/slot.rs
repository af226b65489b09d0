//! Slots, and the calls that tie a twin's expressions to them.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use super::{Anywhere, HidingChecked, Lambda};

type Invariant<T> = PhantomData<fn(*const T) -> *const T>;

/// Up to two types that inference fills in from a twin, and that live code then reads.
pub struct Slot<A: ?Sized, B: ?Sized = ()>(Invariant<A>, Invariant<B>);

super::copy_impls!([A: ?Sized, B: ?Sized] Slot<A, B>;);

#[inline(always)]
pub const fn slot<A: ?Sized, B: ?Sized>() -> Slot<A, B> {
    Slot(PhantomData, PhantomData)
}

#[inline(always)]
pub fn slot_of<T: ?Sized>(_: &T) -> Slot<T> {
    slot()
}

pub enum Never {}

/// What follows this is type-checked but has no MIR, so its moves and borrows upset nothing.
pub fn never() -> Never {
    any()
}

/// A value of any type, for code that never runs.
pub fn any<T>() -> T {
    unreachable!("restrict-amp made this code only for rustc to check")
}

pub fn conjure<T>(_: Slot<T>) -> T {
    any()
}

pub fn conjure_right<L, R>(_: Slot<L, R>) -> R {
    any()
}

/// A field of an enum that is being built, which `fill` writes.
///
/// # Safety
/// `fill` writes a valid `T` for this place.
pub unsafe fn built<T>(place: usize, fill: amp_syntax::Builder<'_>) -> T {
    let mut room = std::mem::MaybeUninit::<T>::uninit();
    fill(place, room.as_mut_ptr().cast());
    // SAFETY: the caller vouches for `fill`.
    unsafe { room.assume_init() }
}

/// Gives an expression of ours the user's span, so that errors about it point at their code.
#[inline(always)]
pub fn itself<T>(value: T) -> T {
    value
}

#[inline(always)]
pub fn tie<T>(_: Slot<T>, value: T) -> T {
    value
}

#[inline(always)]
pub fn at<T: ?Sized>(_: Slot<T>, place: &T) -> &T {
    place
}

pub fn at_mut<T: ?Sized>(_: Slot<T>, place: &mut T) -> &mut T {
    place
}

pub fn left<L, R: ?Sized>(_: Slot<L, R>, value: L) -> L {
    value
}

pub fn right<L: ?Sized, R>(_: Slot<L, R>, value: R) -> R {
    value
}

pub fn left_at<L: ?Sized, R: ?Sized>(_: Slot<L, R>, place: &L) -> &L {
    place
}

pub fn right_at<L: ?Sized, R: ?Sized>(_: Slot<L, R>, place: &R) -> &R {
    place
}

/// The operand of a unary operator. The `bool` lets it share the probes of binary ones.
pub fn only<L>(_: Slot<L, bool>, value: L) -> L {
    value
}

/// What a sibling returns: the function's result, a type that describes its body, who vouches that
/// no unmarked method hides it, and where it may be called from.
pub struct Call<R, D, V = HidingChecked, S = Anywhere>(PhantomData<fn() -> (R, D)>, Slot<V, S>);

pub fn call<R, D, V, S>(_: Slot<D, (V, S)>, _: Call<R, D, V, S>) -> R {
    any()
}

pub fn twin<R>(_: Slot<R>, _: impl FnOnce() -> R) {}

pub fn describe<R, D, V, S>(_: Slot<R>, _: D) -> Call<R, D, V, S> {
    any()
}

pub fn expected_call<R, D, V, S>(_: Slot<R>) -> Call<R, D, V, S> {
    any()
}

/// Settles a slot that nothing ties.
pub fn unused(_: Slot<()>) {}

/// Compiles only if the two are one function.
pub fn std_function<F>(function: F, _: F) -> F {
    function
}

pub fn expected<A, F, C, D, G>(_: Slot<A>) -> Lambda<A, F, C, D, G> {
    any()
}

/// A bitwise copy, which is never dropped or handed out.
pub struct Bits<T>(pub(super) ManuallyDrop<T>);

#[inline(always)]
pub fn bits<T>(value: &T) -> Bits<T> {
    // SAFETY: the copy is only read while the original lives, by code that asks for `Data`.
    Bits(ManuallyDrop::new(unsafe { std::ptr::read(value) }))
}

/// Ties a slot to a closure that reads a constant.
pub fn constant<T, F: Fn() -> Bits<T>>(_: Slot<F, T>, _: F) -> T {
    any()
}

/// Like [`constant`], for a name that may be a variable.
pub fn constant_or_variable<T, U, F: Fn() -> Bits<T>>(_: Slot<F, T>, _: F, stand_in: &U) -> &U {
    stand_in
}

/// A receiver on which the siblings of a number's own methods are found before any trait's.
pub struct InherentFirst<T: ?Sized>(Slot<T>);

pub fn inherent_first<T: ?Sized>(_: &T) -> InherentFirst<T> {
    any()
}

impl<T: ?Sized> Deref for InherentFirst<T> {
    type Target = T;

    fn deref(&self) -> &T {
        any()
    }
}

impl<T: ?Sized> DerefMut for InherentFirst<T> {
    fn deref_mut(&mut self) -> &mut T {
        any()
    }
}

/// One of several variables that are spelt alike.
pub struct Candidate<const NUMBER: usize>;

#[diagnostic::on_unimplemented(
    message = "AMP0013: macros have declared several variables with this name, and restrict-amp can't tell which this is",
    note = "rename one of them"
)]
pub trait Confirmed<Guess> {}

#[diagnostic::do_not_recommend]
impl<T> Confirmed<T> for T {}

/// The guess comes first, or rustc would infer it from the name and report a plain mismatch.
pub fn confirm<Guess>(_: Guess, _: impl Confirmed<Guess>) {}

/// Stands for a reference to a slot.
#[derive(Clone, Copy)]
pub struct Owned<S>(pub S);

impl<S> std::ops::Deref for Owned<S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        &self.0
    }
}
