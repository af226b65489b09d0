//! Fixed arrays and slices: their lengths, elements and parts.

use amp_syntax::tree::{BinaryOp, Pattern};
use amp_syntax::{Kind, Role, Scalar};

use super::buffer::Container;
use super::place::{Form, Place};
use super::{Flow, Specialiser};
use crate::ir::{Message, Value};

impl Specialiser {
    /// How many parts a tuple or a fixed array has, and whether it is an array.
    pub(super) fn sequence_len(&self, place: &Place) -> Flow<(usize, bool)> {
        match place {
            Place::Record(..) => Ok((place.fields().len(), false)),
            Place::Array(len, _) => Ok((*len, true)),
            Place::Stored(_, ty) if let Kind::Array(_, len) = ty.0.kind => Ok((len, true)),
            Place::Slice(_, _, len) if let Some(len) = self.module.constant(*len) => Ok((len as usize, true)),
            Place::Choice(..) => self.sequence_len(place.any_alternative()),
            _ => self.unexpected("a tuple or an array"),
        }
    }

    /// Part `k` of a tuple or a fixed array.
    pub(super) fn nth(&mut self, place: Place, k: usize) -> Flow {
        if !self.sequence_len(&place)?.1 {
            return self.field(place, &k.to_string());
        }
        let index = self.integer(k as i128, Scalar::Usize);
        self.element_behind(place, index)
    }

    /// The array or slice behind any references and any `Deref`.
    fn sequence(&mut self, place: Place, is_mutable: bool) -> Flow {
        self.through_deref(place, is_mutable, &|_| false)
    }

    pub(super) fn len(&mut self, place: Place) -> Flow<Value> {
        let place = self.sequence(place, false)?;
        let len = self.project(place, &mut |this, array| match array {
            Place::Slice(_, _, len) => Ok(Place::Value(len)),
            _ => this.sequence_len(&array).map(|(len, _)| Place::Value(this.integer(len as i128, Scalar::Usize))),
        })?;
        self.scalar(len)
    }

    /// `place[index]`, with its bounds checks.
    pub(super) fn index(&mut self, place: Place, index: Place, is_mutable: bool) -> Flow {
        let place = self.sequence(place, is_mutable)?;
        // An `Extent` is indexed as the array that it wraps, and a view as its window.
        let place = self.project(place, &mut |this, place| match place {
            Place::Record(form, _) if form.user.is_some() => {
                this.error("a kernel can't reach this `Index` through a `Deref`; write `(*value)[index]`")
            }
            Place::Record(Form { role: Role::Wrapper | Role::ReadOnly, .. }, mut fields) => Ok(fields.remove(0)),
            place => Ok(place),
        })?;
        // A tiled index stands for its global one.
        let index =
            if index.form().is_some() { self.field(index, "global").and_then(|it| self.load(&it))? } else { index };
        let indices = match index {
            Place::Array(rank, _) => (0..rank).map(|axis| self.nth_scalar(&index, axis)).collect::<Flow<_>>()?,
            index => vec![self.scalar(index)?],
        };
        self.for_each_alternative(&place, &mut |this, array| {
            for (axis, (side, index)) in this.sides(array, indices.len())?.into_iter().zip(&indices).enumerate() {
                let within = this.raw(BinaryOp::Lt, *index, side);
                let message =
                    Message::from("index out of bounds: the len is ").index().text(" but the index is ").index();
                let message = if indices.len() > 1 { message.text(format!(" on axis {axis}")) } else { message };
                this.require_showing(within, message, &[side, *index]);
            }
            Ok(())
        })?;
        let element = self.project(place, &mut |this, array| match Container::of(&array) {
            Some(container) => this.contained(&container, &indices),
            None => this.element(&array, indices[0]),
        })?;
        self.present(element)
    }

    pub(super) fn nth_scalar(&mut self, place: &Place, k: usize) -> Flow<Value> {
        let part = self.nth(place.clone(), k)?;
        self.scalar(part)
    }

    fn sides(&mut self, array: &Place, rank: usize) -> Flow<Vec<Value>> {
        match Container::of(array) {
            Some(container) => (0..rank).map(|axis| self.nth_scalar(container.extent, axis)).collect(),
            None => Ok(vec![self.len(array.clone())?]),
        }
    }

    pub(super) fn element_behind(&mut self, place: Place, index: Value) -> Flow {
        self.project(place, &mut |this, array| this.element(&array, index))
    }

    /// An element of a fixed array or a slice, whose index is in range. An empty array's is absent.
    pub(super) fn element(&mut self, array: &Place, index: Value) -> Flow {
        if let Place::Slice(whole, start, _) = array {
            let index = self.raw(BinaryOp::Add, *start, index);
            return self.element(whole, index);
        }
        let Some(last) = self.sequence_len(array)?.0.checked_sub(1) else { return Ok(Place::Absent) };
        let known = self.module.constant(index).map(|k| (k as usize).min(last));
        let element = match array {
            Place::Stored(origin, ty) => return self.stored_element(*origin, ty.0, index, known),
            Place::Array(_, element) => element,
            _ => return self.unexpected("an array"),
        };
        match known {
            Some(k) => self.known_row(element, index, k),
            None => self.settle(element, "table").map(|columns| self.row(&columns, index)),
        }
    }

    /// The part of an array or a slice with this start and length, which are in range.
    pub(super) fn subslice(&mut self, place: Place, start: Value, len: Value) -> Flow {
        self.project(place, &mut |this, array| match array {
            Place::Slice(whole, first, _) => Ok(Place::Slice(whole, this.raw(BinaryOp::Add, first, start), len)),
            whole => Ok(Place::Slice(Box::new(this.settle(&whole, "table")?), start, len)),
        })
    }

    /// The patterns in `[before, rest @ .., after]`, each with its part of a place that is long enough.
    pub(super) fn slice_parts(
        &mut self,
        place: Place,
        before: &'static [Pattern],
        rest: Option<&'static Pattern>,
        after: &'static [Pattern],
    ) -> Flow<Vec<(&'static Pattern, Place)>> {
        let (place, mut parts) = (self.sequence(place, false)?, Vec::new());
        let len = self.len(place.clone())?;
        let from_end = |this: &mut Self, count: usize| {
            let count = this.integer(count as i128, Scalar::Usize);
            this.raw(BinaryOp::Sub, len, count)
        };
        for (k, pattern) in before.iter().enumerate() {
            let index = self.integer(k as i128, Scalar::Usize);
            parts.push((pattern, self.element_behind(place.clone(), index)?));
        }
        if let Some(rest @ (Pattern::At(..) | Pattern::Bind(..))) = rest {
            let (start, count) = (self.integer(before.len() as i128, Scalar::Usize), before.len() + after.len());
            let len = from_end(self, count);
            parts.push((rest, self.subslice(place.clone(), start, len)?));
        }
        for (k, pattern) in after.iter().enumerate() {
            let index = from_end(self, after.len() - k);
            parts.push((pattern, self.element_behind(place.clone(), index)?));
        }
        Ok(parts)
    }

    /// The elements of a slice whose length is known: one that stands for a fixed array.
    pub(super) fn elements(&mut self, slice: &Place) -> Flow<Vec<Place>> {
        (0..self.sequence_len(slice)?.0).map(|k| self.nth(slice.clone(), k)).collect()
    }
}
