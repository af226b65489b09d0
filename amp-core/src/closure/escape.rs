//! Whether a reference can escape from an `amp!` closure, by its result or through a parameter.
//!
//! It matters only if the closure captures a shared reference: `|i| &table[i]` must not return a pointer into the
//! call's own copy of `table`. See [`Kept::lend`](super::Kept::lend).

use crate::data::Data;
use crate::twin::{Slot, probe, slot};

/// The closure captures no shared reference.
pub struct NoSharedCapture;
/// It captures one.
pub struct SharedCapture;

/// The outcomes for the result and for each parameter, as nested pairs. `()` is the outcome for plain data.
pub trait Escapes {
    const MAY_CARRY_REFERENCES: bool;
}

/// The outcome for a type that is not known to be plain data.
pub enum MayEscape {}

impl Escapes for () {
    const MAY_CARRY_REFERENCES: bool = false;
}

impl Escapes for MayEscape {
    const MAY_CARRY_REFERENCES: bool = true;
}

impl<A: Escapes, B: Escapes> Escapes for (A, B) {
    const MAY_CARRY_REFERENCES: bool = A::MAY_CARRY_REFERENCES || B::MAY_CARRY_REFERENCES;
}

pub fn escape_of<W, T: ?Sized>(_: &W, _: &T) -> Slot<W, T> {
    slot()
}

pub fn join_escapes<A, B>(_: Slot<A>, _: Slot<B>) -> Slot<(A, B)> {
    slot()
}

/// A type whose outcome is `V`. A parameter's type may be unknown until the closure is called, and then `V` is inferred
/// as late.
#[diagnostic::on_unimplemented(
    message = "AMP0009: this closure needs to know that it takes or returns a `{Self}`",
    note = "write the types of its parameters and its result"
)]
pub trait Passed<V> {}

/// Names the type `!`.
pub trait Returns {
    type Output;
}

impl<R> Returns for fn() -> R {
    type Output = R;
}

#[diagnostic::do_not_recommend]
impl<T: Data> Passed<()> for T {}
#[diagnostic::do_not_recommend]
impl Passed<((), ())> for <fn() -> ! as Returns>::Output {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Passed<MayEscape> for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Passed<MayEscape> for &mut T {}

pub trait IsPassed<V> {
    fn escape(&self) -> Slot<V> {
        slot()
    }
}

pub(crate) mod probes {
    pub use super::IsPassed as _;
    use super::*;

    probe!(NothingToCarry::escape[T: ?Sized] for &&Slot<NoSharedCapture, T> => Slot<()> = slot());
    probe!(MayCarry::escape[W, T: ?Sized] for Slot<W, T> => Slot<MayEscape> = slot());

    impl<T: Passed<V>, V> IsPassed<V> for &Slot<SharedCapture, T> {}
}
