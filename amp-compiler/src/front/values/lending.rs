//! Slices of arrays, views and tile memory.
//!
//! Such a slice is a [`Place::Slice`] of [`Elements`], so using it compiles to what indexing would. But in rustc's
//! closure it is a real reference to all its elements, and making one tells the analyses so:
//!
//! ```text
//! let s = &mut a[lo..hi];     lent @a lo, hi - 1                    for the proof that threads are independent
//!                             %0 = program_point                    in a tiled kernel
//! s[k] = 1;                   borrowed_since @a %0                  for the borrow rule
//!                             store @a[element @a lo + k], 1
//! ```

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Role, Scalar, TypeId};

use super::buffer::{Container, memory};
use super::{Flow, Form, Origin, Place, Values, coercion};
use crate::ir::{Memory, Op, Value};

/// The elements of shared memory from the position `base` on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Elements {
    pub memory: Memory,
    pub element: TypeId,
    pub base: Value,
    /// In a tiled kernel, the program point at which they were borrowed.
    pub since: Option<Value>,
}

/// What an array, a view or a handle to tile memory is indexed as.
fn container(place: &Place) -> Option<Container<'_>> {
    match place {
        Place::Record(Form { role: Role::Wrapper | Role::ReadOnly, .. }, fields) => Container::of(&fields[0]),
        _ => Container::of(place),
    }
}

impl Values {
    /// The place, with all the elements of an array or a view in its stead: rustc has coerced that to a slice.
    pub fn unsize(&mut self, place: Place) -> Flow {
        if !place.any_form(&Form::may_lend) {
            return Ok(place);
        }
        self.project(place, &mut |this, place| {
            let Some(container) = container(&place) else { return Ok(place) };
            let sides = this.known_len(container.extent).and_then(|rank| this.scalars(container.extent, 0..rank))?;
            let len = sides.into_iter().reduce(|len, side| this.ir.binary(BinaryOp::Mul, len, side));
            let start = this.ir.index(0);
            this.lend(place, start, len.unwrap_or(start))
        })
    }

    /// The slice with this start and length, of an array or a view that has no gaps. There is no check.
    pub fn lend(&mut self, place: Place, start: Value, len: Value) -> Flow {
        self.project(place, &mut |this, place| {
            let Some(container) = container(&place) else { return this.ir.unexpected("an array") };
            let base = container.base(this)?;
            let rank = this.known_len(container.extent)?;
            let coerced = place.form().and_then(|form| form.coercible_since);
            let since = this.ir.is_tiled().then(|| coercion::point(&mut this.ir, Vec::from_iter(coerced)));
            this.project(container.storage.clone(), &mut |this, storage| {
                let Place::Buffer(home, element) = storage else { return this.ir.unexpected("an array") };
                let memory = memory(this, home, element.0);
                let is_reshaped = rank > 1 || container.is_new_view(this, memory, base, &[]);
                let buffer = &mut this.ir.module[memory];
                buffer.is_reshaped |= is_reshaped;
                buffer.is_sliced = true;
                let last = this.ir.with_constant(BinaryOp::Sub, len, 1);
                let last = this.ir.binary(BinaryOp::Add, start, last);
                this.ir.op(Op::Lent(memory), &[start, last, base], Scalar::Usize);
                Ok(Place::Slice(Box::new(Place::Elements(Elements { memory, element, base, since })), start, len))
            })
        })
    }

    pub(super) fn lent_element(&mut self, Elements { memory, element, base, since }: Elements, index: Value) -> Flow {
        self.slice_uses.extend(since.map(|since| coercion::borrowed_since(&mut self.ir, memory, since)));
        let position = self.ir.op(Op::Element(memory), &[index, base], Scalar::Usize);
        let offset = self.ir.index(0);
        self.stored(Origin::Element { buffer: memory, position, offset }, element.0)
    }
}
