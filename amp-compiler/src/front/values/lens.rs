//! Elements that are seen in another grouping, as by `first_chunk`, `as_chunks` and `as_flattened`. Nothing is copied.

use amp_syntax::tree::BinaryOp;

use super::{Flow, Place, Values};
use crate::ir::Value;

/// How a [`Place::Lens`] shows what it looks at, from its start on. All but the first are only ever inside a slice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lens {
    /// This many elements, as a fixed array. Unlike a slice's, that length is still known after a variable has held it.
    Array(usize),
    /// Runs of this many elements, each as a fixed array.
    Chunks(usize),
    /// The elements of fixed arrays of this length, one after another.
    Flattened(usize),
    /// Any place, as the only element.
    Only,
}

impl Values {
    /// A fixed array or a slice, seen from its first element on.
    pub fn through(&mut self, lens: Lens, place: Place) -> Flow {
        self.project_sequence(place, &mut |this, sequence| {
            let (whole, start) = this.whole_and_start(sequence)?;
            Ok(Place::Lens(lens, Box::new(whole), start))
        })
    }

    /// What a sequence is a part of, and where it starts in that.
    pub(super) fn whole_and_start(&mut self, sequence: Place) -> Flow<(Place, Value)> {
        match sequence {
            Place::Slice(whole, start, _) | Place::Lens(Lens::Array(_), whole, start) => Ok((*whole, start)),
            whole => Ok((self.make_indexable(&whole, "table")?, self.ir.index(0))),
        }
    }

    pub(super) fn element_through(&mut self, lens: Lens, whole: Place, start: Value, index: Value) -> Flow {
        let ir = &mut self.ir;
        match lens {
            Lens::Array(0) | Lens::Flattened(0) => Ok(Place::Absent),
            Lens::Array(_) => {
                let index = ir.binary(BinaryOp::Add, start, index);
                self.element(whole, index)
            }
            Lens::Chunks(len) => {
                let skipped = ir.with_constant(BinaryOp::Mul, index, len as i128);
                Ok(Place::Lens(Lens::Array(len), Box::new(whole), ir.binary(BinaryOp::Add, start, skipped)))
            }
            Lens::Flattened(len) => {
                let [row, column] = [BinaryOp::Div, BinaryOp::Rem].map(|op| ir.with_constant(op, index, len as i128));
                let row = ir.binary(BinaryOp::Add, start, row);
                self.element(whole, row).and_then(|row| self.element(row, column))
            }
            Lens::Only => Ok(whole),
        }
    }
}
