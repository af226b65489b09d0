//! References, which the IR lacks.
//!
//! A reference is the place it names. A variable that holds one is a [`Slot`]: it lists each
//! target that is ever stored in it, and keeps in IR variables which one is current.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::place::{Form, Origin, Place};
use super::{Flow, Specialiser, Stop};
use crate::ir::{Expr, Memory, Statement, Value, Variable};

pub(super) struct Slot {
    selector: Variable,
    /// Whether every element of an array shares it, so that it can have only one target.
    is_shared: bool,
    /// Each target without its values, and the variables that hold those.
    targets: Vec<(Place, Vec<Variable>)>,
    /// Holds the current target's [`Form::doubted_since`].
    pub doubted_since: Option<Variable>,
}

impl Specialiser {
    pub(super) fn new_slot(&mut self, name: &'static str, is_shared: bool) -> Place {
        let selector = self.variable(Scalar::U32.into(), name);
        self.slots.push(Slot { selector, is_shared, targets: Vec::new(), doubted_since: None });
        Place::Slot(self.slots.len() - 1, None)
    }

    /// How many targets the first `slots` slots have between them.
    pub(super) fn count_targets(&self, slots: usize) -> usize {
        self.slots[..slots].iter().map(|slot| slot.targets.len()).sum()
    }

    /// Each place that a slot may name, without its values.
    pub(super) fn targets(&self, slot: usize) -> impl Iterator<Item = &Place> {
        self.slots[slot].targets.iter().map(|(shape, _)| shape)
    }

    pub(super) fn point_slot(&mut self, slot: usize, target: &Place) -> Flow<()> {
        self.for_each_alternative(target, &mut |this, target| {
            let mut target = target.clone();
            this.store_doubt(slot, &mut target);
            let (shape, values) = target.take_values();
            let position = this.target_position(slot, shape, &values);
            if this.slots[slot].is_shared && (position > 0 || !values.is_empty()) {
                return this.refuse_references_in_array();
            }
            let number = this.integer(position as i128, Scalar::U32);
            let Slot { selector, targets, .. } = &this.slots[slot];
            let stores = targets[position].1.iter().zip(values).chain([(selector, number)]);
            this.block.extend(stores.map(|(variable, value)| Statement::Store((*variable).into(), value)));
            Ok(())
        })
    }

    fn target_position(&mut self, slot: usize, shape: Place, values: &[Value]) -> usize {
        let module = &self.module;
        let holds = |(variable, value): (&Variable, &Value)| module.variables[variable.0].ty == module[*value].ty;
        let fits =
            |(known, variables): &(Place, Vec<Variable>)| *known == shape && variables.iter().zip(values).all(holds);
        self.slots[slot].targets.iter().position(fits).unwrap_or_else(|| {
            // With variables of its own, a target that is not current would seem to be held across a barrier.
            let in_tile = |it: &Place| matches!(it, Place::Stored(Origin::Element { buffer: Memory::Tile(_), .. }, _));
            let alike = self.slots[slot].targets.iter().find(|(known, _)| in_tile(known) && in_tile(&shape));
            let variables = alike.map(|(_, variables)| variables.clone()).unwrap_or_else(|| {
                values.iter().map(|value| self.variable(self.module[*value].ty.clone(), "at")).collect()
            });
            self.slots[slot].targets.push((shape, variables));
            self.slots[slot].targets.len() - 1
        })
    }

    /// The place that a slot names now.
    pub(super) fn slot_target(&mut self, slot: usize, doubted_since: Option<Value>) -> Place {
        let mut alternatives = Vec::new();
        for (shape, variables) in self.slots[slot].targets.clone() {
            let values: Vec<_> = variables.into_iter().map(|variable| self.load_variable(variable)).collect();
            alternatives.push(shape.with_values(&values));
        }
        let target = match alternatives.len() {
            1 => alternatives.remove(0),
            _ => Place::Choice(self.load_variable(self.slots[slot].selector), alternatives),
        };
        let mut target = self.load_doubt(slot, target);
        if doubted_since.is_some() {
            self.doubt_from(&mut target, doubted_since);
        }
        target
    }

