//! Binding patterns, and assignments.

use amp_syntax::tree::{Binding, Expr, Line, Local, Pattern};

use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser};

impl Specialiser {
    pub(super) fn declare(&mut self, pattern: &'static Pattern, value: Option<&'static Expr>) -> Flow {
        match value {
            Some(value) => {
                self.extend_temporaries(pattern, value);
                let is_whole = matches!(pattern, Pattern::Bind(_, Binding::Value | Binding::Mutable, _));
                let source = if is_whole { self.value(value)? } else { self.place(value)? };
                self.bind(pattern, source)?;
            }
            None => self.forget(pattern),
        }
        Ok(Place::UNIT)
    }

    pub(super) fn assignment(&mut self, target: &'static Expr, value: &'static Expr, line: Line) -> Flow {
        let mut parts = Vec::new();
        if matches!(target, Expr::Discard | Expr::Tuple(_) | Expr::Array(_)) {
            // As in Rust, this is a `let` followed by one assignment for each name.
            self.scoped(Holds::Temporaries, |this| {
                this.place(value).and_then(|source| this.take_apart(target, source, &mut parts))
            })?;
        } else {
            parts.push((target, self.value(value)?));
        }
        for (k, (target, value)) in parts.iter().enumerate() {
            self.scoped(Holds::Operands, |this| {
                parts[k..].iter().for_each(|(_, value)| this.hold(value));
                this.assign(target, value.clone(), line)
            })?;
        }
        Ok(Place::UNIT)
    }

    fn take_apart(
        &mut self,
        target: &'static Expr,
        source: Place,
        parts: &mut Vec<(&'static Expr, Place)>,
    ) -> Flow<()> {
        match *target {
            Expr::Discard => {}
            Expr::Tuple(targets) | Expr::Array(targets) => {
                for (k, target) in targets.iter().enumerate() {
                    self.nth(source.clone(), k).and_then(|part| self.take_apart(target, part, parts))?;
                }
            }
            _ => parts.push((target, self.take(&source)?)),
        }
        Ok(())
    }

    fn assign(&mut self, target: &'static Expr, value: Place, line: Line) -> Flow<()> {
        // The first assignment after `let name;` gives the variable its shape.
        if let Expr::Local(local) = *target
            && !self.frame.locals.contains_key(&local)
        {
            let place = self.in_variables(value, self.local_name(local))?;
            self.initialise_late(local, place);
            return Ok(());
        }
        let place = self.place(target)?;
        self.at(line);
        self.check_refill(&place)?;
        self.drop_place(&place)?;
        self.store(&place, value)
    }

    /// Marks a pattern's names as not yet assigned.
    fn forget(&mut self, pattern: &Pattern) {
        match *pattern {
            Pattern::Wild => {}
            Pattern::Bind(local, ..) => {
                self.frame.locals.remove(&local);
                self.own_local(local);
            }
            Pattern::Sequence(before, after) => before.iter().chain(after).for_each(|part| self.forget(part)),
            Pattern::Struct(fields) => fields.iter().for_each(|(_, field)| self.forget(field)),
            Pattern::Deref(inner) => self.forget(inner),
        }
    }

    pub(super) fn bind(&mut self, pattern: &'static Pattern, place: Place) -> Flow<()> {
        self.bind_part(pattern, place, false)
    }

    /// `borrowed` is set once a pattern has stepped through a reference, so that names borrow.
    fn bind_part(&mut self, pattern: &'static Pattern, place: Place, borrowed: bool) -> Flow<()> {
        let borrowed = borrowed || !matches!(pattern, Pattern::Bind(..)) && self.depth(&place) > 0;
        match *pattern {
            Pattern::Wild => Ok(()),
            Pattern::Bind(local, binding, depth) => {
                // In edition 2021, `mut` makes a binding copy again.
                let value = match binding {
                    Binding::Value if borrowed => place.reference(),
                    Binding::Value | Binding::Mutable => place,
                    Binding::Reference => self.borrow(&place)?,
                    Binding::MutableReference => self.writable(place)?.reference(),
                };
                let value = match depth {
                    Some(fact) => self.peel_to_fact(value, fact)?,
                    None => value,
                };
                self.bind_name(local, binding, &value)
            }
            Pattern::Sequence(before, after) => {
                let place = self.peel(place, 0);
                let (len, _) = self.sequence_len(&place)?;
                for (k, part) in before.iter().enumerate().chain((len - after.len()..).zip(after)) {
                    self.nth(place.clone(), k).and_then(|place| self.bind_part(part, place, borrowed))?;
                }
                Ok(())
            }
            Pattern::Struct(fields) => fields.iter().try_for_each(|(name, field)| {
                self.field(place.clone(), name).and_then(|place| self.bind_part(field, place, borrowed))
            }),
            Pattern::Deref(inner) => {
                let depth = self.depth(&place).saturating_sub(1);
                let target = self.peel(place, depth);
                self.bind_part(inner, target, false)
            }
        }
    }

    fn bind_name(&mut self, local: Local, binding: Binding, source: &Place) -> Flow<()> {
        let (name, value) = (self.local_name(local), self.take(source)?);
        if let Place::Value(value) = value {
            self.program.module.values[value.0].name.get_or_insert(name);
        }
        let needs_drop = value.needs_drop();
        if needs_drop {
            self.own_local(local);
        }
        let changes = binding == Binding::Mutable || needs_drop;
        let place = if changes { self.in_variables(value, name)? } else { self.settle(&value, name)? };
        self.frame.locals.insert(local, place);
        Ok(())
    }
}
