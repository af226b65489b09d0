//! Loading, storing and projecting places.

use super::place::{Origin, Place};
use super::{Flow, Specialiser, Stop};
use crate::ir::{Expr, Pointer, Root, Statement, Ty, Value, Variable, VariableData};

impl Specialiser {
    pub(super) fn variable(&mut self, ty: Ty, name: &'static str) -> Variable {
        self.splits.made_at.push(self.splits.nesting);
        let variables = &mut self.module.variables;
        variables.push(VariableData { ty, name, is_result: false });
        Variable(variables.len() - 1)
    }

    /// New variables that could hold `value`.
    pub(super) fn allocate(&mut self, value: &Place, name: &'static str) -> Flow {
        Ok(self.allocate_within(value, name, &[], &[]))
    }

    /// As [`Self::allocate`], within arrays of these `lengths`. The value is an element of the `outer` ones.
    pub(super) fn allocate_within(
        &mut self,
        value: &Place,
        name: &'static str,
        outer: &[usize],
        lengths: &[usize],
    ) -> Place {
        match value {
            Place::Value(value) => {
                let ty = outer.iter().rfold(self.module[*value].ty.clone(), |ty, len| ty.array(*len));
                Place::Variable(self.variable(ty, name), Vec::new())
            }
            Place::Reference(_) | Place::Each(_) => self.new_slots(value, name, outer, lengths),
            Place::Absent => self.new_late(name, lengths),
            _ => {
                let lengths = if let Place::Array(len, _) = value { &[lengths, &[*len]].concat() } else { lengths };
                let parts = value.parts().iter().map(|part| self.allocate_within(part, name, outer, lengths));
                value.with_parts(parts.collect())
            }
        }
    }

    /// A mutable home for a value.
    pub(super) fn in_variables(&mut self, value: Place, name: &'static str) -> Flow {
        let place = self.allocate(&value, name)?;
        self.store(&place, value)?;
        Ok(place)
    }

    /// An immutable home for a value. Only its arrays need variables, to be indexed.
    pub(super) fn settle(&mut self, value: &Place, name: &'static str) -> Flow {
        value.map_leaves(&mut |leaf| match leaf {
            Place::Value(value) if !self.module[*value].ty.lengths.is_empty() => self.in_variables(leaf.clone(), name),
            _ => Ok(leaf.clone()),
        })
    }

    /// The place itself, or a copy if it is a temporary that has no variables yet.
    pub(super) fn writable(&mut self, place: Place) -> Flow {
        let is_temporary = |leaf: &Place| {
            matches!(
                leaf,
                Place::Value(_) | Place::Reference(_) | Place::Absent | Place::Stored(Origin::Constant { .. }, _)
            )
        };
        if !place.any_leaf(&is_temporary) || self.is_captured_by_kernel(&place) {
            return Ok(place);
        }
        let value = self.load(&place)?;
        self.in_variables(value, "temporary")
    }

    /// Whether the place is, or lies in, a capture. A change to a copy of it would be lost with no error.
    fn is_captured_by_kernel(&self, place: &Place) -> bool {
        let mut captures = (0..).zip(self.frame.instance.definition.captures).map(|(local, _)| local);
        place.any_leaf(&|leaf| matches!(leaf, Place::Stored(Origin::Captures(_), _)))
            || captures.any(|local| self.frame.locals.get(&local) == Some(place))
    }

    pub(super) fn load(&mut self, place: &Place) -> Flow {
        let mut value = place.map_leaves(&mut |leaf| match leaf {
            Place::Variable(variable, indices) => {
                let ty = self.module.variables[variable.0].ty.element(indices.len());
                let pointer = Pointer { root: Root::Variable(*variable), indices: indices.clone() };
                Ok(Place::Value(self.emit(Expr::Load(pointer), ty)))
            }
            Place::Stored(origin, ty) => self.load_stored(*origin, ty.0),
            Place::Slot(slot, since) => Ok(self.slot_target(*slot, *since).reference()),
            Place::Late(late, indices) => {
                self.late_place(*late, indices).map_or(Ok(Place::Absent), |it| self.load(&it))
            }
            Place::Slice(..) => {
                let elements = self.elements(leaf)?.iter().map(|element| self.load(element)).collect::<Flow<_>>()?;
                self.compose(elements)
            }
            Place::Choice(..) => {
                let mut merged = None;
                self.for_each_alternative(leaf, &mut |this, alternative| {
                    let value = this.load(alternative)?;
                    this.merge(&mut merged, value, "chosen")
                })?;
                self.load(&merged.ok_or(Stop::Diverged)?)
            }
            value => Ok(value.clone()),
        })?;
        // The doubt was about the reference that led here.
        if let Place::Record(form, _) = &mut value {
            form.doubted_since = None;
        }
        Ok(value)
    }

