//! Arrays and views: which memory each names, and where an element lies in it.

use amp_syntax::{Role, Scalar, Type};

use super::place::{Home, Origin, Place};
use super::{Flow, Specialiser};
use crate::ir::{Buffer, Memory, Op, Value};

/// The parts of an `Array`, of a view or of a handle to tile memory.
pub(super) struct Container<'a> {
    pub extent: &'a Place,
    /// A view's base and sides.
    layout: Option<[&'a Place; 2]>,
    /// A buffer. All but an `Array` have a reference to one, so that a variable can name several in turn.
    storage: &'a Place,
}

impl<'a> Container<'a> {
    pub fn of(place: &'a Place) -> Option<Self> {
        match (place.form()?.role, place.parts()) {
            (Role::Window, [layout, storage]) if let [base, extent, sides] = layout.parts() => {
                Some(Self { extent, layout: Some([base, sides]), storage })
            }
            (Role::Array, [extent, storage]) => Some(Self { extent, layout: None, storage }),
            _ => None,
        }
    }
}

impl Specialiser {
    fn buffer(&mut self, home: Home, element: &'static Type) -> Memory {
        let (offset, rank, buffers) = match home {
            Home::Captured { offset, rank } => (offset, rank, &mut self.module.buffers),
            Home::Tile(place) => return Memory::Tile(place),
        };
        Memory::Array(buffers.iter().position(|buffer| buffer.offset == offset).unwrap_or_else(|| {
            buffers.push(Buffer::new(self.inputs.name(offset), offset, rank, element));
            buffers.len() - 1
        }))
    }

    /// Makes each array in a capture report the kernel's fault.
    pub(super) fn spoil(&mut self, capture: &Place) {
        match capture {
            Place::Record(form, _) if form.role == Role::ReadOnly => {}
            Place::Buffer(home, element) => {
                let buffer = self.buffer(*home, element.0);
                self.module[buffer].spoils = !self.module[buffer].written;
            }
            Place::Reference(target) => self.spoil(target),
            _ => capture.parts().iter().for_each(|part| self.spoil(part)),
        }
    }

    /// The element at `indices`, which are in range.
    pub(super) fn contained(&mut self, container: &Container<'_>, indices: &[Value]) -> Flow {
        let (base, sides) = match container.layout {
            Some([base, sides]) => (self.scalar(base.clone())?, sides),
            None => (self.integer(0, Scalar::Usize), container.extent),
        };
        let sides = (1..indices.len()).map(|axis| self.nth_scalar(sides, axis)).collect::<Flow<Vec<_>>>()?;
        self.project(container.storage.clone(), &mut |this, storage| {
            let Place::Buffer(home, element) = storage else { return this.unexpected("an array") };
            let buffer = this.buffer(home, element.0);
            this.module[buffer].relaid |= container.layout.is_some() && !this.is_captured(home, base, &sides);
            let position = this.op(Op::Element(buffer), &[indices, &[base], &sides].concat(), Scalar::Usize);
            let offset = this.integer(0, Scalar::Usize);
            this.stored(Origin::Element { buffer, position, offset }, element.0)
        })
    }

    /// Whether these are the base, and the sides after the first, of the captured view itself.
    fn is_captured(&self, home: Home, base: Value, sides: &[Value]) -> bool {
        let Home::Captured { offset, rank } = home else { return false };
        let lies_before = |value, count: usize| self.inputs.is_capture(value, offset - count * size_of::<usize>());
        rank == sides.len() + 1
            && lies_before(base, 1 + 2 * rank)
            && sides.iter().rev().zip(1..).all(|(side, count)| lies_before(*side, count))
    }
}
