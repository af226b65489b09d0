//! Expressions, evaluated in Rust's order.

use amp_syntax::tree::{BinaryOp, Expr, FactId, Line, UnaryOp};
use amp_syntax::{Fact, Scalar};

use super::place::{Place, field_position};
use super::{Flow, Specialiser};
use crate::ir::{self, Op, Value};

/// The fields of the record that stands for a range, and of the one for an inclusive range.
pub(super) const RANGE_FIELDS: [[&str; 2]; 2] = [["start", "end"], ["start", "last"]];

impl Specialiser {
    pub(super) fn value(&mut self, expr: &'static Expr) -> Flow {
        match *expr {
            Expr::Constant(_)
            | Expr::Local(_)
            | Expr::ConstantOrCapture(..)
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Deref(..) => self.place(expr).and_then(|place| self.load(&place)),
            Expr::Bool(value) => Ok(Place::Value(self.integer(value.into(), Scalar::Bool))),
            Expr::Number(text, fact) => self.number(text, fact).map(Place::Value),
            Expr::Tuple(parts) => self.values(parts).map(|parts| Place::Record(Vec::new(), parts)),
            Expr::Array(elements) => self.values(elements).and_then(|elements| self.compose(elements)),
            Expr::Repeat(element, fact) => self.repeated(element, fact),
            Expr::Struct(fact, fields, rest) => self.structure(fact, fields, rest),
            Expr::Range(start, end, inclusive) => self.range(start, end, inclusive),
            Expr::Borrow(place) => self.place(place).and_then(|place| self.borrow(&place)),
            Expr::BorrowMut(place) => self.place(place).and_then(|place| self.writable(place)).map(Place::reference),
            Expr::Unary(op, operand, fact, line) => self.unary_operator(op, operand, fact, line),
            Expr::Binary(op, left, right, fact, line) => self.binary_operator(op, left, right, fact, line),
            Expr::And(left, right) => self.short_circuit(BinaryOp::BitAnd, left, right),
            Expr::Or(left, right) => self.short_circuit(BinaryOp::BitOr, left, right),
            Expr::Cast(value, fact, line) => self.cast_expression(value, fact, line),
            Expr::Assign(target, value, line) => self.value(value).and_then(|value| self.assign(target, value, line)),
            Expr::Update(op, target, value, fact, line) => self.update(op, target, value, fact, line),
            Expr::Discard => Ok(Place::UNIT),
            Expr::Call(fact, closure, arguments, line) => self.call_by_name(fact, closure, arguments, line),
            Expr::MethodCall(fact, receiver, arguments, line) => self.method_call(fact, receiver, arguments, line),
            Expr::CallValue(closure, arguments, line) => {
                self.place(closure).and_then(|closure| self.call_closure(closure, arguments, line))
            }
            Expr::Closure(closure) => self.make_closure(closure),
            Expr::Let(ref pattern, value) => self.declare(pattern, value),
            Expr::Block(statements, value) => self.statements(statements, value),
            Expr::Labelled(label, body) => self.breakable(Some(label), body),
            Expr::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Expr::Loop(label, body) => self.repeat_body(label, None, body),
            Expr::For(label, ref pattern, range, body) => self.for_loop(label, pattern, range, body),
            Expr::Break(label, value) => self.leave(Some(label), value),
            Expr::Return(value) => self.leave(None, value),
            Expr::Continue(label) => self.next_trip(label),
            Expr::Assert(condition, message, line) => self.assert(condition, message, line),
        }
    }

