//! Expressions, evaluated in Rust's order.

use amp_syntax::tree::{BinaryOp, Constructor, Expr, FactId, Line, UnaryOp};
use amp_syntax::{Fact, Scalar};

use super::place::{Form, Place};
use super::scope::Holds;
use super::{Flow, Specialiser};
use crate::ir::{self, Op, Value};

impl Specialiser {
    pub(super) fn value(&mut self, expr: &'static Expr) -> Flow {
        self.uncoerced(expr).map(|value| self.doubt(value))
    }

    /// The value after a `let` with no type. With none expected, not even a tuple's parts are coerced.
    pub(super) fn inferred(&mut self, expr: &'static Expr) -> Flow {
        let Expr::Tuple(parts) = *expr else { return self.uncoerced(expr) };
        self.evaluate_after(Vec::new(), parts, Self::inferred).map(|parts| Place::Record(Form::TUPLE, parts))
    }

    /// The value of an expression that stands where rustc coerces nothing.
    fn uncoerced(&mut self, expr: &'static Expr) -> Flow {
        let value = self.evaluate(expr);
        let may_write = match expr {
            Expr::Block(statements, value) => statements.len() + usize::from(value.is_some()) > 1,
            _ => matches!(
                expr,
                Expr::Assign(..) | Expr::Update(..) | Expr::Call(..) | Expr::MethodCall(..) | Expr::CallValue(..)
            ),
        };
        let has_panicked = matches!(self.block[..], [.., ir::Statement::Check { .. }, ir::Statement::Unreachable]);
        self.skips_code |= may_write && has_panicked && value.is_err() && !self.frame.instance.definition.transparent;
        value
    }

    fn evaluate(&mut self, expr: &'static Expr) -> Flow {
        match *expr {
            Expr::Constant(_)
            | Expr::Local(_)
            | Expr::ConstantOrCapture(..)
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Deref(..) => self.place(expr).and_then(|place| self.take(&place)),
            Expr::Bool(value) => Ok(Place::Value(self.integer(value.into(), Scalar::Bool))),
            Expr::Number(text, fact) => self.number(text, fact).map(Place::Value),
            Expr::Text(text) => Ok(Place::Text(text)),
            Expr::Tuple(parts) => self.values(parts).map(|parts| Place::Record(Form::TUPLE, parts)),
            Expr::Array(elements) => self.values(elements).and_then(|elements| self.compose(elements)),
            Expr::Repeat(element, fact) => self.repeated(element, fact),
            Expr::Struct(fact, path, fields, rest) => self.structure(fact, path, fields, rest),
            Expr::Range(start, end, inclusive) => self.range(start, end, inclusive),
            Expr::Borrow(place) => self.place(place).and_then(|place| self.borrow(&place)),
            Expr::BorrowMut(place) => {
                let place = self.place_for(place, true).and_then(|place| self.writable(place))?;
                let memory = if self.depth(&place) == 0 { self.borrowed_memory([&place].into_iter()) } else { vec![] };
                self.tiles.lent_mutably.extend(memory);
                Ok(place.reference())
            }
            Expr::Unary(op, operand, fact, line) => self.unary_operator(op, operand, fact, line),
            Expr::Binary(op, left, right, fact, line) => self.binary_operator(op, left, right, fact, line),
            Expr::And(left, right) => self.short_circuit(BinaryOp::BitAnd, left, right),
            Expr::Or(left, right) => self.short_circuit(BinaryOp::BitOr, left, right),
            Expr::Cast(value, fact, line) => self.cast_expression(value, fact, line),
            Expr::Assign(target, value, line) => self.assignment(target, value, line),
            Expr::Update(op, target, value, fact, line) => self.update(op, target, value, fact, line),
            Expr::Call(fact, closure, arguments, line) => self.call_by_name(fact, closure, arguments, line),
            Expr::MethodCall(fact, receiver, ty, arguments, line) => {
                self.method_call(fact, (receiver, ty), arguments, line)
            }
            Expr::CallValue(closure, arguments, fact, line) => {
                let consumes = fact.is_some_and(|fact| self.answer(fact));
                self.place(closure).and_then(|closure| self.call_closure(closure, consumes, arguments, line))
            }
            Expr::Drop(value) => self.value(value).and_then(|value| self.drop_value(value)).map(|()| Place::UNIT),
            Expr::Forget(value) => self.value(value).map(|_| Place::UNIT),
            Expr::HostClosure(fact) => self.host_closure(fact),
            Expr::Closure(closure) => self.make_closure(closure),
            Expr::Let(ref pattern, value) => self.declare(pattern, value),
            Expr::LetElse(ref pattern, value, otherwise) => self.let_else(pattern, value, otherwise),
            Expr::Is(..) => self.unexpected("a value"),
            Expr::Match(scrutinee, arms) => self.match_arms(scrutinee, arms),
            Expr::Try(value, fact, line) => self.attempt(value, fact, line),
            Expr::Block(statements, value) => self.scoped(Holds::Variables, |this| this.statements(statements, value)),
            Expr::Labelled(label, body) => self.breakable(Some(label), body),
            Expr::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Expr::Loop(label, body) => self.repeat_trip(label, None, |this, _| this.full_value(body)),
            Expr::While(label, condition, body) => self.while_loop(label, condition, body),
            Expr::For(label, ref pattern, items, fact, body) => self.for_loop(label, pattern, (items, fact), body),
            Expr::Break(label, value) => self.leave(Some(label), value),
            Expr::Return(value) => self.leave(None, value),
            Expr::Continue(label) => self.next_trip(label),
            Expr::Format(sink, arguments, pieces, line) => self.format(sink, arguments, pieces, line),
        }
    }

