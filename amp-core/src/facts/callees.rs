//! Whether a call is allowed where it is made.
//!
//! A `cpu, amp` body runs on the host too, so it can't call what is only amp. And where an impl was too generic to check
//! for a method that hides its own (`twin/hiding.rs`), a call on a struct must name the trait.

use amp_syntax::Fact;

use super::AmpImpl;
use crate::twin::{AmpOnly, Anywhere, Fine, HidingUnchecked, HostImpl, Marked, Reflect, Slot, any, probe, slot};

/// The impl of this operator for `Self` and `Rhs` is only amp.
pub trait AmpOnlyOperator<Operator, Rhs> {}

#[diagnostic::on_unimplemented(
    message = "AMP0003: this is restrict(amp), so code that can run on the host can't call it",
    label = "called from a `cpu, amp` body",
    note = "mark its impl, and its trait if it has one, `#[restrict(cpu, amp)]`; or mark this body `#[restrict(amp)]`"
)]
pub trait RunsOnHost {}

pub struct AmpOnlyCall<T>(Slot<T>);

impl<T> AmpOnlyCall<T> {
    pub fn check(self)
    where
        T: RunsOnHost,
    {
    }
}

pub fn side<D, V, S>(_: Slot<D, (V, S)>) -> Slot<S> {
    slot()
}

/// A call. `PARENT` is a fingerprint of the name before the function's, as `Shape` is in `Shape::area(..)`.
pub struct Site<const PARENT: u64, D, V>(Slot<D, V>);

pub fn site<const PARENT: u64, D, V, S>(_: Slot<D, (V, S)>) -> Site<PARENT, D, V> {
    Site(slot())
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
        any()
    }
}

impl<T: ?Sized> HostMethod<T> {
    pub fn fact(self) -> Fact
    where
        T: AmpImpl,
    {
        any()
    }
}

pub(crate) mod probes {
    use super::*;

    probe!(DualMethod::host_call[] for &&Slot<Anywhere> => Fine = Fine);
    probe!(AmpMethod::host_call[] for &Slot<AmpOnly> => AmpOnlyCall<AmpOnly> = AmpOnlyCall(slot()));
    probe!(AmpOperator::host_call[L: AmpOnlyOperator<O, R>, O, R] for &Slot<L, (O, R)> => AmpOnlyCall<AmpOnly> = AmpOnlyCall(slot()));
    probe!(OtherCallee::host_call[A: ?Sized, B: ?Sized] for Slot<A, B> => Fine = Fine);

    probe!(NamedTrait::method[const TRAIT: u64, D, T: ?Sized] for &&&Site<TRAIT, D, HidingUnchecked<T, TRAIT>> => Allowed<D> = Allowed(slot()));
    probe!(OnStruct::method[const PARENT: u64, const TRAIT: u64, D, T: Marked] for &&Site<PARENT, D, HidingUnchecked<T, TRAIT>>
        => MayBeHidden<T> = MayBeHidden(slot()));
    probe!(InHostImpl::method[const PARENT: u64, D, T: ?Sized] for &Site<PARENT, D, HostImpl<T>> => HostMethod<T> = HostMethod(slot()));
    probe!(AnyMethod::method[const PARENT: u64, D, V] for Site<PARENT, D, V> => Allowed<D> = Allowed(slot()));
}
