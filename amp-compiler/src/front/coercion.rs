//! Tells, in a tiled kernel, a handle to tile memory from a reference that rustc has coerced it to.
//!
//! Only the handle may live across a barrier, and no syntax shows a coercion. So a reference to anything with a `Deref`
//! is *in doubt* from the moment that it is an expression's value, until one of rustc's types shows it unchanged. If its
//! `deref` is called while it is in doubt, that counts as done at that moment.
//!
//! A moment is an IR value that nothing reads. It passes through variables as the position of an element does, and
//! `analysis/borrows.rs` follows both.

use amp_syntax::tree::{BinaryOp, FactId};
use amp_syntax::{Fact, Identity, Scalar, TypeKey};

use super::place::{Form, Place};
use super::{Flow, Specialiser};
use crate::ir::{Expr, Memory, Op, Statement, Value};

impl Specialiser {
    fn may_be_coerced(&self, place: &Place) -> bool {
        self.module.tile.is_some() && !self.all_forms_behind(place, &|form| !form.has_deref())
    }

    /// A value that has come to where rustc may coerce it.
    pub(super) fn doubt(&mut self, mut value: Place) -> Place {
        // The library coerces none of the user's types. `#[track_caller]` makes the user's code transparent too.
        let definition = self.frame.instance.definition;
        let is_library = definition.transparent && definition.location.in_library;
        if !is_library && self.may_be_coerced(&value) && self.depth(&value) > 0 {
            self.doubt_from(&mut value, None);
        }
        value
    }

    /// Ends the doubt about a place if `ty`, which rustc gives it, leads to the same type as ours.
    pub(super) fn confirm(&mut self, place: Place, ty: &TypeKey) -> Place {
        self.confirm_if(place, &|form| form.is_behind(ty))
    }

    /// As [`Self::confirm`], for a place that is known to lead to a `target`.
    pub(super) fn confirm_as(&mut self, place: Place, target: Identity) -> Place {
        self.confirm_if(place, &|form| form.user.as_ref().is_some_and(|user| user.identity == target))
    }

    fn confirm_if(&mut self, mut place: Place, is_unchanged: &dyn Fn(&Form) -> bool) -> Place {
        if self.may_be_coerced(&place) && self.all_forms_behind(&place, is_unchanged) {
            self.end_doubt(&mut place);
        }
        place
    }

    /// As [`Self::confirm`], for the type in a fact.
    pub(super) fn confirm_by(&mut self, place: Place, ty: FactId) -> Place {
        if let Fact::Type(ty) = *self.fact(ty) { self.confirm(place, &ty) } else { place }
    }

    /// What a reference leads to, if that has a `Deref` and is beyond doubt.
    pub(super) fn certain_target(&self, value: &Place) -> Option<Identity> {
        let Place::Reference(target) = value else { return None };
        let Place::Record(form @ Form { doubted_since: None, .. }, _) = &**target else { return None };
        form.user.as_ref().filter(|_| form.has_deref()).map(|user| user.identity)
    }

    /// A value that is given this type. That leaves no doubt, if it is a reference.
    pub(super) fn as_type(&mut self, value: Place, ty: TypeKey) -> Flow {
        if ty.depth > 0 && self.may_be_coerced(&value) { self.coerce_to(value, ty, false) } else { Ok(value) }
    }

    /// As [`Self::as_type`], for the type in a fact.
    pub(super) fn as_type_in(&mut self, value: Place, ty: FactId) -> Flow {
        let Fact::Type(ty) = *self.fact(ty) else { return self.unexpected("a type") };
        self.as_type(value, ty)
    }

    /// What `deref` has returned, as if it had been called at an earlier moment.
    pub(super) fn backdate(&mut self, mut reference: Place, since: Value) -> Place {
        let memory = self.borrowed_memory([&reference].into_iter());
        self.backdated.extend(memory.iter().map(|memory| (since, *memory)));
        self.moment(&[since], memory);
        self.doubt_from(&mut reference, Some(since));
        reference
    }

    /// The moments since which the function's variables have held references in doubt.
    pub(super) fn doubts_of_locals(&mut self) -> Vec<Value> {
        let (mut moments, mut variables) = (Vec::new(), Vec::new());
        for place in self.reachable(self.frame.locals.values()) {
            match place {
                Place::Record(form, _) => moments.extend(form.doubted_since),
                Place::Slot(slot, since) => {
                    moments.extend(*since);
                    variables.extend(self.slots[*slot].doubted_since);
                }
                _ => {}
            }
        }
        moments.extend(variables.into_iter().map(|variable| self.load_variable(variable)));
        moments
    }

