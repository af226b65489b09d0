//! Blocks, declarations and assignments, and the drops at the end of each scope.

use amp_syntax::tree::{Binding, Expr, Line, Pattern};

use super::{Evaluator, Node};
use crate::front::builder::Emitter;
use crate::front::implicit::{drop_place, drop_value, writable};
use crate::front::patterns::{self, Name};
use crate::front::scopes::{Holds, Owner};
use crate::front::values::{Flow, Place, coercion};
use crate::ir::Statement;

impl Evaluator {
    pub(super) fn statements(&mut self, all: &'static [(Line, Expr)], tail: Option<(Line, Node)>) -> Flow {
        for (line, statement) in all {
            self.start_line(*line);
            self.scoped(Holds::Temporaries, |this| this.value(statement).and_then(|value| drop_value(this, value)))?;
            self.ir().check_size()?;
        }
        let Some((line, tail)) = tail else { return Ok(Place::UNIT) };
        self.start_line(line);
        if self.frame.function.definition.drops_tail_first { self.full_value(tail) } else { self.value(tail) }
    }

    pub(super) fn start_line(&mut self, line: Line) {
        self.at(line);
        self.values.ir.push(Statement::Line(self.values.ir.location));
    }

    /// Runs `fill` in a new scope, and then drops what that owns.
    pub(super) fn scoped<T>(&mut self, holds: Holds, fill: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let start = self.ir().block.len();
        let outer = self.frame.scopes.depth();
        self.frame.scopes.open(holds);
        let mut outcome = fill(self);
        if holds != Holds::Operands {
            outcome = outcome.and_then(|value| self.drop_scopes(outer).map(|()| value));
        }
        let maybe_uninit = self.frame.scopes.close();
        let (clear, _) =
            self.values.nested(|values| maybe_uninit.iter().try_for_each(|it| values.clear_drop_flags(it)))?;
        self.ir().block.splice(start..start, clear);
        outcome
    }

    /// The value of an expression whose temporaries end with it.
    pub(super) fn full_value(&mut self, expr: Node) -> Flow {
        self.scoped(Holds::Temporaries, |this| this.value(expr))
    }

    /// Drops what is owned in all but the `depth` outermost scopes.
    pub(super) fn drop_scopes(&mut self, depth: usize) -> Flow<()> {
        self.frame.scopes.owners_beyond(depth).into_iter().try_for_each(|owner| match owner {
            Owner::Local(local) => self.frame.locals.get(&local).cloned().map_or(Ok(()), |it| drop_place(self, &it)),
            Owner::Place(place) => drop_place(self, &place),
            Owner::Value(value) => drop_value(self, value),
        })
    }

    /// A place for a value, as a variable with no name.
    pub(super) fn own(&mut self, value: Place) -> Flow {
        if !value.needs_drop() {
            return Ok(value);
        }
        let place = self.values.in_variables(value, "owned")?;
        self.frame.scopes.add(Holds::Variables, Owner::Place(place.clone()));
        Ok(place)
    }

    /// A place for the value of `expr`, as a temporary.
    pub(super) fn temporary(&mut self, expr: Node, value: Place) -> Flow {
        if !value.needs_drop() {
            return Ok(value);
        }
        self.values.in_variables(value, "temporary").inspect(|place| self.frame.scopes.add_temporary(expr, place))
    }

    pub(super) fn declare(&mut self, pattern: &'static Pattern, value: Option<Node>) -> Flow<()> {
        let Some(value) = value else {
            for local in patterns::declared_names(pattern) {
                self.frame.locals.remove(&local);
                self.frame.scopes.add(Holds::Variables, Owner::Local(local));
            }
            return Ok(());
        };
        self.frame.scopes.extend_temporaries(pattern, value);
        let source = match (pattern, value) {
            (Pattern::Bind(_, Binding::Value | Binding::Mutable, _), _) => self.inferred(value)?,
            (Pattern::Typed(Pattern::Bind(_, Binding::Value | Binding::Mutable, _), _), _) => self.value(value)?,
            (Pattern::Tuple(..), Expr::Tuple(_)) => self.inferred(value).and_then(|it| self.temporary(value, it))?,
            _ => self.place(value, patterns::borrows_mutably(pattern))?,
        };
        patterns::irrefutable(self, pattern, source).and_then(|names| self.bind(&names))
    }

    /// Binds a parameter, or the item of a `for`. What the pattern leaves is dropped after what it binds.
    pub(super) fn bind_argument(&mut self, pattern: &'static Pattern, value: Place) -> Flow<()> {
        let place = self.own(value)?;
        patterns::irrefutable(self, pattern, place).and_then(|names| self.bind(&names))
    }

    /// Moves a value into each name.
    pub(super) fn bind(&mut self, names: &[Name]) -> Flow<()> {
        for &Name { local, is_mutable, ref source } in names {
            let name = self.frame.function.local_name(local);
            let value = self.values.take(source)?;
            if let Place::Value(value) = value {
                self.ir().module.values[value.0].name.get_or_insert(name);
            }
            self.frame.handles.extend(coercion::uncoerced_target(&value).map(|target| (local, target)));
            if value.needs_drop() {
                self.frame.scopes.add(Holds::Variables, Owner::Local(local));
            }
            let place = match is_mutable || value.needs_drop() {
                true => self.values.in_variables(value, name)?,
                false => self.values.make_indexable(&value, name)?,
            };
            self.frame.locals.insert(local, place);
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: Node, value: Node, line: Line) -> Flow<()> {
        let mut value = self.value(value)?;
        // The first assignment after `let name;` allocates the variable.
        if let Expr::Local(local) = *target
            && !self.frame.locals.contains_key(&local)
        {
            let place = self.values.in_variables(value, self.frame.function.local_name(local))?;
            self.frame.scopes.initialise(local, &place);
            self.frame.locals.insert(local, place);
            return Ok(());
        }
        let place = self.scoped(Holds::Operands, |this| {
            this.frame.scopes.add_operands([&value]);
            this.place(target, true)
        })?;
        let place = if matches!(target, Expr::Local(_)) { place } else { writable(self, place)? };
        self.at(line);
        if let Expr::Local(local) = target
            && let Some(&handle) = self.frame.handles.get(local)
        {
            value = coercion::confirm(&mut self.values, value, &|form| form.identity() == Some(handle));
        }
        self.values.check_assignable(&place)?;
        drop_place(self, &place)?;
        self.values.store(&place, value)
    }
}
