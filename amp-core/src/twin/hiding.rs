//! Catches an unmarked inherent method that hides a marked trait's method.
//!
//! If `Square` has an unmarked `fn area` and also a marked `impl Shape`, then `square.area()` is the first on the host,
//! while the twin would find the sibling of the second. So each marked impl asks, in effect,
//! `unhidden(Square::area)` where the trait is not in scope. That path is either a decoy of the type [`Absent`], which
//! passes, or an inherent function, which fails.

use super::{Callable, Found, If, Select, Slot, any, copy_impls, probe, slot};

/// Whether an inherent function of some name is marked.
pub struct Mark<const SET: bool>;

impl<const SET: bool> Mark<SET> {
    pub const fn is_set(self) -> bool {
        SET
    }
}

/// What a search for a marker among the library's inherent methods gives. To find one is as good as a mark.
pub trait Search {
    const IS_FOUND: bool;
    type Or<M>;

    fn or_mark<M>(&self, _: M) -> Self::Or<M> {
        any()
    }
}

impl Search for Mark<false> {
    const IS_FOUND: bool = false;
    type Or<M> = M;
}

impl<Taken, Form> Search for Found<Taken, Form> {
    const IS_FOUND: bool = true;
    type Or<M> = Mark<true>;
}

pub const fn is_found<S: Search>(_: fn() -> S) -> bool {
    S::IS_FOUND
}

/// `T`, or if the flag is set a type with no inherent functions.
pub type Unless<const FLAG: bool, T> = If<FLAG, Absent, T>;

/// What a path gives when the type has no inherent function of that name. Unlike a function, it has a size.
pub struct Absent(pub u8);

pub const fn is_function<F: Copy>(_: F) -> bool {
    size_of::<F>() == 0
}

#[diagnostic::on_unimplemented(
    message = "AMP0010: an unmarked inherent function hides this marked trait's method",
    label = "a call would reach `{Self}` on the host",
    note = "mark the inherent impl `#[restrict(cpu, amp)]`, or rename one of the two"
)]
pub trait NotHiding {}

#[diagnostic::do_not_recommend]
impl NotHiding for Absent {}

/// Lets a check see only the unmarked inherent functions of a generic type.
///
/// Each marked impl of such a type has the bound `for<'a> Inherent<'a>: Visible<Marked = Yes>`. That always holds,
/// except inside a function that assumes `Marked = No`, where those impls therefore seem not to exist.
pub struct Inherent<'a>(std::marker::PhantomData<&'a ()>);
pub enum Yes {}
pub enum No {}

pub trait Visible {
    type Marked;
}

impl Visible for Inherent<'_> {
    type Marked = Yes;
}

/// `T`, in a form that keeps rustc from checking the bounds of the type around it.
pub type Unchecked<'a, T> = <Inherent<'a> as Select<T, ()>>::Type;

impl<T: ?Sized> Select<T, ()> for Inherent<'_> {
    type Type = T;
}

#[diagnostic::on_unimplemented(
    message = "AMP0011: this impl is marked, but the one for `{Number}` in place of its numbers is not",
    label = "a number with no suffix would reach the other impl on the host",
    note = "mark that impl `#[restrict(cpu, amp)]` too"
)]
pub trait MarkedFor<Number> {}

#[diagnostic::do_not_recommend]
impl<Number> MarkedFor<Number> for Mark<true> {}

pub const fn marked_for<Number>(mark: impl MarkedFor<Number>) {
    std::mem::forget(mark);
}

copy_impls!([] Absent;);

pub fn unhidden(_: impl NotHiding) {}

/// Starts the probe `sameness`, which tells whether two paths name one function.
pub fn compare<A, B>(_: A, _: B) -> Slot<A, B> {
    slot()
}

pub struct Same;
pub struct Different<F>(Slot<F>);

/// The inherent function `F` may share its name with a trait's: it is marked, or there is none.
pub trait Allows<F> {}

impl<F> Allows<F> for Mark<true> {}
impl<F: NotHiding> Allows<F> for Mark<false> {}

impl Same {
    pub fn check<M>(self, _: M) {}

    pub fn or_is<G>(self, _: G) {}
}

impl<F> Different<F> {
    pub fn check<M>(self, _: M)
    where
        M: Allows<F>,
    {
    }

    pub fn or_is(self, _: F) {}
}

/// The impl has checked that no unmarked inherent method hides its own.
pub enum HidingChecked {}
/// The impl is too generic to check that. The constants are fingerprints of the trait's name, and of its methods'.
pub struct HidingUnchecked<T: ?Sized, const TRAIT: u64, const METHODS: u64>(Slot<T>);

/// The type has checked that for itself.
pub trait Hides<const METHODS: u64> {
    /// A [`Mark`] that is set if it has an unmarked function with one of those names.
    type Answer;
}

/// The impl is `#[restrict(cpu)]`.
pub struct HostImpl<T: ?Sized>(Slot<T>);

/// A tuple of parameters whose first is `Ord`.
pub trait StartsOrdered {}

impl<A: Ord> StartsOrdered for (A,) {}
impl<A: Ord, B> StartsOrdered for (A, B) {}
impl<A: Ord, B, C> StartsOrdered for (A, B, C) {}

/// A level of the probe `if_ordered`. An inherent `max` hides that of `Ord` in `Pair<i32>`, but not in `Pair<f32>`.
pub trait OfOrdered<F, Parameters> {
    fn if_ordered<G>(&self, _: G) -> F {
        any()
    }
}

pub trait OfUnordered {
    fn if_ordered<G>(&self, otherwise: G) -> G {
        otherwise
    }
}

impl<F: Callable<P>, P: StartsOrdered> OfOrdered<F, P> for &Slot<F> {}
impl<F> OfUnordered for Slot<F> {}

pub(crate) mod probes {
    use super::*;
    pub use super::{OfOrdered as _, OfUnordered as _};

    probe!(AreSame::sameness[F] for &Slot<F, F> => Same = Same);
    probe!(AreDifferent::sameness[F, G] for Slot<F, G> => Different<F> = Different(slot()));
}
