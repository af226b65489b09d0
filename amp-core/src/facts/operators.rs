//! The facts for `left + right` and the other operators.

use std::any::TypeId;

use amp_syntax::Fact;

use crate::data::Primitive;
use crate::library::{Applies, float_remainder, operator};
use crate::twin::{Anywhere, Slot, probe, slot};

/// The outcome for two scalars, whose operators the compiler has by itself.
pub struct Scalars<L>(Slot<L>);
/// The outcome for any other operands, which need a mirror.
pub struct Operands<L: ?Sized, R: ?Sized>(Slot<L, R>);

impl<L> Scalars<L> {
    pub fn of<Operator>(self, _: Operator) -> Slot<Anywhere> {
        slot()
    }

    pub fn fact<Operator: 'static, Zero>(self, _: Operator, _: Zero) -> Fact {
        let is_assignment = TypeId::of::<Operator>() == TypeId::of::<operator::RemAssign>();
        let is_remainder = is_assignment || TypeId::of::<Operator>() == TypeId::of::<operator::Rem>();
        is_remainder.then(|| float_remainder::<L>(is_assignment)).flatten().map_or(Fact::Plain, Fact::ScalarCallee)
    }
}

impl<L: ?Sized, R: ?Sized> Operands<L, R> {
    pub fn of<Operator>(self, _: Operator) -> Slot<L, (Operator, R)> {
        slot()
    }

    pub fn fact<Operator: Applies<Zero::Then<L>, R>, Zero: Untyped>(self, _: Operator, _: Zero) -> Fact {
        Operator::fact()
    }
}

/// The type of a `0` with no suffix, which rustc infers last of all. A bound on `Zero::Then<L>` is thus checked only
/// once `L` is known, and can't decide the type of a literal operand. The second impl keeps rustc from choosing early.
pub trait Untyped {
    type Then<T: ?Sized>: ?Sized;
}

impl Untyped for i32 {
    type Then<T: ?Sized> = T;
}

impl Untyped for u32 {
    type Then<T: ?Sized> = T;
}

pub(crate) mod probes {
    use super::*;

    probe!(BothScalars::operands[L: Primitive, R: Primitive] for &Slot<L, R> => Scalars<L> = Scalars(slot()));
    probe!(NoScalar::operands[L: ?Sized, R: ?Sized] for Slot<L, R> => Operands<L, R> = Operands(slot()));
}
