//! Turns scalars into the words of a device's memory, and back.

use std::collections::BTreeMap;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Kind, Scalar, Type};

use super::place::{Offset, Origin, Place};
use super::{Flow, Specialiser};
use crate::ir::{Expr, Memory, Op, Pointer, Root, Statement, Value};

/// A scalar of under a word that is yet to be stored in a buffer. Those of one word are stored together.
pub(super) struct Fragment {
    buffer: Memory,
    position: Value,
    word: Value,
    shift: Value,
    value: Value,
}

fn low_bits(scalar: Scalar) -> u64 {
    (1 << (8 * scalar.device_size().min(4))) - 1
}

impl Specialiser {
    pub(super) fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i128) -> Value {
        let scalar = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { Scalar::U32 } else { self.scalar_of(value) };
        let constant = self.integer(constant, scalar);
        self.raw(op, value, constant)
    }

    /// The low and high words of a value of 64 bits.
    pub(super) fn split(&mut self, value: Value) -> [Value; 2] {
        let op = if self.scalar_of(value) == Scalar::F64 { Op::ToBits } else { Op::Cast };
        let bits = self.op(op, &[value], Scalar::U64);
        [bits, self.with_constant(BinaryOp::Shr, bits, 32)].map(|half| self.op(Op::Cast, &[half], Scalar::U32))
    }

    pub(super) fn join(&mut self, halves: [Value; 2], scalar: Scalar) -> Value {
        let bits = self.op(Op::Join, &halves, Scalar::U64);
        self.op(if scalar == Scalar::F64 { Op::FromBits } else { Op::Cast }, &[bits], scalar)
    }

    /// The word that an offset lies in, and the number of bits before it there.
    pub(super) fn locate(&mut self, Offset { word, byte }: Offset) -> (Value, Value) {
        let (carry, within) =
            (self.with_constant(BinaryOp::Shr, byte, 2), self.with_constant(BinaryOp::BitAnd, byte, 3));
        let within = self.op(Op::Cast, &[within], Scalar::U32);
        (self.raw(BinaryOp::Add, word, carry), self.with_constant(BinaryOp::Shl, within, 3))
    }

    /// The pointer to a scalar whose word another thread may be writing.
    fn byte_pointer(&mut self, origin: Origin, scalar: Scalar) -> Option<Pointer> {
        let Origin::Element { buffer, position, offset } = origin else { return None };
        (self.module[buffer].has_bytes && scalar.device_size() < 4).then(|| {
            let start = self.with_constant(BinaryOp::Mul, offset.word, 4);
            Pointer { root: Root::Buffer(buffer), indices: vec![position, self.raw(BinaryOp::Add, start, offset.byte)] }
        })
    }

    /// Loads a scalar from a buffer or from the launch words.
    pub(super) fn load_scalar(&mut self, origin: Origin, scalar: Scalar) -> Value {
        let (root, position, offset) = match origin {
            Origin::Element { buffer, position, offset } => {
                self.module[buffer].read = true;
                (Root::Buffer(buffer), Some(position), offset)
            }
            Origin::Words(offset) => (Root::Words, None, offset),
            _ => unreachable!("only device memory is loaded from"),
        };
        if let Some(pointer) = self.byte_pointer(origin, scalar) {
            return self.emit(Expr::Load(pointer), scalar);
        }
        let (word, shift) = self.locate(offset);
        let load = |this: &mut Self, word, ty| {
            this.emit(Expr::Load(Pointer { root, indices: position.into_iter().chain([word]).collect() }), ty)
        };
        match scalar.device_size() {
            4 => load(self, word, scalar),
            8 => {
                let halves =
                    [word, self.with_constant(BinaryOp::Add, word, 1)].map(|word| load(self, word, Scalar::U32));
                self.join(halves, scalar)
            }
            _ => {
                let word = load(self, word, Scalar::U32);
                let lowered = self.raw(BinaryOp::Shr, word, shift);
                self.op(Op::Cast, &[lowered], scalar)
            }
        }
    }

    pub(super) fn store_scalar(&mut self, buffer: Memory, position: Value, offset: Offset, value: Value) {
        if let Some(pointer) = self.byte_pointer(Origin::Element { buffer, position, offset }, self.scalar_of(value)) {
            return self.block.push(Statement::Store(pointer, value));
        }
        let (word, shift) = self.locate(offset);
        let stores = match self.scalar_of(value).device_size() {
            4 => vec![(word, value)],
            8 => [word, self.with_constant(BinaryOp::Add, word, 1)].into_iter().zip(self.split(value)).collect(),
            _ => return self.fragments.push(Fragment { buffer, position, word, shift, value }),
        };
        for (word, value) in stores {
            self.block
                .push(Statement::Store(Pointer { root: Root::Buffer(buffer), indices: vec![position, word] }, value));
        }
    }

    /// A word with the bits of a small value, moved up by `shift`, added to it.
    fn with_bits(&mut self, word: Value, value: Value, shift: Value) -> Value {
        let unsigned = if self.scalar_of(value).device_size() == 1 { Scalar::U8 } else { Scalar::U16 };
        let bits = self.op(Op::Cast, &[value], unsigned);
        let bits = self.op(Op::Cast, &[bits], Scalar::U32);
        let placed = self.raw(BinaryOp::Shl, bits, shift);
        self.raw(BinaryOp::BitOr, word, placed)
    }

    /// Stores each word of the fragments once. It is read first only if they leave some of it as it was.
    pub(super) fn store_fragments(&mut self, fragments: Vec<Fragment>) {
        let mut words: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for fragment in fragments {
            let word = self.module.constant(fragment.word).ok_or(fragment.word);
            words.entry((fragment.buffer, fragment.position, word)).or_default().push(fragment);
        }
        for ((buffer, position, known_word), fragments) in words {
            let [mut bits, mut mask] = [0; 2].map(|zero| self.integer(zero, Scalar::U32));
            for Fragment { shift, value, .. } in &fragments {
                let ones = self.integer(-1, self.scalar_of(*value));
                (bits, mask) = (self.with_bits(bits, *value, *shift), self.with_bits(mask, ones, *shift));
            }
            let mut used = if known_word.is_ok() { 0 } else { u32::MAX.into() };
            self.module[buffer].element.for_each_scalar(0, &mut |offset, scalar| {
                used |= if known_word == Ok(offset as u64 / 4) { low_bits(scalar) << (offset % 4 * 8) } else { 0 };
            });
            let pointer = Pointer { root: Root::Buffer(buffer), indices: vec![position, fragments[0].word] };
            if self.module.constant(mask) != Some(used) {
                (self.module[buffer].read, self.module[buffer].rewrites_words) = (true, true);
                let (old, others) =
                    (self.emit(Expr::Load(pointer.clone()), Scalar::U32), self.op(Op::Not, &[mask], Scalar::U32));
                let kept = self.raw(BinaryOp::BitAnd, old, others);
                bits = self.raw(BinaryOp::BitOr, kept, bits);
            }
            self.block.push(Statement::Store(pointer, bits));
        }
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
                    words[start / 4] = self.with_bits(words[start / 4], value, shift);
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
