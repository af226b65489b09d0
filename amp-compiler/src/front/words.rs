//! Turns a value into the words that a message shows.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Kind, Scalar, Type};

use super::place::Place;
use super::{Flow, Specialiser};
use crate::ir::{Builder, Value};

impl Specialiser {
    fn builder(&mut self) -> Builder<'_> {
        Builder { module: &mut self.module, block: &mut self.block }
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i128) -> Value {
        self.builder().with_constant(op, value, constant)
    }

    pub(super) fn split(&mut self, value: Value) -> [Value; 2] {
        self.builder().split(value)
    }

    pub(super) fn join(&mut self, halves: [Value; 2], scalar: Scalar) -> Value {
        self.builder().join(halves, scalar)
    }

    /// The words of a value's device layout.
    pub(super) fn words_of(&mut self, place: &Place, ty: &'static Type) -> Flow<Vec<Value>> {
        let mut words = vec![self.integer(0, Scalar::U32); ty.words()];
        self.load(place).and_then(|value| self.lay_out(&value, ty, 0, &mut words)).map(|()| words)
    }

    fn lay_out(&mut self, value: &Place, ty: &'static Type, start: usize, words: &mut [Value]) -> Flow<()> {
        match (value, ty.kind) {
            (Place::Absent, _) => {}
            (&Place::Value(value), Kind::Scalar(scalar)) => match scalar.device_size() {
                4 => words[start / 4] = value,
                8 => words[start / 4..][..2].copy_from_slice(&self.split(value)),
                _ => {
                    let shift = self.integer(start as i128 % 4 * 8, Scalar::U32);
                    words[start / 4] = self.builder().with_bits(words[start / 4], value, shift);
                }
            },
            (_, Kind::Array(element, _)) => {
                for (k, part) in self.elements(value)?.iter().enumerate() {
                    self.load(part)
                        .and_then(|it| self.lay_out(&it, element, start + k * element.device_size, words))?;
                }
            }
            (Place::Record(form, parts), Kind::Enum { .. }) => {
                self.lay_out(&parts[0], Scalar::U32.as_type(), start, words)?;
                let mut fields = ty.fields();
                for (variant, payload) in form.variants.iter().zip(&parts[1..]) {
                    let own: Vec<_> = fields.by_ref().take(variant.fields.len()).collect();
                    for ((field, offset), part) in own.into_iter().zip(payload.parts()) {
                        self.lay_out(part, field.ty, start + offset, words)?;
                    }
                }
            }
            (Place::Record(_, parts), Kind::Record(_)) => {
                ty.fields()
                    .zip(parts)
                    .try_for_each(|((field, at), part)| self.lay_out(part, field.ty, start + at, words))?;
            }
            _ => return self.unexpected("plain data"),
        }
        Ok(())
    }
}
