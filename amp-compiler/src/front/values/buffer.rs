//! Arrays and views: which memory each names, and where an element lies in it.

use amp_syntax::{Role, Scalar, Type};

use super::{Flow, Home, Origin, Place, Values};
use crate::ir::{Memory, Op, Value};

/// The parts of an `Array`, of a view or of a handle to tile memory.
pub(super) struct Container<'a> {
    pub extent: &'a Place,
    /// A view's base and sides.
    layout: Option<[&'a Place; 2]>,
    /// A buffer. All but an `Array` have a reference to one, so that a variable can name several in turn.
    pub storage: &'a Place,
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

    /// The position of its first element.
    pub fn base(&self, values: &mut Values) -> Flow<Value> {
        match self.layout {
            Some([base, _]) => values.scalar(base.clone()),
            None => Ok(values.ir.index(0)),
        }
    }

    /// Whether it is a view that the kernel has made.
    pub fn is_new_view(&self, values: &Values, memory: Memory, base: Value, sides: &[Value]) -> bool {
        self.layout.is_some() && !values.ir.module.is_captured_layout(memory, base, sides)
    }

    /// The element at `indices`, with no check.
    pub fn element(&self, values: &mut Values, indices: &[Value]) -> Flow {
        let base = self.base(values)?;
        let sides = values.scalars(self.layout.map_or(self.extent, |[_, sides]| sides), 1..indices.len())?;
        values.project(self.storage.clone(), &mut |values, storage| {
            let Place::Buffer(home, element) = storage else { return values.ir.unexpected("an array") };
            let buffer = memory(values, home, element.0);
            let is_new_view = self.is_new_view(values, buffer, base, &sides);
            values.ir.module[buffer].is_reshaped |= is_new_view;
            values.ir.module[buffer].is_indexed = true;
            let position = values.ir.op(Op::Element(buffer), &[indices, &[base], &sides].concat(), Scalar::Usize);
            let offset = values.ir.index(0);
            values.stored(Origin::Element { buffer, position, offset }, element.0)
        })
    }
}

pub(super) fn memory(values: &mut Values, home: Home, element: &'static Type) -> Memory {
    match home {
        Home::Captured { offset, rank } => values.inputs.buffer(&mut values.ir, offset, rank, element),
        Home::Tile(index) => Memory::Tile(index),
    }
}

/// Makes each array in a capture report the kernel's fault, as if the kernel wrote it.
pub fn poison(values: &mut Values, capture: &Place) {
    match capture {
        Place::Record(form, _) if form.role == Role::ReadOnly => {}
        Place::Buffer(home, element) => {
            let memory = memory(values, *home, element.0);
            let buffer = &mut values.ir.module[memory];
            buffer.poisons = !buffer.written;
        }
        Place::Reference(target) => poison(values, target),
        _ => capture.parts().iter().for_each(|part| poison(values, part)),
    }
}
