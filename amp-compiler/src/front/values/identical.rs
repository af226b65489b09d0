//! Whether no code could tell two values of one type apart.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::{Flow, HasValues, Place, Values};
use crate::front::builder::Emitter;
use crate::ir::{Op, Value};

impl Values {
    /// Compares the bits of each scalar in what two references point to. Slices, closures and arrays never count as
    /// identical. Nor do references, except to text: a write through one would tell them apart.
    pub fn are_identical(&mut self, a: Place, b: Place) -> Flow<Value> {
        let (a, b) = (self.referent(a), self.referent(b));
        self.compare_contents(a, b)
    }

    fn compare_contents(&mut self, a: Place, b: Place) -> Flow<Value> {
        let is_reference = self.refs.depth(&a) > 0;
        let (a, b) = (self.peel(a, 0), self.peel(b, 0));
        let same = self.choose(&a, &mut |this, a| {
            this.choose(&b, &mut |this, b| this.compare_parts(a, b, is_reference).map(Place::Value))
        })?;
        self.scalar(same)
    }

    fn compare_parts(&mut self, a: &Place, b: &Place, is_reference: bool) -> Flow<Value> {
        let (a, b) = (self.resolved(a), self.resolved(b));
        if let Place::Text(_) = a {
            return Ok(self.ir.boolean(a == b));
        }
        if is_reference
            || matches!(a, Place::Slice(..) | Place::Closure(..) | Place::Buffer(..))
            || matches!(b, Place::Slice(..))
        {
            return Ok(self.ir.boolean(false));
        }
        let mut all = self.ir.boolean(true);
        let pairs: Vec<_> = match (self.load(&a)?, self.load(&b)?) {
            (Place::Value(a), Place::Value(b)) => {
                let [a, b] = [a, b].map(|value| match self.ir.scalar(value) {
                    Scalar::F32 => self.ir.op(Op::ToBits, &[value], Scalar::U32),
                    Scalar::F64 => self.ir.op(Op::ToBits, &[value], Scalar::U64),
                    _ => value,
                });
                return Ok(self.ir.binary(BinaryOp::Eq, a, b));
            }
            (a, b) if !a.variants().is_empty() => {
                all = self.compare_contents(a.parts()[0].clone(), b.parts()[0].clone())?;
                for variant in 0..a.variants().len() {
                    let differs = self.is_variant(&a, variant).map(|holds| self.ir.not(holds))?;
                    let [ours, theirs] = [&a, &b].map(|value| value.parts()[1 + variant].clone());
                    let same =
                        self.short_circuit(BinaryOp::BitOr, differs, |this| this.compare_contents(ours, theirs))?;
                    all = self.ir.binary(BinaryOp::BitAnd, all, same);
                }
                Vec::new()
            }
            (a @ Place::Array(..), b) => self.elements(&a)?.into_iter().zip(self.elements(&b)?).collect(),
            (a, b) => a.fields().iter().cloned().zip(b.fields().iter().cloned()).collect(),
        };
        for (a, b) in pairs {
            all = self.compare_contents(a, b).map(|same| self.ir.binary(BinaryOp::BitAnd, all, same))?;
        }
        Ok(all)
    }
}
