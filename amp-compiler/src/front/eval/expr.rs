//! Expressions, as values and as places.

use std::rc::Rc;

use amp_syntax::tree::{BinaryOp, Constructor, Expr, FactId, Line};
use amp_syntax::{Fact, is_within};

use super::{Evaluator, Node};
use crate::error::Code;
use crate::front::builder::Emitter;
use crate::front::calls::format::format;
use crate::front::implicit::{Caller, borrow, deref, drop_value, writable};
use crate::front::scopes::Holds;
use crate::front::values::{Callable, Flow, Form, Place, coercion, column, construct};
use crate::ir::{Statement, Value};

impl Evaluator {
    pub(super) fn value(&mut self, expr: Node) -> Flow {
        self.uncoerced(expr).map(|value| deref::may_coerce(self, value))
    }

    /// The value after a `let` with no type. With none expected, not even a tuple's parts are coerced.
    pub(super) fn inferred(&mut self, expr: Node) -> Flow {
        let Expr::Tuple(parts) = *expr else { return self.uncoerced(expr) };
        self.operands_by(Self::inferred, Vec::new(), parts).map(|parts| Place::Record(Form::TUPLE, parts))
    }

    /// The value of an expression that stands where rustc coerces nothing.
    fn uncoerced(&mut self, expr: Node) -> Flow {
        let value = self.evaluate(expr);
        let has_panicked = matches!(self.ir().block[..], [.., Statement::Check { .. }, Statement::Unreachable]);
        self.skips_code |=
            value.is_err() && has_panicked && may_write(expr) && !self.frame.function.definition.transparent;
        value
    }

    fn evaluate(&mut self, expr: Node) -> Flow {
        match *expr {
            Expr::Constant(_)
            | Expr::Local(_)
            | Expr::ConstantOrCapture(..)
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Deref(..) => self.place(expr, false).and_then(|place| self.values.take(&place)),
            Expr::Bool(value) => Ok(Place::Value(self.ir().boolean(value))),
            Expr::Number(text, fact) => self.literal(text, fact).map(Place::from),
            Expr::Text(text) => Ok(Place::Text(text).reference()),
            Expr::Tuple(parts) => self.operands(Vec::new(), parts).map(|parts| Place::Record(Form::TUPLE, parts)),
            Expr::Array(parts) => self.operands(Vec::new(), parts).and_then(|parts| column::compose(self.ir(), &parts)),
            Expr::Repeat(element, fact) => self.repeat(element, fact),
            Expr::Struct(fact, path, fields, rest) => self.structure(fact, path, fields, rest),
            Expr::Range(start, end, inclusive) => self.range(start, end, inclusive),
            Expr::Borrow(place) => self.place(place, false).and_then(|place| self.values.borrow(&place)),
            Expr::BorrowMut(place) => {
                let place = self.place(place, true).and_then(|place| writable(self, place))?;
                self.tile.lend_mutably(&self.values, &place);
                Ok(place.reference())
            }
            Expr::Unary(op, operand, fact, line) => self.unary(op, operand, fact, line),
            Expr::Binary(op, left, right, fact, line) => self.binary(op, left, right, fact, line),
            Expr::And(left, right) | Expr::Or(left, right) => {
                let op = if matches!(expr, Expr::And(..)) { BinaryOp::BitAnd } else { BinaryOp::BitOr };
                let left = self.condition(left)?;
                self.short_circuit(op, left, |this| this.condition(right)).map(Place::Value)
            }
            Expr::Cast(from, to, line) => {
                self.cast_operand(from).and_then(|it| self.cast(it, to, line)).map(Place::from)
            }
            Expr::Assign(target, value, line) => self.assign(target, value, line).map(|()| Place::UNIT),
            Expr::Update(op, target, value, fact, line) => self.update(op, target, value, fact, line),
            Expr::Call(fact, local, args, line) => self.call_value(self.named_callee(fact, local)?, false, args, line),
            Expr::MethodCall(fact, receiver, ty, args, line) => self.call_method(fact, receiver, ty, args, line),
            Expr::CallValue(closure, arguments, fact, line) => {
                let consumes = fact.is_some_and(|fact| self.frame.function.answer(fact));
                self.place(closure, false).and_then(|closure| self.call_value(closure, consumes, arguments, line))
            }
            Expr::Drop(value) => self.value(value).and_then(|value| drop_value(self, value)).map(|()| Place::UNIT),
            Expr::Forget(value) => self.value(value).map(|_| Place::UNIT),
            Expr::HostClosure(needs_drop) if self.frame.function.answer(needs_drop) => {
                let message = "a kernel can't drop what this `#[restrict(cpu)]` closure owns; let it borrow";
                self.ir().refuse(Code::HostDrop, message)
            }
            Expr::HostClosure(_) => Ok(Place::Closure(Callable::Host, Vec::new())),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Let(ref pattern, value) => self.declare(pattern, value).map(|()| Place::UNIT),
            Expr::LetElse(ref pattern, value, otherwise) => self.let_else(pattern, value, otherwise),
            Expr::Is(..) => self.ir().unexpected("a value"),
            Expr::Match(scrutinee, arms) => self.match_arms(scrutinee, arms),
            Expr::Try(value, fact, line) => self.question_mark(value, fact, line),
            Expr::Block(statements, value) => self.scoped(Holds::Variables, |this| this.statements(statements, value)),
            Expr::Labelled(label, body) => self.breakable(Some(label), |this, _| this.value(body)),
            Expr::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Expr::Loop(label, body) => self.iterate(label, None, |this, _| this.full_value(body)),
            Expr::While(label, condition, body) => self.while_loop(label, condition, body),
            Expr::For(label, ref pattern, items, fact, body) => self.for_loop(label, pattern, items, fact, body),
            Expr::Break(label, value) => self.leave(Some(label), value),
            Expr::Return(value) => self.leave(None, value),
            Expr::Continue(label) => self.continue_loop(label),
            Expr::Format(sink, arguments, pieces, line) => {
                let arguments = self.operands(Vec::new(), arguments)?;
                self.at(line);
                format(&mut self.values, &self.frame.function, sink, pieces, &arguments).map(|()| Place::UNIT)
            }
        }
    }

