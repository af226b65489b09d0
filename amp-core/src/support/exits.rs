//! Whether a reference can leave an `amp!` closure, by its result or through a parameter.
//!
//! It matters only if the closure captures a shared reference. See [`Kept::lend`](super::Kept::lend).

use super::{Data, Slot, slot};

/// The closure captures no shared reference.
pub struct Unwatched;
/// It captures one.
pub struct Watching;

/// A verdict on each way out of a closure, as a chain of pairs.
pub trait Exits {
    const MAY_CARRY_REFERENCES: bool;
}

/// The verdict on a type that is not known to be plain data.
pub enum Carrier {}

impl Exits for () {
    const MAY_CARRY_REFERENCES: bool = false;
}

impl Exits for Carrier {
    const MAY_CARRY_REFERENCES: bool = true;
}

impl<A: Exits, B: Exits> Exits for (A, B) {
    const MAY_CARRY_REFERENCES: bool = A::MAY_CARRY_REFERENCES || B::MAY_CARRY_REFERENCES;
}

pub fn exit<W, T: ?Sized>(_: &W, _: &T) -> Slot<W, T> {
    slot()
}

pub fn exits<A, B>(_: Slot<A>, _: Slot<B>) -> Slot<(A, B)> {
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
impl<T: ?Sized> Passed<Carrier> for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Passed<Carrier> for &mut T {}

pub trait IsPassed<V> {
    fn carries(&self) -> Slot<V> {
        slot()
    }
}

pub(super) mod rungs {
    pub use super::IsPassed as _;
    use super::*;
    use crate::__private::rung;

    rung!(NothingToCarry::carries[T: ?Sized] for &&Slot<Unwatched, T> => Slot<()> = slot());
    rung!(MayCarry::carries[W, T: ?Sized] for Slot<W, T> => Slot<Carrier> = slot());

    impl<T: Passed<V>, V> IsPassed<V> for &Slot<Watching, T> {}
}
