//! Slots, and the calls that tie a twin's expressions to them. Each makes two types equal, and does nothing else.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

type Invariant<T> = PhantomData<fn(*const T) -> *const T>;

/// A type variable, or two. rustc infers them from a twin, and code that runs then reads them.
pub struct Slot<A: ?Sized, B: ?Sized = ()>(Invariant<A>, Invariant<B>);

/// Implements `Copy` with these bounds, and not those that a derive would add.
macro_rules! copy_impls {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        impl<$($parameters)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameters)*> Copy for $ty {}
    )*};
}
pub(crate) use copy_impls;

copy_impls!([A: ?Sized, B: ?Sized] Slot<A, B>;);

#[inline(always)]
pub const fn slot<A: ?Sized, B: ?Sized>() -> Slot<A, B> {
    Slot(PhantomData, PhantomData)
}

/// A body's slots, however many it has.
///
/// # Safety
/// `T` is a slot, or a tuple of such types.
#[inline(always)]
pub unsafe fn slots<T>() -> T {
    // SAFETY: slots have no size.
    unsafe { std::mem::zeroed() }
}

#[inline(always)]
pub fn slot_of<T: ?Sized>(_: &T) -> Slot<T> {
    slot()
}

pub fn both<A: ?Sized, B>(_: Slot<A>, _: Slot<B>) -> Slot<A, B> {
    slot()
}

pub fn id_of_value<T>(_: &T) -> TypeId {
    amp_syntax::id_of::<T>()
}

/// The value of a closure that captures nothing, from its type alone.
pub(crate) fn closure_of<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: a closure with no size has exactly one value.
    unsafe { std::mem::zeroed() }
}

pub enum Never {}

/// Code after a call of this is type-checked but not borrow-checked, so a twin may move and borrow as it likes.
pub fn never() -> Never {
    any()
}

/// A value of any type, for code that never runs.
pub fn any<T>() -> T {
    unreachable!("restrict-amp made this code only for rustc to check")
}

/// A value of the slot's type, for code that never runs.
pub fn conjure<T>(_: Slot<T>) -> T {
    any()
}

pub fn conjure_right<L, R>(_: Slot<L, R>) -> R {
    any()
}

/// Gives an expression of ours the user's span, so that errors about it point at their code.
#[inline(always)]
pub fn itself<T>(value: T) -> T {
    value
}

/// Ties a slot to a value's type. `at` does so for a place, and `left` and `right` for one of a slot's two types.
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

/// Compiles only if the two are one function.
pub fn std_function<F>(function: F, _: F) -> F {
    function
}

/// A bitwise copy, which is never dropped or handed out.
pub struct Bits<T>(pub(crate) ManuallyDrop<T>);

#[inline(always)]
pub fn bits<T>(value: &T) -> Bits<T> {
    // SAFETY: the copy is only read while the original lives, by code that asks for `Data`.
    Bits(ManuallyDrop::new(unsafe { std::ptr::read(value) }))
}

/// One of several variables that are spelt alike and differ in hygiene. The macros guess which a name means, and
/// [`confirm`] has rustc check the guess.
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

/// A slot that a `move` closure holds by value, with the syntax of a reference to one.
#[derive(Clone, Copy)]
pub struct Owned<S>(pub S);

impl<S> std::ops::Deref for Owned<S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        &self.0
    }
}
