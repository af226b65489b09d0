//! Finds what a closure's body does with its parent's locals.

use amp_syntax::Fact;
use amp_syntax::tree::{Binding, Closure, Constructor, Expr, FactId, Local, Path, Pattern};

use super::{Analysis, is_unique};
use crate::front::values::{Flow, Form, Place};

/// What is done with a place, from least to most demanding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    /// As in `let _ = place`, which captures nothing.
    Mention,
    Read,
    /// Used by value. A finished [`Use`] has this only if it is not known whether the type is `Copy`.
    CopyOrMove,
    Write,
    Move,
}

#[derive(Clone)]
pub(super) struct Use {
    pub local: Local,
    /// The index of each field after it, as far as the first reference or array.
    pub path: Vec<usize>,
    pub access: Access,
    /// Whether it writes, there or behind the reference there.
    pub changes: bool,
}

impl Use {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.local == other.local && self.path.iter().zip(&other.path).all(|(a, b)| a == b)
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.path.truncate(other.path.len());
        Self { access: self.access.max(other.access), changes: self.changes || other.changes, ..self }
    }
}

/// The uses in `body` of the current frame's locals, in the order that rustc meets them.
pub(super) fn of(parent: &Analysis<'_>, body: &'static Expr, paths: &'static [Path]) -> Flow<Vec<Use>> {
    let mut finder = Finder { parent, paths, uses: Vec::new() };
    finder.value(body)?;
    Ok(finder.uses)
}

/// A place that starts at one of the parent's locals.
#[derive(Clone)]
struct Cursor {
    local: Local,
    path: Vec<usize>,
    beyond: Beyond,
    /// What the place holds, unless it is behind a reference.
    shape: Place,
}

/// How the place goes on after the path that can be captured.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Beyond {
    Nothing,
    /// An element of an array, or a field of a variant.
    Element,
    /// What the user's `index` or `deref` returns.
    Borrowed,
    Reference,
}

struct Finder<'a> {
    parent: &'a Analysis<'a>,
    paths: &'static [Path],
    uses: Vec<Use>,
}