    /// The place that an expression names, or a temporary that holds its value.
    pub(super) fn place(&mut self, expr: &'static Expr) -> Flow {
        self.place_for(expr, false)
    }

    /// As [`Self::place`]. `is_mutable` decides between the user's `index` and `index_mut`, and likewise for `deref`.
    pub(super) fn place_for(&mut self, expr: &'static Expr, is_mutable: bool) -> Flow {
        match *expr {
            Expr::ConstantOrCapture(fact, _) if !matches!(self.fact(fact), Fact::Plain) => self.constant(expr, fact),
            Expr::Constant(fact) => self.constant(expr, fact),
            Expr::Local(local) | Expr::ConstantOrCapture(_, local) => match self.frame.locals.get(&local) {
                Some(place) => Ok(place.clone()),
                None => self.unexpected(&format!("a value in `{}`", self.local_name(local))),
            },
            Expr::Field(base, name, ty) => self.member(base, name, ty, is_mutable),
            Expr::Index(base, index, fact, line) => self.indexed(base, index, (fact, line), is_mutable),
            Expr::Deref(reference, fact, line) => {
                let place = self.place_for(reference, is_mutable)?;
                self.at(line);
                self.dereference(place, fact, is_mutable)
            }
            _ => self.uncoerced(expr).and_then(|value| self.temporary(expr, value)),
        }
    }

    fn indexed(
        &mut self,
        base: &'static Expr,
        index: &'static Expr,
        (fact, line): (FactId, Line),
        is_mutable: bool,
    ) -> Flow {
        let base = self.place_for(base, is_mutable)?;
        let base = self.peel(base, 0);
        let Fact::Index(shared, unique) = *self.fact(fact) else {
            let base = self.confirm_by(base, fact);
            let base = self.through_deref(base, is_mutable, &|_| false)?;
            let index = self.value(index)?;
            self.at(line);
            return self.index(base, index, is_mutable);
        };
        let (method, receiver) = match unique.filter(|_| is_mutable) {
            Some(unique) => (unique, self.writable(base)?.reference()),
            None => (shared, self.borrow(&base)?),
        };
        let wanted = self.receiver_of(method);
        let arguments = self.coerce_to(receiver, wanted, false).and_then(|it| self.values_after(vec![it], [index]))?;
        self.at(line);
        self.call(method, arguments).map(|element| self.target_of(element))
    }

    pub(super) fn values(&mut self, exprs: &'static [Expr]) -> Flow<Vec<Place>> {
        self.values_after(Vec::new(), exprs)
    }

    /// Evaluates more operands. A jump out of one drops those before it.
    pub(super) fn values_after(
        &mut self,
        values: Vec<Place>,
        exprs: impl IntoIterator<Item = &'static Expr>,
    ) -> Flow<Vec<Place>> {
        self.evaluate_after(values, exprs, Self::value)
    }

