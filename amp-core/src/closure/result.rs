//! Gives the copies of an `amp!` closure one result type, and checks at the first launch that they have it.
//!
//! Only the native copy meets the caller. In `let x: f32 = eval(amp!(|| 1.0))?`, that makes its literal an `f32`, and
//! the twin's would fall back to `f64` if nothing tied the two.

use std::any::type_name;

use amp_syntax::{Fact, Function, Scalar, are_counterparts};

use crate::data::Data;
use crate::twin::{Callable, Slot, probe, slot};

/// The result of a closure whose parameters are the tuple `A`. This ties its parameters to those.
pub fn result_of<A, F: Callable<A>>(_: Slot<A>, _: &F) -> Slot<F::Output> {
    slot()
}

/// How far the twin's result is known to be the native one.
pub enum Agreement {
    /// Any type that the caller gives to one, it gives to the other.
    Tied,
    /// They are these two different types.
    Broken(&'static str, &'static str),
    /// They hold closures, which differ between the copies, and no bound reaches inside.
    Unknown,
}

impl Agreement {
    /// The closure, or a refusal if it may compute in other types than the native copy does.
    pub fn vet(self, closure: Function, has_untyped_literals: bool) -> Function {
        let Function::Written { definition, facts, .. } = &closure else { return closure };
        let is_default = |scalar: Scalar| matches!(scalar, Scalar::I32 | Scalar::F64);
        let may_have_fallen_back = |fact: &Fact| match fact {
            Fact::Scalar(scalar) => is_default(*scalar),
            Fact::Constant(constant) => constant.scalars.iter().any(|(_, scalar, _)| is_default(*scalar)),
            Fact::Composite(_) => true,
            _ => false,
        };
        let reason = match self {
            Self::Broken(native, twin) => format!(
                "this closure returns a `{native}` on the host, but would return a `{twin}` on a device; write its result's type"
            ),
            Self::Unknown if has_untyped_literals && facts.iter().any(may_have_fallen_back) => {
                "this closure's result holds a closure or an `impl Trait`, so its caller can't give a type to its \
                 literals; give each a suffix, as in `1i32` or `1.0f32`"
                    .into()
            }
            Self::Tied | Self::Unknown => return closure,
        };
        Function::Refused(definition.location, reason)
    }
}

pub(crate) mod probes {
    use super::*;

    // Choosing a level makes the types that it names equal.
    probe!(OneType::agreement[R] for &&&&Slot<R, R> => Agreement = Agreement::Tied);
    probe!(OneSignature<A>::agreement[A, N: Callable<A>, T: Callable<A, Output = N::Output>] for &&&Slot<N, T> => Agreement = Agreement::Tied);
    probe!(OneItem::agreement[N: Iterator, T: Iterator<Item = N::Item>] for &&Slot<N, T> => Agreement = Agreement::Tied);
    probe!(TwoDataTypes::agreement[N: Data, T: Data] for &Slot<N, T> => Agreement = match are_counterparts::<N, T>() {
        true => Agreement::Tied,
        false => Agreement::Broken(type_name::<N>(), type_name::<T>()),
    });
    probe!(TwoOtherTypes::agreement[N, T] for Slot<N, T> => Agreement = Agreement::Unknown);
}