    pub(super) fn load_variable(&mut self, variable: Variable) -> Value {
        self.emit(Expr::Load(variable.into()), self.module.variables[variable.0].ty.clone())
    }

    /// Runs `act` on the place, or on each alternative of a choice, under the test that picks it.
    pub(super) fn for_each_alternative(
        &mut self,
        place: &Place,
        act: &mut dyn FnMut(&mut Self, &Place) -> Flow<()>,
    ) -> Flow<()> {
        let Place::Choice(selector, alternatives) = place else { return act(self, place) };
        let (mut continues, mut arms) = (false, Vec::new());
        // An `else` shows that one of two buffers is always picked, so that the last trip's reference is not held.
        let is_pair = self.module.tile.is_some() && alternatives.len() == 2 && !alternatives.contains(&Place::Absent);
        for (number, alternative) in alternatives.iter().enumerate().filter(|(_, place)| **place != Place::Absent) {
            let number = self.integer(number as i128, self.scalar_of(*selector));
            let chosen = self.raw(BinaryOp::Eq, *selector, number);
            let (block, end) = self.nested(|this| this.for_each_alternative(alternative, act))?;
            continues |= end.is_some();
            if is_pair {
                arms.push((chosen, block));
            } else {
                self.block.push(Statement::If(chosen, block, Vec::new()));
            }
        }
        if let Ok([(chosen, then), (_, otherwise)]) = <[_; 2]>::try_from(arms) {
            self.block.push(Statement::If(chosen, then, otherwise));
        }
        if continues { Ok(()) } else { Err(Stop::Diverged) }
    }

    /// One of the places that a slot may name, without its values.
    pub(super) fn any_target(&self, slot: usize) -> Option<&Place> {
        self.slots[slot].targets.first().map(|(target, _)| target)
    }

    /// Whether every record that the place may lead to passes the test.
    pub(super) fn all_forms_behind(&self, place: &Place, test: &dyn Fn(&Form) -> bool) -> bool {
        match place {
            Place::Record(form, _) => test(form),
            Place::Reference(target) => self.all_forms_behind(target, test),
            Place::Slot(slot, _) => self.slots[*slot].targets.iter().all(|(to, _)| self.all_forms_behind(to, test)),
            Place::Choice(_, alternatives) => alternatives.iter().all(|place| self.all_forms_behind(place, test)),
            _ => true,
        }
    }

    /// How many references deep the place's contents are.
    ///
    /// This can exceed the depth of the Rust type, since a coercion from `&&T` to `&T` leaves no
    /// trace in the syntax. So dereferencing means peeling down to the depth that rustc reports.
    pub(super) fn depth(&self, place: &Place) -> usize {
        match place {
            Place::Reference(target) => 1 + self.depth(target),
            Place::Slot(slot, _) => {
                1 + self.slots[*slot].targets.iter().map(|(to, _)| self.depth(to)).max().unwrap_or(0)
            }
            Place::Choice(_, alternatives) => alternatives.iter().map(|place| self.depth(place)).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Follows references until the contents are at most `depth` deep.
    pub(super) fn peel(&mut self, place: Place, depth: usize) -> Place {
        if self.depth(&place) <= depth {
            return place;
        }
        match place {
            Place::Reference(target) => self.peel(*target, depth),
            Place::Slot(slot, since) => {
                let target = self.slot_target(slot, since);
                self.peel(target, depth)
            }
            Place::Choice(selector, alternatives) => {
                Place::choice(selector, alternatives.into_iter().map(|place| self.peel(place, depth)).collect())
            }
            place => place,
        }
    }

    /// `&place`. References inside it are read now: a reborrow may outlive a change to them.
    pub(super) fn borrow(&mut self, place: &Place) -> Flow {
        let frozen = place.map_leaves(&mut |leaf| match leaf {
            Place::Slot(..) => self.load(leaf),
            Place::Choice(..) if self.depth(leaf) > 0 => self.load(leaf),
            Place::Late(late, indices) if let Some(shaped) = self.late_place(*late, indices) => {
                self.borrow(&shaped).map(|reference| self.target_of(reference))
            }
            _ => self.settle(leaf, "temporary"),
        })?;
        Ok(frozen.reference())
    }
}
