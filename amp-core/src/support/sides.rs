//! A `cpu, amp` body runs on the host too, so it can't call a method that is only amp.

use super::{Fine, Slot, slot};

/// The side of a function that the host may call.
pub enum Anywhere {}
/// The side of a function that only kernels may call.
pub struct AmpOnly;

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

pub(super) mod rungs {
    use super::*;
    use crate::__private::rung;

    rung!(Reaches::host_call[] for &&Slot<Anywhere> => Fine = Fine);
    rung!(AmpMethod::host_call[] for &Slot<AmpOnly> => AmpOnlyCall<AmpOnly> = AmpOnlyCall(slot()));
    rung!(AmpOperator::host_call[L: AmpOnlyOperator<O, R>, O, R] for &Slot<L, (O, R)> => AmpOnlyCall<AmpOnly> = AmpOnlyCall(slot()));
    rung!(OtherCallee::host_call[A: ?Sized, B: ?Sized] for Slot<A, B> => Fine = Fine);
}
