//! Checks on marked items: what a device type may implement, and whether a method is hidden.

use amp_syntax::{Cloning, Fact, Reflector, Role, Shape};

use super::{CloneOutcome, Fine, Reflect, Slot, id_of_value};
use crate::{Array, Extent};

/// A struct or an enum marked `#[restrict(amp)]`.
#[diagnostic::on_unimplemented(
    message = "AMP0004: amp code can't make a `{Self}`: it is not a device type",
    label = "not a device type",
    note = "put `#[restrict(amp)]` on the struct or enum, above its derives"
)]
pub trait Marked {
    /// The verdict on its own `Clone`, leaving its fields aside.
    type OwnClone: CloneOutcome;

    fn shape() -> Shape;

    /// The name of an enum's variant.
    fn restrict_amp_variant(&self) -> &'static str {
        ""
    }

    /// If this function is one of its constructors, the name of that variant. A struct's is empty.
    fn restrict_amp_made_by(_function: std::any::TypeId) -> Option<&'static str> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Marked for Extent<N> {
    type OwnClone = Fine;

    fn shape() -> Shape {
        Shape { role: Role::Wrapper, ..Shape::plain(&["0"], Cloning::Bitwise) }
    }

    fn restrict_amp_made_by(function: std::any::TypeId) -> Option<&'static str> {
        (function == id_of_value(&Self)).then_some("")
    }
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Marked for Array<T, N> {
    type OwnClone = Fine;

    fn shape() -> Shape {
        Shape::plain(&["extent", "storage"], Cloning::Written)
    }
}

pub struct HostDeref<T>(Slot<T>);

#[diagnostic::on_unimplemented(
    message = "AMP0002: `{Self}` is a device type, but its `Deref` or `DerefMut` is not restrict(amp)",
    label = "a kernel could call it unseen",
    note = "mark the impl `#[restrict(cpu, amp)]`"
)]
pub trait AmpDeref {}

impl<T> HostDeref<T> {
    pub fn reflector(self) -> Option<Reflector>
    where
        T: AmpDeref,
    {
        None
    }
}

/// Whether an inherent function of some name is marked.
pub struct Mark<const SET: bool>;

impl<const SET: bool> Mark<SET> {
    pub const fn is_set(self) -> bool {
        SET
    }
}

/// `T`, or if the flag is set a type with no inherent functions.
pub type Unless<const FLAG: bool, T> = <Mark<FLAG> as Choose<T>>::Type;

pub trait Choose<T: ?Sized> {
    type Type: ?Sized;
}

impl<T: ?Sized> Choose<T> for Mark<false> {
    type Type = T;
}

impl<T: ?Sized> Choose<T> for Mark<true> {
    type Type = Absent;
}

/// What a path gives when the type has no inherent function of that name.
pub struct Absent;

#[diagnostic::on_unimplemented(
    message = "AMP0010: an unmarked inherent function hides this marked trait's method",
    label = "a call would reach `{Self}` on the host",
    note = "mark the inherent impl `#[restrict(cpu, amp)]`, or rename one of the two"
)]
pub trait NotHiding {}

#[diagnostic::do_not_recommend]
impl NotHiding for Absent {}

/// Each marked inherent impl of a generic type has the bound `for<'a> Inherent<'a>: Visible<Marked = Yes>`. That
/// always holds, except in a function that assumes `Marked = No`. So in there, a path finds only unmarked functions.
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
pub type Unchecked<'a, T> = <Inherent<'a> as Choose<T>>::Type;

impl<T> Choose<T> for Inherent<'_> {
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

pub fn unhidden(_: impl NotHiding) {}

pub fn compare<A, B>(_: A, _: B) -> Slot<A, B> {
    super::slot()
}

pub struct Same;
pub struct Different<F>(Slot<F>);

/// A mark that lets the inherent function `F` share a name with a trait's.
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
/// The impl is too generic to check that. `TRAIT` is a fingerprint of the trait's name.
pub struct HidingUnchecked<T: ?Sized, const TRAIT: u64>(Slot<T>);
/// The impl is `#[restrict(cpu)]`.
pub struct HostImpl<T: ?Sized>(Slot<T>);