    fn evaluate_after(
        &mut self,
        mut values: Vec<Place>,
        exprs: impl IntoIterator<Item = &'static Expr>,
        evaluate: fn(&mut Self, &'static Expr) -> Flow,
    ) -> Flow<Vec<Place>> {
        self.scoped(Holds::Operands, |this| {
            values.iter().for_each(|value| this.hold(value));
            for expr in exprs {
                values.push(evaluate(this, expr).inspect(|value| this.hold(value))?);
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
        self.parse(text, scalar).map(|bits| self.literal(bits, scalar))
    }

    /// The bits of a number in decimal.
    pub(super) fn parse(&self, text: &str, scalar: Scalar) -> Flow<u64> {
        let bits = match scalar {
            Scalar::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            Scalar::F64 => text.parse().ok().map(f64::to_bits),
            _ => text.parse().ok().map(|value| scalar.wrap(value)),
        };
        bits.map_or_else(|| self.unexpected("a number"), Ok)
    }

    fn repeated(&mut self, element: &'static Expr, fact: FactId) -> Flow {
        let value = self.value(element)?;
        let Fact::Length(len) = *self.fact(fact) else { return self.unexpected("a length") };
        if len == 0 && !matches!(element, Expr::Constant(_) | Expr::ConstantOrCapture(..)) {
            self.drop_value(value.clone())?;
        }
        self.repeat(&value, len)
    }

    fn structure(
        &mut self,
        fact: FactId,
        path: Constructor,
        written: &'static [(&str, Expr)],
        rest: Option<&'static Expr>,
    ) -> Flow {
        let Fact::Struct(shape) = *self.fact(fact) else { return self.unexpected("a struct") };
        let (form, fields) = (Form::of(shape), Vec::from_iter(written.iter().map(|(field, _)| *field)));
        let name =
            if form.variants.is_empty() { "" } else { form.variants[self.variant_of(&form, path, &fields)?].name };
        let is_tiled = self.module.tile.is_some();
        let mut values = self.values_after(Vec::new(), written.iter().map(|(_, value)| value))?;
        for ((field, _), value) in written.iter().zip(&mut values).filter(|_| is_tiled) {
            if let Some(ty) = shape.field_type(name, field) {
                *value = self.as_type(value.clone(), ty)?;
            }
        }
        let rest = self.scoped(Holds::Operands, |this| {
            values.iter().for_each(|value| this.hold(value));
            rest.map_or(Ok(Place::UNIT), |rest| this.place(rest))
        })?;
        self.construct(form, name, |this, names| {
            let field = |name: &&str| match written.iter().position(|(field, _)| field == name) {
                Some(position) => Ok(values[position].clone()),
                None => this.field(rest.clone(), name).and_then(|field| this.take(&field)),
            };
            names.iter().map(field).collect()
        })
    }

    /// A record with std's names for the fields.
    fn range(&mut self, start: Option<&'static Expr>, end: Option<&'static Expr>, inclusive: bool) -> Flow {
        let (mut names, ends): (Vec<_>, Vec<_>) =
            [("start", start), ("end", end)].into_iter().filter_map(|(name, end)| Some((name, end?))).unzip();
        let mut parts = self.values_after(Vec::new(), ends)?;
        if inclusive && start.is_some() {
            names.push("exhausted");
            parts.push(Place::Value(self.integer(0, Scalar::Bool)));
        }
        Ok(Place::Record(Form::named(names), parts))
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
        let left = match *left {
            Expr::Cast(source, to, cast_line) if self.scalar_fact(to)? == Scalar::Usize => {
                let source = self.cast_operand(source)?;
                if self.bounds_cast(op, source) && !matches!(right, Expr::Unary(UnaryOp::Not, ..)) {
                    let right = self.scalar_value(right)?;
                    self.at(line);
                    return Ok(Place::Value(self.on_wide_cast(op, source, right)));
                }
                self.at(cast_line);
                self.cast(source, Scalar::Usize)
            }
            _ => self.scalar_value(left)?,
        };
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
            (self.place_for(target, true)?, value)
        } else {
            (self.place_for(target, true)?, self.value(value)?)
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

    fn cast_operand(&mut self, operand: &'static Expr) -> Flow<Value> {
        let place = self.place(operand)?;
        if place.form().is_some() { self.discriminant(place) } else { self.scalar(place) }
    }

    fn cast_expression(&mut self, value: &'static Expr, fact: FactId, line: Line) -> Flow {
        let value = self.cast_operand(value)?;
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

    pub(super) fn start_line(&mut self, line: Line) {
        self.at(line);
        self.block.push(ir::Statement::Line(self.location));
    }
}
