//! Declarations and assignments.

use amp_syntax::tree::{Binding, Expr, Line, Local, Pattern};

use super::matching::Name;
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser};

/// Visits the names of a pattern in the order that they are declared.
pub(super) fn for_each_name(pattern: &Pattern, visit: &mut impl FnMut(Local)) {
    match pattern {
        Pattern::Bind(local, ..) => visit(*local),
        Pattern::At(name, inner) => [inner, name].into_iter().for_each(|part| for_each_name(part, visit)),
        Pattern::Or([first, ..]) => for_each_name(first, visit),
        _ => pattern.parts().into_iter().for_each(|part| for_each_name(part, visit)),
    }
}

impl Specialiser {
    pub(super) fn declare(&mut self, pattern: &'static Pattern, value: Option<&'static Expr>) -> Flow {
        let Some(value) = value else {
            for_each_name(pattern, &mut |local| {
                self.frame.locals.remove(&local);
                self.own_local(local);
            });
            return Ok(Place::UNIT);
        };
        self.extend_temporaries(pattern, value);
        let source = match (pattern, value) {
            (Pattern::Bind(_, Binding::Value | Binding::Mutable, _), _) => self.inferred(value)?,
            (Pattern::Typed(Pattern::Bind(_, Binding::Value | Binding::Mutable, _), _), _) => self.value(value)?,
            (Pattern::Tuple(..), Expr::Tuple(_)) => self.inferred(value).and_then(|it| self.temporary(value, it))?,
            _ => self.scrutinee(value, [pattern].into_iter())?,
        };
        self.bind(pattern, source).map(|()| Place::UNIT)
    }

    pub(super) fn assignment(&mut self, target: &'static Expr, value: &'static Expr, line: Line) -> Flow {
        let value = self.value(value)?;
        // The first assignment after `let name;` gives the variable its shape.
        if let Expr::Local(local) = *target
            && !self.frame.locals.contains_key(&local)
        {
            let place = self.in_variables(value, self.local_name(local))?;
            self.initialise_late(local, place);
            return Ok(Place::UNIT);
        }
        let place = self.scoped(Holds::Operands, |this| {
            this.hold(&value);
            this.place_for(target, true)
        })?;
        let place = if matches!(target, Expr::Local(_)) { place } else { self.writable(place)? };
        self.at(line);
        let value = match target {
            Expr::Local(local) if let Some(&target) = self.frame.handles.get(local) => self.confirm_as(value, target),
            _ => value,
        };
        self.check_refill(&place)?;
        self.drop_place(&place)?;
        self.store(&place, value).map(|()| Place::UNIT)
    }

    /// Binds a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &'static Pattern, place: Place) -> Flow<()> {
        let mut names = Vec::new();
        if pattern.any(&|part| matches!(part, Pattern::Or(_))) {
            names = self.select(pattern, &place, None).and_then(|it| self.selected_names(pattern, &place, &it))?;
        } else {
            self.collect_names((pattern, place), false, &Vec::new(), &mut names)?;
        }
        self.bind_names(&names)
    }

    pub(super) fn bind_names(&mut self, names: &[Name]) -> Flow<()> {
        for &Name { local, is_mutable, ref source } in names {
            let (name, value) = (self.local_name(local), self.take(source)?);
            if let Place::Value(value) = value {
                self.module.values[value.0].name.get_or_insert(name);
            }
            let handle = self.certain_target(&value).map(|target| (local, target));
            self.frame.handles.extend(handle);
            let needs_drop = value.needs_drop();
            if needs_drop {
                self.own_local(local);
            }
            let place =
                if is_mutable || needs_drop { self.in_variables(value, name)? } else { self.settle(&value, name)? };
            self.frame.locals.insert(local, place);
        }
        Ok(())
    }
}