    /// Loads a scalar from behind any references.
    pub(super) fn scalar(&mut self, place: Place) -> Flow<Value> {
        let place = self.through_deref(place, false, &|_| false)?;
        match self.load(&place)? {
            Place::Value(value) => Ok(value),
            Place::Absent => self.unreachable(),
            _ => self.unexpected("a number or a `bool`"),
        }
    }

    /// Stores one of several values that reach the same point. The first gives the shape.
    pub(super) fn merge(&mut self, merged: &mut Option<Place>, value: Place, name: &'static str) -> Flow<()> {
        let place = match merged {
            Some(place) => place,
            None => merged.insert(self.allocate(&value, name)?),
        };
        self.store(place, value)
    }

    pub(super) fn store(&mut self, place: &Place, value: Place) -> Flow<()> {
        match (place, value) {
            (Place::Variable(variable, indices), Place::Value(value)) => {
                let pointer = Pointer { root: Root::Variable(*variable), indices: indices.clone() };
                self.block.push(Statement::Store(pointer, value));
                Ok(())
            }
            (Place::Stored(origin, ty), value) => self.store_stored(*origin, ty.0, value),
            // An element of a buffer is written whole, so that nothing of a faulted one is left.
            (_, Place::Absent) => place.parts().iter().try_for_each(|part| self.store(part, Place::Absent)),
            (Place::Late(late, indices), value) => self.store_late(*late, indices, value),
            (Place::Slice(..), value) => {
                let pairs = self.elements(place)?.into_iter().zip(self.elements(&value)?);
                pairs.into_iter().try_for_each(|(place, part)| self.load(&part).and_then(|it| self.store(&place, it)))
            }
            (Place::Slot(slot, _), Place::Reference(target)) => self.point_slot(*slot, &target),
            (Place::Choice(..), value) => {
                self.for_each_alternative(place, &mut |this, alternative| this.store(alternative, value.clone()))
            }
            (Place::Closure(code, _), Place::Closure(other, _)) if *code != other => {
                self.error("one variable can't hold two different closures in a kernel; call each in its own branch")
            }
            (Place::Buffer(..) | Place::Text(_), value) if *place == value => Ok(()),
            (Place::Buffer(..) | Place::Reference(_), _) => self.refuse_change_of_capture(),
            (place, value) if !place.is_leaf() && place.parts().len() == value.parts().len() => {
                place.parts().iter().zip(value.parts()).try_for_each(|(place, part)| self.store(place, part.clone()))
            }
            _ => self.unexpected("a place that can hold the value"),
        }
    }

    pub(super) fn refuse_change_of_capture<T>(&self) -> Flow<T> {
        self.error("a kernel can't change a captured variable or replace an array; write to an element of an `Array`")
    }

    /// `place.name`, through any references.
    pub(super) fn field(&mut self, place: Place, name: &str) -> Flow {
        let place = self.through_deref(place, false, &|form| form.has_field(name))?;
        self.project(place, &mut |this, place| match place {
            Place::Record(form, mut fields) => match form.position(name) {
                Some(position) if position < fields.len() => Ok(fields.swap_remove(position)),
                _ => this.unexpected(&format!("a field `{name}`")),
            },
            _ => this.unexpected("a struct or a tuple"),
        })
    }

    /// Applies a projection, which has no effects, to each place that `place` may lead to.
    pub(super) fn project(&mut self, place: Place, step: &mut impl FnMut(&mut Self, Place) -> Flow) -> Flow {
        match self.peel(place, 0) {
            Place::Choice(selector, alternatives) => {
                let alternatives = alternatives.into_iter().map(|alternative| self.project(alternative, step));
                let choice = Place::Choice(selector, alternatives.collect::<Flow<_>>()?);
                Ok(if *choice.any_alternative() == Place::Absent { Place::Absent } else { choice })
            }
            Place::Absent => Ok(Place::Absent),
            place => step(self, place),
        }
    }

    /// The place, where a thread has reached it.
    pub(super) fn present(&mut self, place: Place) -> Flow {
        if place == Place::Absent { self.unreachable() } else { Ok(place) }
    }
}