    /// The place that an expression names, or a temporary that holds its value.
    /// `is_mutable` decides between the user's `index` and `index_mut`, and likewise for `deref`.
    pub(super) fn place(&mut self, expr: Node, is_mutable: bool) -> Flow {
        match *expr {
            Expr::ConstantOrCapture(fact, _) if !matches!(self.fact(fact), Fact::Plain) => self.constant(expr, fact),
            Expr::Constant(fact) => self.constant(expr, fact),
            Expr::Local(local) | Expr::ConstantOrCapture(_, local) => match self.frame.locals.get(&local) {
                Some(place) => Ok(place.clone()),
                None => self.values.ir.unexpected(&format!("a value in `{}`", self.frame.function.local_name(local))),
            },
            Expr::Field(base, name, ty) => self.field(base, name, ty, is_mutable),
            Expr::Index(base, index, fact, line) => self.index(base, index, fact, line, is_mutable),
            Expr::Deref(reference, fact, line) => {
                let place = self.place(reference, is_mutable)?;
                self.at(line);
                deref::explicit(self, place, fact, is_mutable)
            }
            _ => self.uncoerced(expr).and_then(|value| self.temporary(expr, value)),
        }
    }

    pub(super) fn scalar(&mut self, expr: Node) -> Flow<Value> {
        self.place(expr, false).and_then(|place| deref::scalar(self, place))
    }

    /// A constant that rustc computed, or a function. Each mention of a constant is a new value to drop.
    fn constant(&mut self, expr: Node, fact: FactId) -> Flow {
        let callable = |callable| Place::Closure(callable, Vec::new());
        let place = match *self.frame.function.fact(fact) {
            Fact::Callee(function) => callable(Callable::Function(function)),
            Fact::Constructor(shape, name) => callable(Callable::Constructor(Rc::new(Form::of(shape)), name)),
            Fact::Unit(shape, name) if Form::of(shape).fields_of(name).is_empty() => {
                construct(self.ir(), Form::of(shape), name, Vec::new())?
            }
            Fact::Unit(..) => {
                self.ir().error("a kernel can't read this constant; bound its generic types by `amp::Element`")?
            }
            ref fact => self.values.constant(fact)?,
        };
        if place.needs_drop() { self.values.load(&place).and_then(|it| self.temporary(expr, it)) } else { Ok(place) }
    }

    /// `base.name`, where the base has the type in the fact.
    fn field(&mut self, base: Node, name: &str, ty: Option<FactId>, is_mutable: bool) -> Flow {
        let mut place = self.place(base, is_mutable)?;
        if let Some(ty) = ty.filter(|_| self.values.refs.may_lead_to(&place, &Form::has_deref)) {
            place = deref::coerce_by(self, place, ty, is_mutable)?;
        }
        let has_field = |form: &Form| form.has_field(name);
        let owner = deref::until(self, place, is_mutable, &has_field)?;
        // rustc passes over a field that may be private here, and goes on to the `Deref` target. It can't have done
        // so inside that `deref` itself, which would recurse.
        if let Some(user) = owner.form().filter(|form| form.has_deref()).and_then(|form| form.user.as_ref())
            && user.private.contains(&name)
            && !is_within(self.frame.function.definition.module, user.module)
            && !self.stack.is_in_deref(&self.callees, user, is_mutable)
            && deref::target_has(self, &owner, &has_field)?
        {
            return self.ir().error(format!(
                "`{}` and its `Deref` target both have a field `{name}`, and a kernel can't tell which this is; \
                 write `(*value).{name}` with as many `*` as it takes, or rename one",
                user.identity.name
            ));
        }
        self.values.field(owner, name)
    }

