//! When values are dropped: the scopes of variables, temporaries and operands, as rustc has them.

use amp_syntax::tree::{Binding, Expr, Local, Pattern};

use super::place::Place;
use super::{Flow, Specialiser};

/// What a scope is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Variables,
    Temporaries,
    /// Values on their way into a call or a constructor. Only a jump out of the scope drops them.
    Operands,
}

pub(super) struct Scope {
    holds: Holds,
    /// In order of creation.
    owners: Vec<Owner>,
    /// The owners that some path through the scope may never fill.
    late: Vec<Place>,
}

#[derive(Clone)]
enum Owner {
    Local(Local),
    Place(Place),
    Value(Place),
}

impl Specialiser {
    /// Runs `fill` in a new scope, and then drops what that owns.
    pub(super) fn scoped<T>(&mut self, holds: Holds, fill: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let (start, outer) = (self.block.len(), self.frame.scopes.len());
        self.frame.scopes.push(Scope { holds, owners: Vec::new(), late: Vec::new() });
        let mut outcome = fill(self);
        if holds != Holds::Operands {
            outcome = outcome.and_then(|value| self.drop_scopes(outer).map(|()| value));
        }
        let Scope { late, .. } = self.frame.scopes.pop().expect("scopes are pushed and popped in pairs");
        if !late.is_empty() {
            let (lowering, _) = self.nested(|this| late.iter().try_for_each(|place| this.lower_flags(place)))?;
            self.block.splice(start..start, lowering);
        }
        outcome
    }

    /// The value of an expression whose temporaries end with it.
    pub(super) fn full_value(&mut self, expr: &'static Expr) -> Flow {
        self.scoped(Holds::Temporaries, |this| this.value(expr))
    }

    /// Drops what is owned in all but the `outer` outermost scopes, newest first.
    pub(super) fn drop_scopes(&mut self, outer: usize) -> Flow<()> {
        let owners: Vec<_> = self.frame.scopes[outer..].iter().flat_map(|scope| scope.owners.clone()).collect();
        owners.into_iter().rev().try_for_each(|owner| match owner {
            Owner::Local(local) => self.frame.locals.get(&local).cloned().map_or(Ok(()), |it| self.drop_place(&it)),
            Owner::Place(place) => self.drop_place(&place),
            Owner::Value(value) => self.drop_value(value),
        })
    }

    /// How much the innermost block owns so far.
    pub(super) fn mark_owners(&self) -> usize {
        self.frame.scopes[self.innermost(Holds::Variables)].owners.len()
    }

    /// Drops the temporaries of a statement that began at `mark`, the extended ones too, and leaves them moved.
    pub(super) fn drop_early(&mut self, mark: usize) -> Flow<()> {
        let [block, statement] =
            [Holds::Variables, Holds::Temporaries].map(|it| &self.frame.scopes[self.innermost(it)]);
        for owner in [&block.owners[mark..], &statement.owners].concat().into_iter().rev() {
            if let Owner::Place(place) = owner {
                self.drop_place(&place).and_then(|()| self.lower_flags(&place))?;
            }
        }
        Ok(())
    }

    fn innermost(&self, holds: Holds) -> usize {
        self.frame.scopes.iter().rposition(|scope| scope.holds == holds).expect("a body opens a scope of each kind")
    }

    fn add_owner(&mut self, holds: Holds, owner: Owner) {
        let scope = self.innermost(holds);
        self.frame.scopes[scope].owners.push(owner);
    }

    pub(super) fn hold(&mut self, operand: &Place) {
        if operand.needs_drop() {
            self.add_owner(Holds::Operands, Owner::Value(operand.clone()));
        }
    }

    pub(super) fn own_local(&mut self, local: Local) {
        self.add_owner(Holds::Variables, Owner::Local(local));
    }

    /// A home for a value, as a variable with no name.
    pub(super) fn own(&mut self, value: Place) -> Flow {
        if !value.needs_drop() {
            return Ok(value);
        }
        let place = self.in_variables(value, "owned")?;
        self.add_owner(Holds::Variables, Owner::Place(place.clone()));
        Ok(place)
    }

    /// Gives a variable that was declared with no value its place.
    pub(super) fn initialise_late(&mut self, local: Local, place: Place) {
        let declares =
            |scope: &&mut Scope| scope.owners.iter().any(|it| matches!(it, Owner::Local(of) if *of == local));
        if let Some(scope) = self.frame.scopes.iter_mut().rfind(declares).filter(|_| place.needs_drop()) {
            scope.late.push(place.clone());
        }
        self.frame.locals.insert(local, place);
    }

    pub(super) fn count_late_owners(&self) -> usize {
        self.frame.scopes.iter().map(|scope| scope.late.len()).sum()
    }

    /// A home for the value of `expr`, which is used as a place.
    pub(super) fn temporary(&mut self, expr: &'static Expr, value: Place) -> Flow {
        if !value.needs_drop() {
            return Ok(value);
        }
        let place = self.in_variables(value, "temporary")?;
        let extended = self.frame.extended.get(&std::ptr::from_ref(expr)).copied();
        let scope = extended.unwrap_or_else(|| self.innermost(Holds::Temporaries));
        let Scope { owners, late, .. } = &mut self.frame.scopes[scope];
        owners.push(Owner::Place(place.clone()));
        late.push(place.clone());
        Ok(place)
    }

    /// Notes the temporaries that `let pattern = value` keeps alive as long as its variables.
    pub(super) fn extend_temporaries(&mut self, pattern: &Pattern, value: &'static Expr) {
        let mut places = if borrows(pattern) { vec![value] } else { Vec::new() };
        borrowed_places(value, &mut places);
        let scope = self.innermost(Holds::Variables);
        for mut place in places {
            while let Expr::Field(base, ..)
            | Expr::Index(base, ..)
            | Expr::Deref(base, ..)
            | Expr::Borrow(base)
            | Expr::BorrowMut(base) = *place
            {
                place = base;
            }
            self.frame.extended.insert(place, scope);
        }
    }
}

fn borrows(pattern: &Pattern) -> bool {
    match *pattern {
        Pattern::Bind(_, binding, _) => matches!(binding, Binding::Reference | Binding::MutableReference),
        Pattern::Deref(_) => false,
        _ => pattern.parts().into_iter().any(borrows),
    }
}

/// Finds what the Reference calls the operands of extending borrow expressions.
fn borrowed_places(expr: &'static Expr, places: &mut Vec<&'static Expr>) {
    match *expr {
        Expr::Borrow(place) | Expr::BorrowMut(place) => {
            places.push(place);
            borrowed_places(place, places);
        }
        Expr::Tuple(parts) | Expr::Array(parts) => parts.iter().for_each(|part| borrowed_places(part, places)),
        Expr::Match(_, arms) => arms.iter().for_each(|arm| borrowed_places(&arm.body, places)),
        Expr::Struct(_, _, fields, _) => fields.iter().for_each(|(_, field)| borrowed_places(field, places)),
        Expr::Block(_, Some((_, value))) | Expr::Labelled(_, value) => borrowed_places(value, places),
        Expr::If(_, then, otherwise) => {
            otherwise.into_iter().chain([then]).for_each(|arm| borrowed_places(arm, places))
        }
        _ => {}
    }
}
