//! Tuples, fixed arrays and slices: their lengths, elements and parts.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Kind, Role};

use super::buffer::Container;
use super::{Flow, Form, Lens, Place, Values, column, for_each_alternative};
use crate::ir::{Message, Value};

impl Values {
    /// How many parts a tuple or a fixed array has. A slice of constant length counts as an array.
    pub fn known_len(&self, place: &Place) -> Flow<usize> {
        match place.any_alternative() {
            record @ Place::Record(..) => Ok(record.fields().len()),
            Place::Array(len, _) | Place::Lens(Lens::Array(len), ..) => Ok(*len),
            Place::Stored(_, ty) if let Kind::Array(_, len) = ty.0.kind => Ok(len),
            Place::Slice(_, _, len) if let Some(len) = self.ir.constant(*len) => Ok(len as usize),
            _ => self.ir.unexpected("a tuple or an array"),
        }
    }

    /// As [`Self::project`], for a place that is used as a fixed array or a slice.
    pub(super) fn project_sequence(&mut self, place: Place, step: &mut dyn FnMut(&mut Self, Place) -> Flow) -> Flow {
        let place = self.peel(place, 0);
        self.unsize(place).and_then(|sequence| self.project(sequence, step))
    }

    pub fn len(&mut self, place: Place) -> Flow<Value> {
        let len = self.project_sequence(place, &mut |this, array| match array {
            Place::Slice(_, _, len) => Ok(Place::Value(len)),
            _ => this.known_len(&array).map(|len| Place::Value(this.ir.index(len))),
        })?;
        self.scalar(len)
    }

    /// Part `k` of a tuple or a fixed array.
    pub fn nth(&mut self, place: &Place, k: usize) -> Flow {
        if place.form().is_some() {
            return self.field(place.clone(), &k.to_string());
        }
        let index = self.ir.index(k);
        self.element(place.clone(), index)
    }

    /// Parts `range` of a tuple or a fixed array of scalars.
    pub(super) fn scalars(&mut self, place: &Place, range: std::ops::Range<usize>) -> Flow<Vec<Value>> {
        range.map(|k| self.nth(place, k).and_then(|part| self.scalar(part))).collect()
    }

    /// Each part of a tuple or a fixed array.
    pub fn elements(&mut self, place: &Place) -> Flow<Vec<Place>> {
        (0..self.known_len(place)?).map(|k| self.nth(place, k)).collect()
    }

    /// `place[index]`, with its bounds checks.
    pub fn index(&mut self, place: Place, index: Place) -> Flow {
        // An `Extent` is indexed as the array that it wraps, and a view as its window.
        let place = self.project(place, &mut |this, place| match place {
            Place::Record(form, _) if form.user.is_some() => {
                this.ir.error("a kernel can't reach this `Index` through a `Deref`; write `(*value)[index]`")
            }
            Place::Record(Form { role: Role::Wrapper | Role::ReadOnly, .. }, mut fields) => Ok(fields.remove(0)),
            place => Ok(place),
        })?;
        let indices = self.coordinates(index)?;
        for_each_alternative(self, &place, &mut |this, array| this.check_bounds(array, &indices))?;
        let element = self.project(place, &mut |this, array| match Container::of(&array) {
            Some(container) => container.element(this, &indices),
            None => this.element(array, indices[0]),
        })?;
        self.present(element)
    }

    /// An index's number on each axis. A tiled one stands for its global one.
    pub fn coordinates(&mut self, mut index: Place) -> Flow<Vec<Value>> {
        if index.form().is_some() {
            index = self.field(index, "global").and_then(|global| self.load(&global))?;
        }
        match index {
            Place::Array(rank, _) => self.scalars(&index, 0..rank),
            index => Ok(vec![self.scalar(index)?]),
        }
    }

    fn check_bounds(&mut self, array: &Place, indices: &[Value]) -> Flow<()> {
        let sides = match Container::of(array) {
            Some(container) => self.scalars(container.extent, 0..indices.len())?,
            None => vec![self.len(array.clone())?],
        };
        for (axis, (side, index)) in sides.into_iter().zip(indices).enumerate() {
            let within = self.ir.binary(BinaryOp::Lt, *index, side);
            let message = Message::from("index out of bounds: the len is ").index().text(" but the index is ").index();
            let message = if indices.len() > 1 { message.text(format!(" on axis {axis}")) } else { message };
            self.ir.require_showing(within, message, &[side, *index]);
        }
        Ok(())
    }

    /// An element of a fixed array or a slice, with no check. An empty array's is absent.
    pub fn element(&mut self, place: Place, index: Value) -> Flow {
        self.project_sequence(place, &mut |this, array| {
            match array {
                Place::Slice(whole, start, _) => {
                    let index = this.ir.binary(BinaryOp::Add, start, index);
                    return this.element(*whole, index);
                }
                Place::Lens(lens, whole, start) => return this.element_through(lens, *whole, start, index),
                Place::Elements(elements) => return this.lent_element(elements, index),
                _ => {}
            }
            let Some(last) = this.known_len(&array)?.checked_sub(1) else { return Ok(Place::Absent) };
            match (array, this.ir.constant(index).map(|k| (k as usize).min(last))) {
                (Place::Stored(origin, ty), _) => this.stored_element(origin, ty.0, index),
                (Place::Array(_, columns), Some(k)) => column::known_row(&mut this.ir, &columns, index, k),
                (Place::Array(_, columns), None) => {
                    this.make_indexable(&columns, "table").map(|columns| column::row(&this.ir, &columns, index))
                }
                _ => this.ir.unexpected("an array"),
            }
        })
    }

    /// The part of an array or a slice with this start and length, with no check.
    pub fn subslice(&mut self, place: Place, start: Value, len: Value) -> Flow {
        self.project_sequence(place, &mut |this, sequence| {
            let (whole, first) = this.whole_and_start(sequence)?;
            Ok(Place::Slice(Box::new(whole), this.ir.binary(BinaryOp::Add, first, start), len))
        })
    }
}
