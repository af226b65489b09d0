//! Whether a reference can leave an `amp!` closure, by its result or through a parameter.
//!
//! It matters only if the closure captures a shared reference. See [`Kept::lend`](super::Kept::lend).

use super::{Data, Slot, slot};

/// The closure captures no shared reference.
pub struct NoSharedCapture;
/// It captures one.
pub struct SharedCapture;

/// A verdict on each way out of a closure, as a chain of pairs.
pub trait Escapes {
    const MAY_CARRY_REFERENCES: bool;
}

/// The verdict on a type that is not known to be plain data.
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

/// A type with the verdict `V`. A parameter's type may be unknown until the closure is called, and then `V` waits too.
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

pub(super) mod rungs {
    pub use super::IsPassed as _;
    use super::*;
    use crate::__private::rung;

    rung!(NothingToCarry::escape[T: ?Sized] for &&Slot<NoSharedCapture, T> => Slot<()> = slot());
    rung!(MayCarry::escape[W, T: ?Sized] for Slot<W, T> => Slot<MayEscape> = slot());

    impl<T: Passed<V>, V> IsPassed<V> for &Slot<SharedCapture, T> {}
}
