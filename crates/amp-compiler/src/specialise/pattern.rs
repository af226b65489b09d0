//! Binding patterns.

use amp_syntax::tree::{Binding, Expr, Local, Pattern};

use super::place::Place;
use super::{Flow, Specialiser};

impl Specialiser {
    pub(super) fn declare(&mut self, pattern: &'static Pattern, value: Option<&'static Expr>) -> Flow {
        match value {
            Some(value) => self.place(value).and_then(|place| self.bind(pattern, place))?,
            None => self.forget(pattern),
        }
        Ok(Place::UNIT)
    }

    /// Marks a pattern's names as not yet assigned.
    fn forget(&mut self, pattern: &Pattern) {
        match *pattern {
            Pattern::Wild => {}
            Pattern::Bind(local, ..) => drop(self.frame.locals.remove(&local)),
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
        let (name, value) = (self.local_name(local), self.load(source)?);
        if let Place::Value(value) = value {
            self.program.module.values[value.0].name.get_or_insert(name);
        }
        let place =
            if binding == Binding::Mutable { self.in_variables(value, name)? } else { self.settle(&value, name)? };
        self.frame.locals.insert(local, place);
        Ok(())
    }
}
