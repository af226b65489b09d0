//! Literals, operators and casts.

use amp_syntax::Fact;
use amp_syntax::tree::{BinaryOp, FactId, Line, UnaryOp};

use super::{Evaluator, Node};
use crate::front::builder::Emitter;
use crate::front::builder::arithmetic::{self, Arithmetic};
use crate::front::implicit::{Caller, writable};
use crate::front::lanes;
use crate::front::numbers::{self, Number};
use crate::front::values::{Flow, Place};

impl Evaluator {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Node, fact: FactId, line: Line) -> Flow {
        let operand = self.value(operand)?;
        self.at(line);
        if let Fact::Callee(callee) = *self.fact(fact) {
            return self.call(callee, vec![operand]);
        }
        if let Fact::Lanewise(_) = self.fact(fact) {
            let rules = self.arithmetic();
            return lanes::load(self, operand).and_then(|operand| lanes::unary(self.ir(), rules, op, &operand));
        }
        numbers::load(self, operand).and_then(|it| numbers::unary(self, self.arithmetic(), op, it)).map(Place::from)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Node, b: Node, fact: FactId, line: Line) -> Flow {
        if let Fact::Lanewise(function) = *self.fact(fact) {
            let mut load = |operand| self.place(operand, false).and_then(|place| lanes::load(self, place));
            let (a, b) = (load(a)?, load(b)?);
            self.at(line);
            return lanes::binary(self, self.arithmetic(), (op, function), [&a, &b]);
        }
        let (Fact::Callee(callee) | Fact::ScalarCallee(callee)) = *self.fact(fact) else {
            return self.on_numbers(op, a, b, line).map(Place::from);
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

    fn on_numbers(&mut self, op: BinaryOp, left: Node, right: Node, line: Line) -> Flow<Number> {
        let left = self.number(left)?;
        let right = self.number(right)?;
        self.at(line);
        numbers::binary(self, self.arithmetic(), op, left, right)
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
        if let Fact::Lanewise(function) = *self.fact(fact) {
            let (old, value) = (lanes::load(self, target.clone())?, lanes::load(self, value)?);
            let new = lanes::binary(self, self.arithmetic(), (op, function), [&old, &value])?;
            return self.values.store(&target, new).map(|()| Place::UNIT);
        }
        let old = numbers::load(self, target.clone())?;
        let new = numbers::load(self, value).and_then(|it| numbers::binary(self, self.arithmetic(), op, old, it))?;
        self.values.store(&target, new.into()).map(|()| Place::UNIT)
    }

    pub(super) fn number(&mut self, expr: Node) -> Flow<Number> {
        self.place(expr, false).and_then(|place| numbers::load(self, place))
    }

    pub(super) fn cast_operand(&mut self, operand: Node) -> Flow<Number> {
        match self.place(operand, false)? {
            place if place.variants().is_empty() => numbers::load(self, place),
            place => self.values.discriminant(place).map(Number::Scalar),
        }
    }

    pub(super) fn cast(&mut self, number: Number, to: FactId, line: Line) -> Flow<Number> {
        self.at(line);
        match *self.fact(to) {
            Fact::Scalar(to) => {
                numbers::before_cast(self, number, to).map(|it| Number::Scalar(arithmetic::cast(self.ir(), it, to)))
            }
            Fact::Wide(to) => numbers::widen(self, number, to),
            _ => self.ir().unexpected("a number type"),
        }
    }

    pub(super) fn literal(&mut self, text: &str, ty: FactId) -> Flow<Number> {
        match *self.fact(ty) {
            Fact::Scalar(scalar) => arithmetic::parse(self.ir(), text, scalar)
                .map(|bits| Number::Scalar(self.ir().integer(bits.into(), scalar))),
            Fact::Wide(wide) => numbers::parse_wide(self.ir(), wide, text),
            _ => self.ir().unexpected("a number type"),
        }
    }

    fn arithmetic(&self) -> Arithmetic {
        // The library's own algorithms need their rounding.
        let is_loose = self.values.ir.module.fast_math && !self.frame.function.definition.transparent;
        Arithmetic { checks_overflow: self.frame.checks_overflow, is_loose }
    }
}