impl Finder<'_> {
    fn value(&mut self, expr: &'static Expr) -> Flow<()> {
        self.place(expr, Access::CopyOrMove)
    }

    fn values(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) -> Flow<()> {
        exprs.into_iter().try_for_each(|expr| self.value(expr))
    }

    fn place(&mut self, expr: &'static Expr, access: Access) -> Flow<()> {
        self.with_cursor(expr, |this, cursor| this.record(cursor, access))
    }

    /// Runs `act` if the expression is a place in the parent, and then visits its operands.
    fn with_cursor(&mut self, expr: &'static Expr, act: impl FnOnce(&mut Self, Cursor)) -> Flow<()> {
        if let Some(cursor) = self.cursor(expr) {
            act(self, cursor);
        }
        self.operands(expr)
    }

    fn root(&self, local: Local) -> Option<Cursor> {
        let shape = self.parent.locals.get(&local)?.clone();
        // The macro has already narrowed the kernel's own captures.
        let beyond = if self.parent.function.is_capture(local) { Beyond::Reference } else { Beyond::Nothing };
        Some(Cursor { local, path: Vec::new(), beyond, shape })
    }

    fn cursor(&self, expr: &Expr) -> Option<Cursor> {
        match *expr {
            Expr::ConstantOrCapture(fact, _) if !matches!(self.parent.function.fact(fact), Fact::Plain) => None,
            Expr::Local(local) | Expr::ConstantOrCapture(_, local) => self.root(local),
            Expr::Field(base, name, _) => self.cursor(base).map(|base| self.step(base, Some(name))),
            Expr::Index(base, _, fact, _) if !matches!(self.parent.function.fact(fact), Fact::Index(..)) => {
                self.cursor(base).map(|base| self.step(base, None))
            }
            Expr::Index(base, ..) | Expr::Deref(base, ..) => self.cursor(base).map(|base| self.behind(base)),
            _ => None,
        }
    }

    fn behind(&self, cursor: Cursor) -> Cursor {
        let beyond = if self.is_reference(&cursor) { Beyond::Reference } else { Beyond::Borrowed };
        Cursor { beyond, shape: Place::UNIT, ..cursor }
    }

    fn is_reference(&self, cursor: &Cursor) -> bool {
        cursor.beyond == Beyond::Reference || self.parent.values.refs.depth(&cursor.shape) > 0
    }

    /// Steps to a field, or with no name to an element.
    fn step(&self, mut cursor: Cursor, name: Option<&str>) -> Cursor {
        let is_dereferenced = |form: &Form| form.has_deref() && !name.is_some_and(|name| form.has_field(name));
        if cursor.beyond == Beyond::Borrowed || cursor.shape.any_form(&is_dereferenced) {
            return self.behind(cursor);
        }
        let position =
            if let Place::Record(form, _) = &cursor.shape { name.and_then(|it| form.position(it)) } else { None };
        match position {
            _ if self.is_reference(&cursor) => cursor.beyond = Beyond::Reference,
            Some(position) if cursor.beyond == Beyond::Nothing => cursor.path.push(position),
            _ => cursor.beyond = Beyond::Element,
        }
        let shape = cursor.shape.parts().get(position.unwrap_or(0)).cloned();
        Cursor { shape: shape.unwrap_or(Place::UNIT), ..cursor }
    }

    fn record(&mut self, cursor: Cursor, access: Access) {
        let is_reference = self.is_reference(&cursor);
        let Cursor { local, path, beyond, shape } = cursor;
        // To pass on a `&mut` that the kernel captured borrows its target mutably.
        let is_unique_capture = self.parent.capture_type(local).is_some_and(|ty| ty.is_unique);
        let reborrows = access == Access::CopyOrMove && is_unique_capture && self.parent.values.refs.depth(&shape) > 0;
        let mut used = Use { local, path, access, changes: access == Access::Write || reborrows };
        used.access = match (access, beyond) {
            (Access::Write, Beyond::Borrowed) => access,
            (_, Beyond::Reference | Beyond::Borrowed) | (Access::Mention, Beyond::Element) => Access::Read,
            // A reference is copied, reborrowed or moved, and a copy serves for all three.
            (Access::CopyOrMove, _) if is_reference => Access::Read,
            (Access::CopyOrMove, Beyond::Element) if is_unique(&shape) => Access::Move,
            (Access::CopyOrMove, Beyond::Nothing) => match self.parent.is_copy(self.paths, &used) {
                Some(true) => Access::Read,
                Some(false) => Access::Move,
                None => access,
            },
            _ => access,
        };
        self.uses.push(used);
    }

    fn operands(&mut self, expr: &'static Expr) -> Flow<()> {
        match *expr {
            Expr::Bool(_) | Expr::Number(..) | Expr::Text(_) | Expr::Constant(_) | Expr::HostClosure(_) => Ok(()),
            Expr::Local(_) | Expr::ConstantOrCapture(..) | Expr::Continue(_) | Expr::Let(_, None) => Ok(()),
            Expr::Field(base, ..) | Expr::Deref(base, ..) => self.operands(base),
            Expr::Index(base, index, ..) => self.operands(base).and_then(|()| self.value(index)),
            Expr::Tuple(parts) | Expr::Array(parts) | Expr::Format(_, parts, ..) => self.values(parts),
            Expr::Repeat(inner, _) | Expr::Unary(_, inner, ..) | Expr::Cast(inner, ..) | Expr::Try(inner, ..) => {
                self.value(inner)
            }
            Expr::Drop(inner) | Expr::Forget(inner) | Expr::Labelled(_, inner) | Expr::Loop(_, inner) => {
                self.value(inner)
            }
            Expr::Struct(_, _, fields, rest) => self.structure(fields, rest),
            Expr::Borrow(place) => self.place(place, Access::Read),
            Expr::BorrowMut(place) => self.place(place, Access::Write),
            Expr::Binary(op, left, right, ..) if op.compares() => {
                [left, right].into_iter().try_for_each(|operand| self.place(operand, Access::Read))
            }
            Expr::Binary(_, a, b, ..)
            | Expr::And(a, b)
            | Expr::Or(a, b)
            | Expr::While(_, a, b)
            | Expr::For(_, _, a, _, b) => self.values([a, b]),
            Expr::Range(start, end, _) => self.values(start.into_iter().chain(end)),
            Expr::Assign(target, value, _) | Expr::Update(_, target, value, ..) => {
                self.place(target, Access::Write).and_then(|()| self.value(value))
            }
            Expr::Call(_, closure, arguments, _) => {
                closure.and_then(|local| self.root(local)).into_iter().for_each(|it| self.record(it, Access::Read));
                self.values(arguments)
            }
            Expr::MethodCall(fact, receiver, _, arguments, _) => {
                self.with_cursor(receiver, |this, receiver| this.receiver(receiver, fact))?;
                self.values(arguments)
            }
            Expr::CallValue(closure, arguments, fact, _) => {
                self.with_cursor(closure, |this, closure| this.callee(closure, fact))?;
                self.values(arguments)
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::Let(ref pattern, Some(value)) | Expr::Is(ref pattern, value) => {
                self.with_cursor(value, |this, source| this.pattern(source, pattern))
            }
            Expr::LetElse(ref pattern, value, otherwise) => {
                self.with_cursor(value, |this, source| this.pattern(source, pattern))?;
                self.value(otherwise)
            }
            Expr::Match(value, arms) => {
                let source = self.cursor(value);
                self.operands(value)?;
                arms.iter().try_for_each(|arm| {
                    source.iter().for_each(|source| self.pattern(source.clone(), &arm.pattern));
                    self.values(arm.guard.into_iter().chain([&arm.body]))
                })
            }
            Expr::Block(statements, value) => {
                self.values(statements.iter().map(|(_, statement)| statement).chain(value.map(|(_, value)| value)))
            }
            Expr::If(condition, then, otherwise) => self.values([condition, then].into_iter().chain(otherwise)),
            Expr::Break(_, value) | Expr::Return(value) => self.values(value),
        }
    }

    fn structure(&mut self, written: &'static [(&str, Expr)], rest: Option<&'static Expr>) -> Flow<()> {
        self.values(written.iter().map(|(_, value)| value))?;
        let Some(rest) = rest else { return Ok(()) };
        self.with_cursor(rest, |this, rest| match &rest.shape {
            Place::Record(form, _) if !this.is_reference(&rest) => {
                this.record(rest.clone(), Access::Mention);
                for name in form.names.iter().filter(|name| written.iter().all(|(field, _)| field != *name)) {
                    this.record(this.step(rest.clone(), Some(name)), Access::CopyOrMove);
                }
            }
            _ => this.record(rest, Access::Read),
        })
    }

    fn pattern(&mut self, source: Cursor, pattern: &'static Pattern) {
        match *pattern {
            Pattern::Wild => self.record(source, Access::Mention),
            Pattern::Bind(_, Binding::Value | Binding::Mutable, _) => self.record(source, Access::CopyOrMove),
            Pattern::Bind(_, Binding::Reference, _) => self.record(source, Access::Read),
            Pattern::Bind(_, Binding::MutableReference, _) => self.record(source, Access::Write),
            Pattern::Deref(inner) => self.pattern(Cursor { beyond: Beyond::Reference, ..source }, inner),
            Pattern::Equal(_) | Pattern::Range(..) => self.record(source, Access::Read),
            Pattern::At(..) | Pattern::Or(_) | Pattern::Typed(..) => {
                pattern.parts().into_iter().for_each(|part| self.pattern(source.clone(), part));
            }
            Pattern::Named(path, fields) => {
                let source = self.variant(source, path, fields);
                self.pattern(source, fields);
            }
            Pattern::Slice(..) => {
                self.record(source.clone(), Access::Read);
                pattern.parts().into_iter().for_each(|part| self.pattern(self.step(source.clone(), None), part));
            }
            Pattern::Tuple(before, after) => {
                let is_record = matches!(source.shape, Place::Record(..));
                self.record(source.clone(), if is_record { Access::Mention } else { Access::Read });
                let last = source.shape.fields().len().saturating_sub(after.len());
                for (k, part) in before.iter().enumerate().chain((last..).zip(after)) {
                    self.pattern(self.step(source.clone(), Some(&k.to_string())), part);
                }
            }
            Pattern::Fields(fields) => {
                self.record(source.clone(), Access::Mention);
                fields.iter().for_each(|(name, field)| self.pattern(self.step(source.clone(), Some(name)), field));
            }
        }
    }

    /// Steps into the variant of a pattern, if the place is an enum. Only one with a single variant can be captured in part.
    fn variant(&mut self, mut cursor: Cursor, path: Constructor, fields: &Pattern) -> Cursor {
        let variants @ [_, ..] = cursor.shape.variants() else { return cursor };
        // Compiling the closure's body gives the error.
        let found = self.parent.function.variant(&self.parent.values.ir, variants, path, &fields.field_names());
        let Ok(position) = found else { return cursor };
        let fields = cursor.shape.any_alternative().parts()[1 + position].clone();
        if variants.len() == 1 && cursor.beyond == Beyond::Nothing && matches!(cursor.shape, Place::Record(..)) {
            cursor.path.push(1);
        } else {
            self.record(cursor.clone(), Access::Read);
            cursor.beyond = if cursor.beyond == Beyond::Nothing { Beyond::Element } else { cursor.beyond };
        }
        Cursor { shape: self.parent.values.resolved(&fields), ..cursor }
    }

    fn receiver(&mut self, mut receiver: Cursor, method: FactId) {
        let Fact::Callee(method) = *self.parent.function.fact(method) else { return };
        let wanted = self.parent.callees.get(method).receiver();
        if self.parent.values.refs.depth(&receiver.shape) >= wanted.depth.max(1) {
            receiver.beyond = Beyond::Reference;
        }
        let is_other = |form: &Form| form.has_deref() && !form.is_behind(&wanted);
        if receiver.shape.any_form(&is_other) {
            receiver = self.behind(receiver);
        }
        let access = match (wanted.depth, wanted.mutable) {
            (0, _) => Access::CopyOrMove,
            (_, true) => Access::Write,
            (_, false) => Access::Read,
        };
        self.record(receiver, access);
    }

    fn callee(&mut self, closure: Cursor, consumes: Option<FactId>) {
        let access = match closure.shape.environment() {
            _ if consumes.is_some_and(|fact| self.parent.function.answer(fact)) => Access::CopyOrMove,
            Some(environment) if environment.consumes => Access::CopyOrMove,
            Some(environment) if environment.changes => Access::Write,
            _ => Access::Read,
        };
        self.record(closure, access);
    }

    /// A closure inside this one uses what it captures.
    fn closure(&mut self, closure: &'static Closure) -> Flow<()> {
        let uses = of(self.parent, &closure.body.value, closure.paths)?;
        if !closure.moves {
            self.uses.extend(uses);
            return Ok(());
        }
        self.uses.extend(uses.iter().map(|used| Use { access: Access::Mention, changes: false, ..used.clone() }));
        for Use { local, path, changes, .. } in self.parent.captured(closure, uses)? {
            let Some(root) = self.root(local) else { continue };
            let access = if changes && root.beyond == Beyond::Reference { Access::Write } else { Access::CopyOrMove };
            self.record(Cursor { shape: root.shape.part(&path).clone(), path, ..root }, access);
        }
        Ok(())
    }
}