/// A call whose path has a parent with this fingerprint.
pub struct Site<const PARENT: u64, D, V>(Slot<D, V>);

pub fn site<const PARENT: u64, D, V, S>(_: Slot<D, (V, S)>) -> Site<PARENT, D, V> {
    Site(super::slot())
}

pub struct Allowed<D>(Slot<D>);
pub struct MayBeHidden<T>(Slot<T>);
pub struct HostMethod<T: ?Sized>(Slot<T>);

#[diagnostic::on_unimplemented(
    message = "AMP0010: an unmarked method of `{Self}` could hide this one, and its impl is too generic to check",
    note = "name the trait: write `Trait::method(&value, ..)` for `value.method(..)`"
)]
pub trait NamesItsTrait {}

impl<D> Allowed<D> {
    pub fn fact(self) -> Fact
    where
        D: Reflect,
    {
        D::fact()
    }
}

impl<T> MayBeHidden<T> {
    pub fn fact(self) -> Fact
    where
        T: NamesItsTrait,
    {
        super::any()
    }
}

impl<T: ?Sized> HostMethod<T> {
    pub fn fact(self) -> Fact
    where
        T: super::AmpImpl,
    {
        super::any()
    }
}

/// A list of parameters that starts with an `Ord`.
pub trait StartsOrdered {}

impl<A: Ord> StartsOrdered for (A,) {}
impl<A: Ord, B> StartsOrdered for (A, B) {}
impl<A: Ord, B, C> StartsOrdered for (A, B, C) {}

/// A function of one instance of a type, if that instance has the methods of `Ord`.
pub trait OfOrdered<F, Parameters> {
    fn if_ordered<G>(&self, _: G) -> F {
        super::any()
    }
}

pub trait OfUnordered {
    fn if_ordered<G>(&self, otherwise: G) -> G {
        otherwise
    }
}

impl<F: super::Callable<P>, P: StartsOrdered> OfOrdered<F, P> for &Slot<F> {}
impl<F> OfUnordered for Slot<F> {}

pub(super) mod rungs {
    use super::*;
    pub use super::{OfOrdered as _, OfUnordered as _};
    use crate::__private::{DerefMirror, DerefMutMirror, Implicit, any, reflector, rung, slot};

    rung!(DerefsInAmp::dereference[T: DerefMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| T::restrict_amp_deref(any())))));
    rung!(DerefsOnHost::dereference[T: std::ops::Deref] for &Slot<T> => HostDeref<T> = HostDeref(slot()));
    rung!(NoDeref::dereference[T] for Slot<T> => Implicit = Implicit(None));

    rung!(DerefsMutInAmp::dereference_mut[T: DerefMutMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| T::restrict_amp_deref_mut(any())))));
    rung!(DerefsMutOnHost::dereference_mut[T: std::ops::DerefMut + DerefMirror] for &Slot<T> => HostDeref<T> = HostDeref(slot()));
    rung!(NoDerefMut::dereference_mut[T] for Slot<T> => Implicit = Implicit(None));

    rung!(AreSame::sameness[F] for &Slot<F, F> => Same = Same);
    rung!(AreDifferent::sameness[F, G] for Slot<F, G> => Different<F> = Different(slot()));

    rung!(NamedTrait::method[const TRAIT: u64, D, T: ?Sized] for &&&Site<TRAIT, D, HidingUnchecked<T, TRAIT>> => Allowed<D> = Allowed(slot()));
    rung!(OnStruct::method[const PARENT: u64, const TRAIT: u64, D, T: Marked] for &&Site<PARENT, D, HidingUnchecked<T, TRAIT>>
        => MayBeHidden<T> = MayBeHidden(slot()));
    rung!(InHostImpl::method[const PARENT: u64, D, T: ?Sized] for &Site<PARENT, D, HostImpl<T>> => HostMethod<T> = HostMethod(slot()));
    rung!(AnyMethod::method[const PARENT: u64, D, V] for Site<PARENT, D, V> => Allowed<D> = Allowed(slot()));
}