    /// A call holds its arguments to its end. Those in doubt may be behind each `deref` that it has backdated to before
    /// its start, when there were this many of those and this many values.
    pub(super) fn hold_to_end(&mut self, doubts: Vec<Value>, (backdated, values): (usize, usize)) {
        let earlier = self.backdated[backdated..].iter().filter(|(since, _)| !self.is_moment_after(*since, values));
        let memory: Vec<_> = earlier.map(|(_, memory)| *memory).collect();
        for since in doubts {
            self.moment(&[since], memory.clone());
        }
    }

    fn is_moment_after(&self, moment: Value, values: usize) -> bool {
        match &self.module[moment].expr {
            Expr::Op(_, operands) => moment.0 >= values && operands.iter().all(|it| self.is_moment_after(*it, values)),
            expr => matches!(expr, Expr::Constant(_)),
        }
    }

    /// The earliest of now and up to two moments. If threads share the `memory`, no barrier may have come since then.
    fn moment(&mut self, others: &[Value], memory: Vec<Memory>) -> Value {
        let operands = [others.first(), others.get(1)].map(|since| self.moment_or_none(since.copied()));
        let moment = self.emit(Expr::Op(Op::Binary(BinaryOp::BitOr), operands.into()), Scalar::Bool);
        self.tiles.moments.insert(moment, memory);
        moment
    }

    /// What a variable holds for a moment, or for no doubt.
    fn moment_or_none(&mut self, since: Option<Value>) -> Value {
        since.unwrap_or_else(|| self.integer(0, Scalar::Bool))
    }

    /// Puts a place in doubt from now, or from an earlier moment.
    pub(super) fn doubt_from(&mut self, place: &mut Place, earlier: Option<Value>) {
        place.for_each_referent(&mut |referent| {
            let since = match referent {
                Place::Record(form, _) if form.has_deref() => &mut form.doubted_since,
                Place::Slot(_, since) => since,
                _ => return,
            };
            *since = Some(self.moment(&Vec::from_iter(earlier.into_iter().chain(*since)), Vec::new()));
        });
    }

    fn end_doubt(&mut self, place: &mut Place) {
        place.for_each_referent(&mut |referent| match referent {
            Place::Record(form, _) => form.doubted_since = None,
            Place::Slot(slot, since) => {
                *since = None;
                self.store_moment(*slot, None);
                // These may lead to more slots.
                let targets: Vec<_> = self.targets(*slot).cloned().collect();
                targets.into_iter().for_each(|mut target| self.end_doubt(&mut target));
            }
            _ => {}
        });
    }

    fn store_moment(&mut self, slot: usize, since: Option<Value>) {
        if let Some(variable) = self.slots[slot].doubted_since {
            let since = self.moment_or_none(since);
            self.block.push(Statement::Store(variable.into(), since));
        }
    }

    /// Moves the doubt about a slot's next target to a variable of the slot's, so that it makes no new shape.
    pub(super) fn store_doubt(&mut self, slot: usize, target: &mut Place) {
        let mut since = None;
        target.for_each_referent(&mut |referent| match referent {
            Place::Record(form, _) if form.has_deref() && self.module.tile.is_some() => {
                if self.slots[slot].doubted_since.is_none() {
                    self.slots[slot].doubted_since = Some(self.variable(Scalar::Bool.into(), "doubt"));
                }
                since = match (since, form.doubted_since.take()) {
                    (Some(one), Some(other)) if one != other => Some(self.moment(&[one, other], Vec::new())),
                    (one, other) => one.or(other),
                };
            }
            _ => {}
        });
        self.store_moment(slot, since);
    }

    /// Undoes [`Self::store_doubt`].
    pub(super) fn load_doubt(&mut self, slot: usize, mut target: Place) -> Place {
        let Some(variable) = self.slots[slot].doubted_since else { return target };
        let since = self.load_variable(variable);
        target.for_each_referent(&mut |referent| match referent {
            Place::Record(form, _) if form.has_deref() => form.doubted_since = Some(since),
            _ => {}
        });
        target
    }
}