    /// The place that an expression names, or a temporary that holds its value.
    pub(super) fn place(&mut self, expr: &'static Expr) -> Flow {
        match *expr {
            Expr::ConstantOrCapture(fact, _) if matches!(self.fact(fact), Fact::Constant(_)) => self.constant(fact),
            Expr::Constant(fact) => self.constant(fact),
            Expr::Local(local) | Expr::ConstantOrCapture(_, local) => match self.frame.locals.get(&local) {
                Some(place) => Ok(place.clone()),
                None => self.unexpected(&format!("a value in `{}`", self.local_name(local))),
            },
            Expr::Field(base, name) => self.place(base).and_then(|base| self.field(base, name)),
            Expr::Index(base, index, line) => {
                let base = self.place(base)?;
                let base = self.peel(base, 0);
                let index = self.value(index)?;
                self.at(line);
                self.index(base, index)
            }
            Expr::Deref(reference, fact) => self.place(reference).and_then(|place| self.peel_to_fact(place, fact)),
            _ => self.value(expr),
        }
    }

    pub(super) fn peel_to_fact(&mut self, place: Place, fact: FactId) -> Flow {
        let Fact::Depth(depth) = *self.fact(fact) else { return self.unexpected("a depth") };
        Ok(self.peel(place, depth))
    }

    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Flow<Vec<Place>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn scalar_value(&mut self, expr: &'static Expr) -> Flow<Value> {
        self.place(expr).and_then(|place| self.scalar(place))
    }

    fn scalar_fact(&self, fact: FactId) -> Flow<Scalar> {
        match self.fact(fact) {
            Fact::Scalar(scalar) => Ok(*scalar),
            _ => self.unexpected("a number type"),
        }
    }

    fn number(&mut self, text: &str, fact: FactId) -> Flow<Value> {
        let scalar = self.scalar_fact(fact)?;
        let bits = match scalar {
            Scalar::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            _ => text.parse().ok().map(|value| crate::fold::wrap(value, scalar)),
        };
        bits.map_or_else(|| self.unexpected("a number"), Ok).map(|bits| self.literal(bits, scalar))
    }

    fn repeated(&mut self, element: &'static Expr, fact: FactId) -> Flow {
        let element = self.value(element)?;
        let Fact::Length(len) = *self.fact(fact) else { return self.unexpected("a length") };
        self.repeat(&element, len)
    }

    fn structure(&mut self, fact: FactId, written: &'static [(&str, Expr)], rest: Option<&'static Expr>) -> Flow {
        let Fact::Fields(names) = *self.fact(fact) else { return self.unexpected("a struct") };
        let mut fields = vec![None; names.len()];
        for (name, value) in written {
            let Some(position) = field_position(names, name) else { return self.unexpected("a field") };
            fields[position] = Some(self.value(value)?);
        }
        let rest = rest.map_or(Ok(Place::UNIT), |rest| self.place(rest))?;
        let fields = fields.into_iter().zip(names).map(|(field, name)| match field {
            Some(value) => Ok(value),
            None => self.field(rest.clone(), name).and_then(|field| self.load(&field)),
        });
        Ok(Place::Record(names.to_vec(), fields.collect::<Flow<_>>()?))
    }

    fn range(&mut self, start: &'static Expr, end: &'static Expr, inclusive: bool) -> Flow {
        Ok(Place::Record(RANGE_FIELDS[usize::from(inclusive)].to_vec(), vec![self.value(start)?, self.value(end)?]))
    }

    fn unary_operator(&mut self, op: UnaryOp, operand: &'static Expr, fact: FactId, line: Line) -> Flow {
        let operand = self.value(operand)?;
        self.at(line);
        if let Fact::Callee(callee) = *self.fact(fact) {
            return self.call(callee, vec![operand]);
        }
        let operand = self.scalar(operand)?;
        Ok(Place::Value(self.unary(op, operand)))
    }

