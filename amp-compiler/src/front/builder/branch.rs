//! Nested blocks and branches.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::{Builder, Flow, Stop};
use crate::ir::{Block, Expr, Op, Statement, Value};

/// A [`Builder`], or something that owns one. These methods take closures, which may need the whole owner.
pub trait Emitter: Sized {
    fn ir(&mut self) -> &mut Builder;

    /// Runs `fill` with its statements going to a block of their own. There is no value if it diverges.
    fn nested<T>(&mut self, fill: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        let outer = std::mem::take(&mut self.ir().block);
        self.ir().depth += 1;
        let outcome = fill(self);
        self.ir().depth -= 1;
        let inner = std::mem::replace(&mut self.ir().block, outer);
        match outcome {
            Ok(value) => Ok((inner, Some(value))),
            Err(Stop::Diverged) => Ok((inner, None)),
            Err(error) => Err(error),
        }
    }

    /// Runs `act` if the condition holds.
    fn only_if(&mut self, condition: Value, act: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match self.ir().constant(condition) {
            Some(0) => Ok(()),
            Some(_) => act(self),
            None => self.nested(act).map(|(block, _)| self.ir().push_if(condition, block, Block::new())),
        }
    }

    /// `&&` or `||`, given as `&` or `|`. The result stays one operation, so that proofs can read it.
    fn short_circuit(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let undecided = if op == BinaryOp::BitAnd { left } else { self.ir().not(left) };
        match self.ir().constant(undecided) {
            Some(0) => return Ok(left),
            Some(_) => return right(self),
            None => {}
        }
        let (mut block, right) = self.nested(right)?;
        let ir = self.ir();
        let right = match right {
            // Its effects remain, but its value is known.
            Some(right) if ir.constant(right).is_some() => {
                ir.push(Statement::If(undecided, block, Block::new()));
                right
            }
            Some(right) if block.iter().all(|statement| ir.can_speculate(statement)) => {
                let checks = block.extract_if(.., |statement| matches!(statement, Statement::Check { .. })).collect();
                ir.block.extend(block);
                ir.push(Statement::If(undecided, checks, Block::new()));
                right
            }
            _ => {
                let result = ir.variable(Scalar::Bool.into(), "condition");
                ir.store(result, &[], left);
                block.extend(right.map(|right| Statement::Store(result.into(), right)));
                ir.push(Statement::If(undecided, block, Block::new()));
                ir.load(result, &[])
            }
        };
        Ok(ir.binary(op, left, right))
    }
}

impl Emitter for Builder {
    fn ir(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    /// An `if` that only panics, with a fixed message, becomes a check.
    pub fn push_if(&mut self, condition: Value, then: Block, otherwise: Block) {
        let mut effects = then.iter().filter(|statement| !matches!(statement, Statement::Line(_)));
        match (effects.next(), effects.next()) {
            (Some(&Statement::Check { check, condition: never, ref operands }), Some(Statement::Unreachable))
                if operands.is_empty() && otherwise.is_empty() && self.constant(never) == Some(0) =>
            {
                let condition = self.not(condition);
                self.push(Statement::Check { check, condition, operands: Vec::new() });
            }
            _ => self.push(Statement::If(condition, then, otherwise)),
        }
    }

    /// Whether a statement's work is harmless even where its guard, or a check before it, fails.
    fn can_speculate(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Let(value) => match &self.module[*value].expr {
                Expr::Op(Op::Binary(BinaryOp::Div | BinaryOp::Rem), _) => self.scalar(*value).is_float(),
                Expr::Load(pointer) => pointer.indices.is_empty(),
                expr => !matches!(expr, Expr::Op(Op::Element(_), _)),
            },
            _ => matches!(statement, Statement::Line(_) | Statement::Check { .. }),
        }
    }
}
