//! Loading, storing and projecting places.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Kind, Scalar};

use super::place::{Origin, Place};
use super::{Flow, Specialiser, Stop};
use crate::ir::{Expr, Op, Pointer, Root, Statement, Ty, Value, Variable, VariableData};

/// The most scalars in one local array. WGSL promises a function only 8,192 bytes of locals.
pub(super) const MAX_ARRAY_WORDS: usize = 2048;

const OUT_OF_BOUNDS: &str = "index out of bounds: the len is {} but the index is {}";

impl Specialiser {
    pub(super) fn variable(&mut self, ty: Ty, name: &'static str) -> Variable {
        self.splits.made_at.push(self.splits.nesting);
        let variables = &mut self.program.module.variables;
        variables.push(VariableData { ty, name });
        Variable(variables.len() - 1)
    }

    /// New variables that could hold `value`.
    pub(super) fn allocate(&mut self, value: &Place, name: &'static str) -> Flow {
        Ok(self.allocate_part(value, name, false))
    }

    fn allocate_part(&mut self, value: &Place, name: &'static str, in_array: bool) -> Place {
        match value {
            Place::Value(value) => {
                Place::Variable(self.variable(self.program.module[*value].ty.clone(), name), Vec::new())
            }
            Place::Reference(_) => self.new_slot(name, in_array),
            _ => {
                let in_array = in_array || matches!(value, Place::Array(..));
                value.with_parts(value.parts().iter().map(|part| self.allocate_part(part, name, in_array)).collect())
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
            Place::Value(value) if !self.program.module[*value].ty.lengths.is_empty() => {
                self.in_variables(leaf.clone(), name)
            }
            _ => Ok(leaf.clone()),
        })
    }

    /// The place itself, or a copy if it is a temporary that has no variables yet.
    pub(super) fn writable(&mut self, place: Place) -> Flow {
        let is_temporary = |leaf: &Place| {
            matches!(leaf, Place::Value(_) | Place::Reference(_) | Place::Stored(Origin::Constant { .. }, _))
        };
        if !place.any_leaf(&is_temporary) {
            return Ok(place);
        }
        let value = self.load(&place)?;
        self.in_variables(value, "temporary")
    }

    pub(super) fn load(&mut self, place: &Place) -> Flow {
        place.map_leaves(&mut |leaf| match leaf {
            Place::Variable(variable, indices) => {
                let ty = self.program.module.variables[variable.0].ty.element(indices.len());
                let pointer = Pointer { root: Root::Variable(*variable), indices: indices.clone() };
                Ok(Place::Value(self.emit(Expr::Load(pointer), ty)))
            }
            Place::Stored(origin, ty) => self.load_stored(*origin, ty.0),
            Place::Slot(slot) => Ok(self.slot_target(*slot).reference()),
            Place::Choice(..) => {
                let mut merged = None;
                self.for_each_alternative(leaf, &mut |this, alternative| {
                    let value = this.load(alternative)?;
                    this.merge(&mut merged, value, "chosen")
                })?;
                self.load(&merged.ok_or(Stop::Diverged)?)
            }
            value => Ok(value.clone()),
        })
    }

