//! The facts for `left + right` and the other operators.

use std::any::TypeId;

use amp_syntax::Fact;

use super::{FromHost, RunsOnHost};
use crate::data::Primitive;
use crate::library::{Applies, float_remainder, operator};
use crate::twin::{AmpOnly, Slot, any};

/// The impl of this operator for `Self` and `Rhs` is only amp.
pub trait AmpOnlyOperator<Operator, Rhs> {}

/// The type of a `0` with no suffix, which rustc infers last of all. A bound on `Zero::Then<L>` is thus checked only
/// once `L` is known, and can't decide the type of a literal operand. It is not checked at all if the body has
/// another error, which may be rustc's own for the same mistake. The second impl keeps rustc from choosing early.
pub trait Untyped {
    type Then<T: ?Sized>: ?Sized;
}

impl Untyped for i32 {
    type Then<T: ?Sized> = T;
}

impl Untyped for u32 {
    type Then<T: ?Sized> = T;
}

// The levels of the probe `operator`, on the operands' slot, the operator and the caller. Operators are most of a body,
// so each level checks its bounds itself, and has no outcome.

/// The compiler has the operators of two scalars by itself.
pub trait OfScalars {
    fn operator<Zero>(&self, _: Zero) -> Fact;
}

impl<L: Primitive, R: Primitive, O: 'static, Caller> OfScalars for &&(Slot<L, R>, O, Caller) {
    fn operator<Zero>(&self, _: Zero) -> Fact {
        let is_assignment = TypeId::of::<O>() == TypeId::of::<operator::RemAssign>();
        let is_remainder = is_assignment || TypeId::of::<O>() == TypeId::of::<operator::Rem>();
        is_remainder.then(|| float_remainder::<L>(is_assignment)).flatten().map_or(Fact::Plain, Fact::ScalarCallee)
    }
}

/// An operand whose type an earlier error has left unknown reaches this level too, so its bound waits.
pub trait OfKernels<Side> {
    fn operator<Zero: Untyped>(&self, _: Zero) -> Fact
    where
        Zero::Then<Side>: RunsOnHost,
    {
        any()
    }
}

impl<L: AmpOnlyOperator<O, R>, R, O> OfKernels<AmpOnly> for &(Slot<L, R>, O, FromHost) {}

pub trait OfMirror<L: ?Sized, R: ?Sized, O> {
    fn operator<Zero: Untyped>(&self, _: Zero) -> Fact
    where
        O: Applies<Zero::Then<L>, R>,
    {
        O::fact()
    }
}

impl<L: ?Sized, R: ?Sized, O, Caller> OfMirror<L, R, O> for (Slot<L, R>, O, Caller) {}

pub(crate) mod probes {
    pub use super::{OfKernels as _, OfMirror as _, OfScalars as _};
}