    fn binary_operator(
        &mut self,
        op: BinaryOp,
        left: &'static Expr,
        right: &'static Expr,
        fact: FactId,
        line: Line,
    ) -> Flow {
        if let Fact::Callee(callee) | Fact::ScalarCallee(callee) = *self.fact(fact) {
            let operands = vec![self.operand(op, left)?, self.operand(op, right)?];
            self.at(line);
            let result = self.call(callee, operands)?;
            // `!=` is the negation of `eq`.
            return if op == BinaryOp::Ne {
                self.scalar(result).map(|equal| Place::Value(self.not(equal)))
            } else {
                Ok(result)
            };
        }
        let left = self.scalar_value(left)?;
        self.apply(op, left, right, line).map(Place::Value)
    }

    /// An argument of an operator's method. Comparisons borrow theirs, and see through references.
    fn operand(&mut self, op: BinaryOp, operand: &'static Expr) -> Flow {
        if !op.compares() {
            return self.value(operand);
        }
        self.place(operand).and_then(|place| self.borrow(&place))
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: &'static Expr, line: Line) -> Flow<Value> {
        let scalar = self.scalar_of(left);
        if let (BinaryOp::BitAnd, Scalar::Usize, Expr::Unary(UnaryOp::Not, mask, fact, _)) = (op, scalar, right)
            && matches!(self.fact(*fact), Fact::Plain)
        {
            let mask = self.scalar_value(mask)?;
            return Ok(self.op(Op::AndNot, &[left, mask], scalar));
        }
        let right = self.scalar_value(right)?;
        self.at(line);
        Ok(self.binary(op, left, right))
    }

    fn update(&mut self, op: BinaryOp, target: &'static Expr, value: &'static Expr, fact: FactId, line: Line) -> Flow {
        let (target, value) = if matches!(self.fact(fact), Fact::Plain | Fact::ScalarCallee(_)) {
            let value = self.value(value)?;
            (self.place(target)?, value)
        } else {
            (self.place(target)?, self.value(value)?)
        };
        let target = self.writable(target)?;
        self.at(line);
        if let Fact::Callee(callee) | Fact::ScalarCallee(callee) = *self.fact(fact) {
            return self.call(callee, vec![target.reference(), value]);
        }
        let (old, value) = (self.scalar(target.clone())?, self.scalar(value)?);
        let new = self.binary(op, old, value);
        self.store(&target, Place::Value(new))?;
        Ok(Place::UNIT)
    }

    fn cast_expression(&mut self, value: &'static Expr, fact: FactId, line: Line) -> Flow {
        let value = self.scalar_value(value)?;
        self.at(line);
        Ok(Place::Value(self.cast(value, self.scalar_fact(fact)?)))
    }

    fn assign(&mut self, target: &'static Expr, value: Place, line: Line) -> Flow {
        match *target {
            Expr::Discard => {}
            Expr::Tuple(targets) | Expr::Array(targets) => {
                for (k, target) in targets.iter().enumerate() {
                    let part = self.nth(value.clone(), k)?;
                    self.assign(target, part, line)?;
                }
            }
            // The first assignment after `let name;` gives the variable its shape.
            Expr::Local(local) if !self.frame.locals.contains_key(&local) => {
                let place = self.in_variables(value, self.local_name(local))?;
                self.frame.locals.insert(local, place);
            }
            _ => {
                let place = self.place(target)?;
                self.at(line);
                self.store(&place, value)?;
            }
        }
        Ok(Place::UNIT)
    }

    fn statements(&mut self, statements: &'static [(Line, Expr)], value: Option<(Line, &'static Expr)>) -> Flow {
        for (line, statement) in statements {
            self.start_line(*line);
            self.value(statement)?;
            self.check_size()?;
        }
        let Some((line, value)) = value else { return Ok(Place::UNIT) };
        self.start_line(line);
        self.value(value)
    }

    fn start_line(&mut self, line: Line) {
        self.at(line);
        self.block.push(ir::Statement::Line(self.location));
    }

    fn assert(&mut self, condition: &'static Expr, message: &str, line: Line) -> Flow {
        let condition = self.scalar_value(condition)?;
        self.at(line);
        self.require(condition, message, &[]);
        Ok(Place::UNIT)
    }
}