    /// Loads a scalar from behind any references.
    pub(super) fn scalar(&mut self, place: Place) -> Flow<Value> {
        let place = self.peel(place, 0);
        match self.load(&place)? {
            Place::Value(value) => Ok(value),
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
            (Place::Slot(slot), Place::Reference(target)) => self.point_slot(*slot, &target),
            (Place::Choice(..), value) => {
                self.for_each_alternative(place, &mut |this, alternative| this.store(alternative, value.clone()))
            }
            (Place::Closure(code, _), Place::Closure(other, _)) if *code != other => {
                self.error("one variable can't hold two different closures in a kernel; call each in its own branch")
            }
            (Place::Buffer(..), value) if *place == value => Ok(()),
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

    /// The array value with these elements.
    pub(super) fn compose(&mut self, elements: Vec<Place>) -> Flow {
        let len = elements.len();
        let element = if len == 0 { Place::UNIT } else { self.zip_leaves(&elements.iter().collect::<Vec<_>>())? };
        Ok(Place::Array(len, Box::new(element)))
    }

    fn zip_leaves(&mut self, elements: &[&Place]) -> Flow {
        let first = elements[0];
        if is_fixed_reference(first) && elements.iter().all(|other| *other == first) {
            return Ok(first.clone());
        }
        if first.is_leaf() {
            let values = elements.iter().map(|element| self.array_leaf(element)).collect::<Flow<Vec<_>>>()?;
            return self.array_op(Op::Compose, &values, values.len());
        }
        if elements.iter().any(|other| matches!((first, other), (Place::Closure(a, _), Place::Closure(b, _)) if a != b))
        {
            return self.error("an array in a kernel can't hold different closures; use a tuple");
        }
        let column = |k| elements.iter().map(|element| &element.parts()[k]).collect::<Vec<_>>();
        let parts = (0..first.parts().len()).map(|k| self.zip_leaves(&column(k))).collect::<Flow<_>>()?;
        Ok(first.with_parts(parts))
    }

    pub(super) fn repeat(&mut self, element: &Place, len: usize) -> Flow {
        if len == 0 {
            return self.compose(Vec::new());
        }
        let element = element.map_leaves(&mut |leaf| {
            if is_fixed_reference(leaf) {
                Ok(leaf.clone())
            } else {
                self.array_op(Op::Splat, &[self.array_leaf(leaf)?], len)
            }
        })?;
        Ok(Place::Array(len, Box::new(element)))
    }

    fn array_leaf(&self, leaf: &Place) -> Flow<Value> {
        match leaf {
            Place::Value(value) => Ok(*value),
            _ => self.refuse_references_in_array(),
        }
    }

    pub(super) fn refuse_references_in_array<T>(&self) -> Flow<T> {
        self.error("a fixed array in a kernel can't hold references or `Array`s; use a tuple or a struct")
    }

    fn array_op(&mut self, op: Op, operands: &[Value], len: usize) -> Flow {
        let ty = self.program.module[operands[0]].ty.array(len);
        self.check_array_size(ty.words())?;
        Ok(Place::Value(self.op(op, operands, ty)))
    }

    pub(super) fn check_array_size(&self, words: usize) -> Flow<()> {
        if words > MAX_ARRAY_WORDS {
            return self.error(format!(
                "a local array holds {words} numbers, and the limit is {MAX_ARRAY_WORDS}; keep it in an `Array`"
            ));
        }
        Ok(())
    }

    /// `place.name`, through any references.
    pub(super) fn field(&mut self, place: Place, name: &str) -> Flow {
        self.project(place, &mut |this, place| match place {
            Place::Record(form, mut fields) => match form.position(name) {
                Some(position) if position < fields.len() => Ok(fields.swap_remove(position)),
                _ => this.unexpected(&format!("a field `{name}`")),
            },
            _ => this.unexpected("a struct or a tuple"),
        })
    }

    /// Applies a projection, which has no effects, to each place that `place` may lead to.
    fn project(&mut self, place: Place, step: &mut impl FnMut(&mut Self, Place) -> Flow) -> Flow {
        match self.peel(place, 0) {
            Place::Choice(selector, alternatives) => {
                let alternatives = alternatives.into_iter().map(|alternative| self.project(alternative, step));
                Ok(Place::Choice(selector, alternatives.collect::<Flow<_>>()?))
            }
            place => step(self, place),
        }
    }

    /// How many parts a tuple or a fixed array has, and whether it is an array.
    pub(super) fn sequence_len(&self, place: &Place) -> Flow<(usize, bool)> {
        match place {
            Place::Record(..) => Ok((place.fields().len(), false)),
            Place::Array(len, _) => Ok((*len, true)),
            Place::Stored(_, ty) if let Kind::Array(_, len) = ty.0.kind => Ok((len, true)),
            Place::Choice(_, alternatives) => self.sequence_len(&alternatives[0]),
            _ => self.unexpected("a tuple or an array"),
        }
    }

    /// Part `k` of a tuple or a fixed array.
    pub(super) fn nth(&mut self, place: Place, k: usize) -> Flow {
        if !self.sequence_len(&place)?.1 {
            return self.field(place, &k.to_string());
        }
        let index = self.integer(k as i128, Scalar::Usize);
        self.project(place, &mut |this, array| this.element(&array, index))
    }

    /// The length of a fixed array or a slice, through any references.
    pub(super) fn len(&mut self, place: Place) -> Flow<Value> {
        let len = self.project(place, &mut |this, array| {
            let (len, _) = this.sequence_len(&array)?;
            Ok(Place::Value(this.integer(len as i128, Scalar::Usize)))
        })?;
        self.scalar(len)
    }

    /// `place[index]`, with its bounds checks.
    pub(super) fn index(&mut self, place: Place, index: Place) -> Flow {
        // An `Extent` is indexed as the array that it wraps.
        let place = self.project(place, &mut |_, place| match place {
            Place::Record(_, mut fields) if fields.len() == 1 => Ok(fields.remove(0)),
            place => Ok(place),
        })?;
        let indices = match index {
            Place::Array(rank, _) => (0..rank).map(|axis| self.nth_scalar(&index, axis)).collect::<Flow<_>>()?,
            index => vec![self.scalar(index)?],
        };
        self.for_each_alternative(&place, &mut |this, array| {
            for (side, index) in this.sides(array, indices.len())?.into_iter().zip(&indices) {
                let within = this.raw(BinaryOp::Lt, *index, side);
                this.require(within, OUT_OF_BOUNDS, &[side, *index]);
            }
            Ok(())
        })?;
        self.project(place, &mut |this, array| match array.parts() {
            [_, Place::Buffer(offset, element)] => {
                let sides = this.sides(&array, indices.len())?;
                Ok(this.buffer_element(*offset, element.0, &indices, &sides))
            }
            _ => this.element(&array, indices[0]),
        })
    }

    fn nth_scalar(&mut self, place: &Place, k: usize) -> Flow<Value> {
        let part = self.nth(place.clone(), k)?;
        self.scalar(part)
    }

    fn sides(&mut self, array: &Place, rank: usize) -> Flow<Vec<Value>> {
        match array.parts() {
            [extent, Place::Buffer(..)] => (0..rank).map(|axis| self.nth_scalar(extent, axis)).collect(),
            _ => Ok(vec![self.len(array.clone())?]),
        }
    }

    /// An element of a fixed array, whose index has been checked.
    fn element(&mut self, array: &Place, index: Value) -> Flow {
        let (len, _) = self.sequence_len(array)?;
        if len == 0 {
            // No element exists to give the result a shape, and the check has failed.
            return Err(Stop::Diverged);
        }
        let known = self.program.module.constant(index).map(|k| (k as usize).min(len - 1));
        let element = match array {
            Place::Stored(origin, ty) => return self.stored_element(*origin, ty.0, index, known),
            Place::Array(_, element) => element,
            _ => return self.unexpected("an array"),
        };
        let element = if known.is_some() { (**element).clone() } else { self.settle(element, "table")? };
        element.map_leaves(&mut |leaf| match (leaf, known) {
            (Place::Variable(variable, indices), _) => {
                Ok(Place::Variable(*variable, [&indices[..], &[index]].concat()))
            }
            (Place::Value(value), Some(k)) => {
                let ty = self.program.module[*value].ty.element(1);
                Ok(Place::Value(self.op(Op::Extract(k), &[*value], ty)))
            }
            (Place::Reference(_) | Place::Slot(_), _) => Ok(leaf.clone()),
            _ => self.unexpected("an array of numbers"),
        })
    }
}

/// Whether it is a reference that no run-time value completes. All elements of an array may share one.
fn is_fixed_reference(leaf: &Place) -> bool {
    matches!(leaf, Place::Reference(_)) && leaf.clone().take_values().1.is_empty()
}