    fn index(&mut self, base: Node, index: Node, fact: FactId, line: Line, is_mutable: bool) -> Flow {
        let base = self.place(base, is_mutable).map(|base| self.values.peel(base, 0))?;
        let Fact::Index(shared, unique) = *self.fact(fact) else {
            let base = self.confirm(base, fact);
            let base = deref::indexed(self, base, fact, is_mutable)?;
            let index = self.value(index)?;
            self.at(line);
            return self.values.index(base, index);
        };
        let unique = unique.filter(|_| is_mutable);
        let method = unique.unwrap_or(shared);
        let wanted = self.callees.get(method).receiver();
        let receiver = borrow(self, base, unique.is_some()).and_then(|it| deref::coerce(self, it, wanted, false))?;
        let arguments = self.operands(vec![receiver], [index])?;
        self.at(line);
        self.call(method, arguments).map(|element| self.values.referent(element))
    }

    /// Notes that a place was not coerced, if it has the type that rustc gives it in the fact.
    pub(super) fn confirm(&mut self, place: Place, ty: FactId) -> Place {
        let Fact::Type(ty) = *self.fact(ty) else { return place };
        coercion::confirm(&mut self.values, place, &|form| form.is_behind(&ty))
    }

    /// Evaluates more operands after these. A jump out of one drops those before it.
    pub(super) fn operands(&mut self, first: Vec<Place>, more: impl IntoIterator<Item = Node>) -> Flow<Vec<Place>> {
        self.operands_by(Self::value, first, more)
    }

    fn operands_by(
        &mut self,
        evaluate: fn(&mut Self, Node) -> Flow,
        mut values: Vec<Place>,
        more: impl IntoIterator<Item = Node>,
    ) -> Flow<Vec<Place>> {
        self.scoped(Holds::Operands, |this| {
            this.frame.scopes.add_operands(&values);
            for expr in more {
                values.push(evaluate(this, expr).inspect(|value| this.frame.scopes.add_operands([value]))?);
            }
            Ok(values)
        })
    }

    fn repeat(&mut self, element: Node, fact: FactId) -> Flow {
        let value = self.value(element)?;
        let Fact::Length(len) = *self.fact(fact) else { return self.ir().unexpected("a length") };
        if len == 0 && !matches!(element, Expr::Constant(_) | Expr::ConstantOrCapture(..)) {
            drop_value(self, value.clone())?;
        }
        column::repeat(self.ir(), &value, len)
    }

    fn structure(
        &mut self,
        fact: FactId,
        path: Constructor,
        written: &'static [(&str, Expr)],
        rest: Option<Node>,
    ) -> Flow {
        let Fact::Struct(shape) = *self.fact(fact) else { return self.ir().unexpected("a struct") };
        let form = Form::of(shape);
        let names: Vec<_> = written.iter().map(|(name, _)| *name).collect();
        let variant = match form.variants {
            [] => "",
            variants => variants[self.frame.function.variant(&self.values.ir, variants, path, &names)?].name,
        };
        let mut values = self.operands(Vec::new(), written.iter().map(|(_, value)| value))?;
        for (name, value) in names.iter().zip(&mut values) {
            if let Some(ty) = self.ir().is_tiled().then(|| shape.field_type(variant, name)).flatten() {
                *value = deref::coerce_if_tracked(self, value.clone(), ty)?;
            }
        }
        let rest = self.scoped(Holds::Operands, |this| {
            this.frame.scopes.add_operands(&values);
            rest.map_or(Ok(Place::UNIT), |rest| this.place(rest, false))
        })?;
        let field = |name: &&str| match names.iter().position(|written| written == name) {
            Some(index) => Ok(values[index].clone()),
            None => deref::field(self, rest.clone(), name).and_then(|field| self.values.take(&field)),
        };
        let fields = form.fields_of(variant).iter().map(field).collect::<Flow<_>>()?;
        construct(self.ir(), form, variant, fields)
    }

    /// A record with std's names for the fields.
    fn range(&mut self, start: Option<Node>, end: Option<Node>, inclusive: bool) -> Flow {
        let mut names: Vec<_> = start.map(|_| "start").into_iter().chain(end.map(|_| "end")).collect();
        let mut parts = self.operands(Vec::new(), start.into_iter().chain(end))?;
        if inclusive && start.is_some() {
            names.push("exhausted");
            parts.push(Place::Value(self.ir().boolean(false)));
        }
        Ok(Place::Record(Form::named(names), parts))
    }
}

/// Whether something may be written after one of the expression's operands has been evaluated.
fn may_write(expr: &Expr) -> bool {
    match expr {
        Expr::Block(statements, value) => statements.len() + usize::from(value.is_some()) > 1,
        Expr::Assign(..) | Expr::Update(..) | Expr::Call(..) | Expr::MethodCall(..) | Expr::CallValue(..) => true,
        _ => false,
    }
}
