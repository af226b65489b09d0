//! Expressions, evaluated in Rust's order.

use amp_syntax::tree::{BinaryOp, Expr, FactId, Line, UnaryOp};
use amp_syntax::{Fact, Scalar};

use super::place::{Form, Place};
use super::scope::Holds;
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
            | Expr::Deref(..) => self.place(expr).and_then(|place| self.take(&place)),
            Expr::Bool(value) => Ok(Place::Value(self.integer(value.into(), Scalar::Bool))),
            Expr::Number(text, fact) => self.number(text, fact).map(Place::Value),
            Expr::Tuple(parts) => self.values(parts).map(|parts| Place::Record(Form::TUPLE, parts)),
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
            Expr::Assign(target, value, line) => self.assignment(target, value, line),
            Expr::Update(op, target, value, fact, line) => self.update(op, target, value, fact, line),
            Expr::Discard => Ok(Place::UNIT),
            Expr::Call(fact, closure, arguments, line) => self.call_by_name(fact, closure, arguments, line),
            Expr::MethodCall(fact, receiver, arguments, line) => self.method_call(fact, receiver, arguments, line),
            Expr::CallValue(closure, arguments, fact, line) => {
                let consumes = fact.is_some_and(|fact| self.answer(fact));
                self.place(closure).and_then(|closure| self.call_closure(closure, consumes, arguments, line))
            }
            Expr::Drop(value) => self.value(value).and_then(|value| self.drop_value(value)).map(|()| Place::UNIT),
            Expr::Forget(value) => self.value(value).map(|_| Place::UNIT),
            Expr::HostClosure(fact) => self.host_closure(fact),
            Expr::Closure(closure) => self.make_closure(closure),
            Expr::Let(ref pattern, value) => self.declare(pattern, value),
            Expr::Block(statements, value) => self.scoped(Holds::Variables, |this| this.statements(statements, value)),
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
            Expr::ConstantOrCapture(fact, _) if matches!(self.fact(fact), Fact::Constant(_)) => {
                self.constant(expr, fact)
            }
            Expr::Constant(fact) => self.constant(expr, fact),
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
            _ => self.value(expr).and_then(|value| self.temporary(expr, value)),
        }
    }

    pub(super) fn peel_to_fact(&mut self, place: Place, fact: FactId) -> Flow {
        let Fact::Depth(depth) = *self.fact(fact) else { return self.unexpected("a depth") };
        Ok(self.peel(place, depth))
    }

    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Flow<Vec<Place>> {
        self.values_after(Vec::new(), exprs)
    }

    /// Evaluates more operands. A jump out of one drops those before it.
    pub(super) fn values_after(
        &mut self,
        mut values: Vec<Place>,
        exprs: impl IntoIterator<Item = &'static Expr>,
    ) -> Flow<Vec<Place>> {
        self.scoped(Holds::Operands, |this| {
            values.iter().for_each(|value| this.hold(value));
            for expr in exprs {
                values.push(this.value(expr).inspect(|value| this.hold(value))?);
            }
            Ok(values)
        })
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
        let value = self.value(element)?;
        let Fact::Length(len) = *self.fact(fact) else { return self.unexpected("a length") };
        if len == 0 && !matches!(element, Expr::Constant(_) | Expr::ConstantOrCapture(..)) {
            self.drop_value(value.clone())?;
        }
        self.repeat(&value, len)
    }

    fn structure(&mut self, fact: FactId, written: &'static [(&str, Expr)], rest: Option<&'static Expr>) -> Flow {
        let Fact::Struct(shape) = *self.fact(fact) else { return self.unexpected("a struct") };
        let values = self.values_after(Vec::new(), written.iter().map(|(_, value)| value))?;
        let rest = self.scoped(Holds::Operands, |this| {
            values.iter().for_each(|value| this.hold(value));
            rest.map_or(Ok(Place::UNIT), |rest| this.place(rest))
        })?;
        let fields = shape.fields.iter().map(|name| match written.iter().position(|(field, _)| field == name) {
            Some(position) => Ok(values[position].clone()),
            None => self.field(rest.clone(), name).and_then(|field| self.take(&field)),
        });
        let mut parts = fields.collect::<Flow<Vec<_>>>()?;
        parts.extend(shape.drop.map(|_| self.raised_flag()));
        Ok(Place::Record(Form::of(shape), parts))
    }

    fn range(&mut self, start: &'static Expr, end: &'static Expr, inclusive: bool) -> Flow {
        let form = Form::named(RANGE_FIELDS[usize::from(inclusive)].to_vec());
        Ok(Place::Record(form, self.values_after(Vec::new(), [start, end])?))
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
            let operands = self.operands(op, [left, right])?;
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

    /// The arguments of an operator's method. Comparisons borrow theirs.
    fn operands(&mut self, op: BinaryOp, operands: [&'static Expr; 2]) -> Flow<Vec<Place>> {
        if !op.compares() {
            return self.values_after(Vec::new(), operands);
        }
        operands.into_iter().map(|operand| self.place(operand).and_then(|place| self.borrow(&place))).collect()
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

    fn statements(&mut self, statements: &'static [(Line, Expr)], value: Option<(Line, &'static Expr)>) -> Flow {
        for (line, statement) in statements {
            self.start_line(*line);
            self.scoped(Holds::Temporaries, |this| this.value(statement).and_then(|value| this.drop_value(value)))?;
            self.check_size()?;
        }
        let Some((line, value)) = value else { return Ok(Place::UNIT) };
        self.start_line(line);
        if self.frame.instance.definition.drops_tail_first { self.full_value(value) } else { self.value(value) }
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
