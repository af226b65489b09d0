//! Whether a call is allowed where it is made.
//!
//! A `cpu, amp` body runs on the host too, so it can't call what is only amp. And where an impl was too generic to check
//! for a method that hides its own (`twin/hiding.rs`), a call on a struct must name the trait.

use amp_syntax::Fact;

use super::AmpImpl;
use crate::twin::{
    AmpOnly, Anywhere, Hides, HidingChecked, HidingUnchecked, HostImpl, Mark, Marked, Reflect, Slot, any,
};

/// The call is in a `cpu, amp` body.
pub struct FromHost;
/// The call is in a body that only kernels run.
pub struct FromKernel;
/// A fingerprint of the name before the function's, as `Shape` is in `Shape::area(..)`.
pub struct Parent<const NAME: u64>;

#[diagnostic::on_unimplemented(
    message = "AMP0003: this is restrict(amp), so code that can run on the host can't call it",
    label = "called from a `cpu, amp` body",
    note = "mark its impl, and its trait if it has one, `#[restrict(cpu, amp)]`; or mark this body `#[restrict(amp)]`"
)]
pub trait RunsOnHost {}

#[diagnostic::on_unimplemented(
    message = "AMP0010: an unmarked method of `{Self}` could hide this one, and its impl is too generic to check",
    note = "name the trait: write `Trait::method(&value, ..)` for `value.method(..)`",
    note = "or put the type, the trait and the impl in one marked module, where they are checked together"
)]
pub trait NamesItsTrait {}

// The levels of the probe `callee`, on a call's slot, its parent and its caller. Those that allow the call:

pub trait Allowed<D> {
    fn callee(&self) -> Fact
    where
        D: Reflect,
    {
        D::fact()
    }
}

impl<D, P, C> Allowed<D> for &&&&&&(Slot<D, (HidingChecked, Anywhere)>, P, C) {}
impl<const TRAIT: u64, const METHODS: u64, D, T: ?Sized, S, C> Allowed<D>
    for &&&&(Slot<D, (HidingUnchecked<T, TRAIT, METHODS>, S)>, Parent<TRAIT>, C)
{
}
impl<const TRAIT: u64, const METHODS: u64, D, T: Hides<METHODS, Answer = Mark<false>>, S, P, C> Allowed<D>
    for &&&(Slot<D, (HidingUnchecked<T, TRAIT, METHODS>, S)>, P, C)
{
}
impl<D, Rest, P, C> Allowed<D> for (Slot<D, Rest>, P, C) {}

// And those whose bound reports it:

pub trait OnlyAmp<S: ?Sized> {
    fn callee(&self) -> Fact
    where
        S: RunsOnHost,
    {
        any()
    }
}

impl<D, V, P> OnlyAmp<AmpOnly> for &&&&&(Slot<D, (V, AmpOnly)>, P, FromHost) {}

pub trait OnStruct<T: ?Sized> {
    fn callee(&self) -> Fact
    where
        T: NamesItsTrait,
    {
        any()
    }
}

impl<const TRAIT: u64, const METHODS: u64, D, T: Marked, S, P, C> OnStruct<T>
    for &&(Slot<D, (HidingUnchecked<T, TRAIT, METHODS>, S)>, P, C)
{
}

pub trait InHostImpl<T: ?Sized> {
    fn callee(&self) -> Fact
    where
        T: AmpImpl,
    {
        any()
    }
}

impl<D, T: ?Sized, S, P, C> InHostImpl<T> for &(Slot<D, (HostImpl<T>, S)>, P, C) {}

pub(crate) mod probes {
    pub use super::{Allowed as _, InHostImpl as _, OnStruct as _, OnlyAmp as _};
}
