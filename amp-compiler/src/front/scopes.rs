//! What is to be dropped when: the scopes of variables, temporaries and operands, as rustc has them.

use std::collections::HashMap;

use amp_syntax::tree::{Binding, Expr, Local, Pattern};

use super::values::Place;

/// The open scopes of one call.
#[derive(Default)]
pub struct Scopes {
    /// Innermost last.
    stack: Vec<Scope>,
    /// The temporaries that a `let` keeps alive, and the index of the scope that each lives in.
    extended: HashMap<*const Expr, usize>,
}

/// What a scope is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Variables,
    Temporaries,
    /// Values on their way into a call or a constructor. Only a jump out of the scope drops them.
    Operands,
}

struct Scope {
    holds: Holds,
    /// In order of creation.
    owners: Vec<Owner>,
    /// The owners that some path through the scope may never initialise.
    maybe_uninit: Vec<Place>,
}

/// Something that a scope drops.
#[derive(Clone)]
pub enum Owner {
    Local(Local),
    Place(Place),
    Value(Place),
}

impl Scopes {
    pub fn open(&mut self, holds: Holds) {
        self.stack.push(Scope { holds, owners: Vec::new(), maybe_uninit: Vec::new() });
    }

    /// Returns the places whose drop flags must be cleared where the scope starts.
    pub fn close(&mut self) -> Vec<Place> {
        self.stack.pop().expect("a scope is open").maybe_uninit
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    /// What all but the `depth` outermost scopes own, in the order to drop it.
    pub fn owners_beyond(&self, depth: usize) -> Vec<Owner> {
        self.stack[depth..].iter().flat_map(|scope| &scope.owners).rev().cloned().collect()
    }

    /// Adds to the innermost scope of this kind.
    pub fn add(&mut self, holds: Holds, owner: Owner) {
        let scope = self.innermost(holds);
        self.stack[scope].owners.push(owner);
    }

    pub fn add_operands<'a>(&mut self, operands: impl IntoIterator<Item = &'a Place>) {
        for operand in operands.into_iter().filter(|operand| operand.needs_drop()) {
            self.add(Holds::Operands, Owner::Value(operand.clone()));
        }
    }

    /// Adds the place that holds the value of `expr`.
    pub fn add_temporary(&mut self, expr: *const Expr, place: &Place) {
        let scope = self.extended.get(&expr).copied().unwrap_or_else(|| self.innermost(Holds::Temporaries));
        self.stack[scope].owners.push(Owner::Place(place.clone()));
        self.stack[scope].maybe_uninit.push(place.clone());
    }

    /// Notes the first assignment after `let local;`, which other paths may skip.
    pub fn initialise(&mut self, local: Local, place: &Place) {
        let is_local = |owner: &Owner| matches!(owner, Owner::Local(other) if *other == local);
        if let Some(scope) = self.stack.iter_mut().rfind(|scope| scope.owners.iter().any(is_local))
            && place.needs_drop()
        {
            scope.maybe_uninit.push(place.clone());
        }
    }

    pub fn count_maybe_uninit(&self) -> usize {
        self.stack.iter().map(|scope| scope.maybe_uninit.len()).sum()
    }

    /// How much the innermost block owns so far.
    pub fn mark(&self) -> usize {
        self.stack[self.innermost(Holds::Variables)].owners.len()
    }

    /// The temporaries of the statement that began at `mark`, the extended ones too, in the order to drop them.
    pub fn temporaries_since(&self, mark: usize) -> Vec<Place> {
        let [block, statement] = [Holds::Variables, Holds::Temporaries].map(|it| &self.stack[self.innermost(it)]);
        let owners = block.owners[mark..].iter().chain(&statement.owners).rev();
        owners.filter_map(|owner| if let Owner::Place(place) = owner { Some(place.clone()) } else { None }).collect()
    }

    /// Notes the temporaries that `let pattern = value` keeps alive as long as its variables.
    pub fn extend_temporaries(&mut self, pattern: &Pattern, value: &'static Expr) {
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
            self.extended.insert(place, scope);
        }
    }

    fn innermost(&self, holds: Holds) -> usize {
        self.stack.iter().rposition(|scope| scope.holds == holds).expect("a body opens a scope of each kind")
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
