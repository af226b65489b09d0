//! Atomic operations.

use amp_syntax::{AtomicOp, Kind};

use super::place::{Origin, Place};
use super::{Flow, Specialiser};
use crate::ir::{Expr, Pointer, Statement};

impl Specialiser {
    /// Returns the number that was behind the reference.
    pub(super) fn atomic(&mut self, op: AtomicOp, reference: Place, operands: &[Place]) -> Flow {
        let operands = operands.iter().map(|operand| self.scalar(operand.clone())).collect::<Flow<Vec<_>>>()?;
        let target = self.through_deref(reference, false, &|_| false)?;
        self.choose(&target, &mut |this, target| {
            let &Place::Stored(Origin::Element { buffer, position, offset }, ty) = target else {
                return this.error("an `Atomic` must stay in its array or its tile memory; `load` it to get its value");
            };
            let Kind::Scalar(scalar) = ty.0.kind else { return this.unexpected("a number") };
            let memory = &mut this.module[buffer];
            (memory.read, memory.written) = (true, true);
            if !memory.atomics.contains(&op) {
                memory.atomics.push(op);
            }
            let pointer = Pointer::to_scalar(buffer, position, offset);
            let result = this.module.add(Expr::Bound, scalar);
            this.block.push(Statement::Atomic { op, pointer, operands: operands.clone(), result });
            Ok(Place::Value(result))
        })
    }
}
