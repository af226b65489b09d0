//! Literals, operators and casts.

use amp_syntax::tree::{BinaryOp, Expr, FactId, Line, UnaryOp};
use amp_syntax::{Fact, Scalar};

use super::{Evaluator, Node};
use crate::front::builder::Emitter;
use crate::front::builder::arithmetic::{self, Arithmetic};
use crate::front::implicit::{Caller, deref, writable};
use crate::front::values::{Flow, Place};
use crate::ir::{Op, Value};

impl Evaluator {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Node, fact: FactId, line: Line) -> Flow {
        let operand = self.value(operand)?;
        self.at(line);
        if let Fact::Callee(callee) = *self.fact(fact) {
            return self.call(callee, vec![operand]);
        }
        deref::scalar(self, operand).map(|operand| Place::Value(self.arithmetic().unary(self.ir(), op, operand)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Node, b: Node, fact: FactId, line: Line) -> Flow {
        let (Fact::Callee(callee) | Fact::ScalarCallee(callee)) = *self.fact(fact) else {
            return self.on_scalars(op, a, b, line).map(Place::Value);
        };
        // A comparison borrows its operands.
        let mut borrow = |operand| self.place(operand, false).and_then(|place| self.values.borrow(&place));
        let operands = if op.compares() { vec![borrow(a)?, borrow(b)?] } else { self.operands(Vec::new(), [a, b])? };
        self.at(line);
        match self.call(callee, operands)? {
            // `!=` is the negation of `eq`.
            equal if op == BinaryOp::Ne => self.values.scalar(equal).map(|equal| Place::Value(self.ir().not(equal))),
            result => Ok(result),
        }
    }

    /// In `x as usize % n` and `x & !mask`, a part may not fit a device's `usize` though the whole does.
    fn on_scalars(&mut self, op: BinaryOp, left: Node, right: Node, line: Line) -> Flow<Value> {
        let left = match *left {
            Expr::Cast(source, to, cast_line) if self.scalar_type(to)? == Scalar::Usize && !self.ir().is_for_host() => {
                let source = self.cast_operand(source)?;
                if arithmetic::absorbs_wide_cast(op, self.ir().scalar(source))
                    && !matches!(right, Expr::Unary(UnaryOp::Not, ..))
                {
                    let right = self.scalar(right)?;
                    self.at(line);
                    return Ok(arithmetic::on_wide_cast(self.ir(), op, source, right));
                }
                self.cast(source, to, cast_line)?
            }
            _ => self.scalar(left)?,
        };
        if let (BinaryOp::BitAnd, Expr::Unary(UnaryOp::Not, mask, fact, _)) = (op, right)
            && self.ir().scalar(left) == Scalar::Usize
            && matches!(self.fact(*fact), Fact::Plain)
        {
            return self.scalar(mask).map(|mask| self.ir().op(Op::AndNot, &[left, mask], Scalar::Usize));
        }
        let right = self.scalar(right)?;
        self.at(line);
        Ok(self.arithmetic().binary(self.ir(), op, left, right))
    }

    /// `a += b` and its like. On scalars, Rust evaluates the right side first.
    pub(super) fn update(&mut self, op: BinaryOp, a: Node, b: Node, fact: FactId, line: Line) -> Flow {
        let early =
            matches!(self.fact(fact), Fact::Plain | Fact::ScalarCallee(_)).then(|| self.value(b)).transpose()?;
        let target = self.place(a, true)?;
        let value = early.map_or_else(|| self.value(b), Ok)?;
        let target = writable(self, target)?;
        self.at(line);
        if let Fact::Callee(callee) | Fact::ScalarCallee(callee) = *self.fact(fact) {
            return self.call(callee, vec![target.reference(), value]);
        }
        let old = deref::scalar(self, target.clone())?;
        let new = deref::scalar(self, value).map(|value| self.arithmetic().binary(self.ir(), op, old, value))?;
        self.values.store(&target, Place::Value(new)).map(|()| Place::UNIT)
    }

    pub(super) fn cast_operand(&mut self, operand: Node) -> Flow<Value> {
        let place = self.place(operand, false)?;
        if place.form().is_some() { self.values.discriminant(place) } else { deref::scalar(self, place) }
    }

    pub(super) fn cast(&mut self, value: Value, to: FactId, line: Line) -> Flow<Value> {
        self.at(line);
        self.scalar_type(to).map(|to| arithmetic::cast(self.ir(), value, to))
    }

    pub(super) fn number(&mut self, text: &str, ty: FactId) -> Flow<Value> {
        let scalar = self.scalar_type(ty)?;
        arithmetic::parse(self.ir(), text, scalar).map(|bits| arithmetic::literal(self.ir(), bits, scalar))
    }

    fn scalar_type(&self, id: FactId) -> Flow<Scalar> {
        if let Fact::Scalar(scalar) = *self.fact(id) { Ok(scalar) } else { self.values.ir.unexpected("a number type") }
    }

    fn arithmetic(&self) -> Arithmetic {
        // The library's own algorithms need their rounding.
        let is_loose = self.values.ir.module.fast_math && !self.frame.function.definition.transparent;
        Arithmetic { checks_overflow: self.frame.checks_overflow, is_loose }
    }
}
