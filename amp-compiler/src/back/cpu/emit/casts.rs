//! Rust's `as`, and the bits of a scalar.

use amp_syntax::Scalar;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I8, I32, I32X4, I64};

use super::lanes::{Lanes, held_as, scalar_type};
use super::{Emitter, Register};
use crate::ir::Value;

impl Emitter<'_> {
    /// Casts a scalar. It also casts a vector, between types whose lanes have 32 bits.
    pub(super) fn cast(&mut self, register: Register, from: Scalar, to: Scalar) -> Register {
        let source = self.ty(register);
        let ty = scalar_type(to).by(source.lane_count()).expect("the lanes are as wide");
        match (from.is_float(), to.is_float()) {
            _ if from == to => register,
            (true, true) if ty == F64 => self.out.ins().fpromote(F64, register),
            (true, true) => self.out.ins().fdemote(F32, register),
            (true, false) if to.size() < 4 => {
                let whole = self.out.ins().fcvt_to_sint_sat(ty, register);
                let [least, greatest] = <[i128; 2]>::from(to.range()).map(|bound| self.int(ty, bound as i64));
                let raised = self.out.ins().smax(whole, least);
                self.out.ins().smin(raised, greatest)
            }
            (true, false) if to.is_signed() => self.out.ins().fcvt_to_sint_sat(ty, register),
            (true, false) => self.out.ins().fcvt_to_uint_sat(ty, register),
            _ if from == Scalar::Bool => {
                let number = if source.is_vector() {
                    self.out.ins().ineg(register)
                } else {
                    self.out.ins().uextend(I32, register)
                };
                self.cast(number, Scalar::U8, to)
            }
            (false, true) if from.is_signed() || from.size() < 4 => self.out.ins().fcvt_from_sint(ty, register),
            (false, true) => self.out.ins().fcvt_from_uint(ty, register),
            _ if to == Scalar::Bool => {
                let one = self.int(source, 1);
                let bit = self.out.ins().band(register, one);
                self.compare_with(IntCC::NotEqual, bit, 0)
            }
            _ => {
                let resized = match (source, ty) {
                    (I32, I64) if from.is_signed() => self.out.ins().sextend(I64, register),
                    (I32, I64) => self.out.ins().uextend(I64, register),
                    (I64, I32) => self.out.ins().ireduce(I32, register),
                    _ => register,
                };
                self.wrap(resized, to)
            }
        }
    }

    /// Casts a value that is not uniform, if vectors can.
    pub(super) fn cast_vectors(&mut self, value: Value, to: Scalar) -> Option<Lanes> {
        let own = self.module.scalar(value);
        let natural = self.shapes.ceilings.natural(self.module, value).filter(|_| own != Scalar::Bool).map(i128::from);
        // Signed integers convert in one instruction.
        let is_small = natural.is_some_and(|ceiling| ceiling <= i32::MAX.into());
        let from = if is_small { Scalar::I32 } else { held_as(own, self.shapes.ceilings.of(value)) };
        let source = match (scalar_type(from), scalar_type(to)) {
            (I64, I32) => Scalar::U32,
            _ => from,
        };
        let vectors = self.vectors(value, source);
        let each = |this: &mut Self, to| Vec::from_iter(vectors.iter().map(|vector| this.cast(*vector, source, to)));
        Some(Lanes::Vectors(match (scalar_type(source), scalar_type(to)) {
            _ if source == to => vectors,
            (I32, I32 | I64) if natural.is_some_and(|ceiling| ceiling <= to.range().1) => vectors,
            (I64, I64) => vectors,
            (I32, I64) if source.is_signed() => self.widen(&vectors, true),
            (I8 | I32, I64) => each(self, Scalar::U32),
            (I8 | I32 | F32, I32 | F32) => each(self, to),
            (F32, F64) => self.in_halves(&vectors, |this, half| this.out.ins().fvpromote_low(half)),
            (I32, F64) if source.is_signed() => self.in_halves(&vectors, |this, half| {
                let wide = this.out.ins().swiden_low(half);
                this.out.ins().fcvt_from_sint(F64X2, wide)
            }),
            (F64, F32) => Vec::from_iter(vectors.chunks(2).map(|pair| {
                let [low, high] = [pair[0], pair[1]].map(|vector| self.out.ins().fvdemote(vector));
                self.shuffle(low, high, F32X4, |byte| byte / 8 * 16 + byte % 8)
            })),
            _ => return None,
        }))
    }

    /// Applies `convert`, which reads the low half of a vector, to both halves of each.
    fn in_halves(&mut self, vectors: &[Register], convert: fn(&mut Self, Register) -> Register) -> Vec<Register> {
        let halves = |&vector: &Register| {
            let high = self.shuffle(vector, vector, self.ty(vector), |byte| byte | 8);
            [vector, high].map(|half| convert(self, half))
        };
        vectors.iter().flat_map(halves).collect()
    }

    /// A scalar's bits, in 64. Those of a signed integer of under 32 bits are extended to 32.
    pub(super) fn bits_of(&mut self, register: Register) -> Register {
        let bits = self.bitcast(register, self.ty(register).as_int());
        if self.ty(bits) == I64 { bits } else { self.out.ins().uextend(I64, bits) }
    }

    /// The scalar that has these bits, of 64.
    pub(super) fn of_bits(&mut self, bits: Register, scalar: Scalar) -> Register {
        let integer = match scalar {
            Scalar::F32 => Scalar::U32,
            Scalar::F64 => Scalar::U64,
            _ => scalar,
        };
        let bits = self.cast(bits, Scalar::U64, integer);
        self.bitcast(bits, scalar_type(scalar))
    }

    /// The integers of this type that lie `stride` bytes apart in a vector, from the byte `start` on.
    pub(super) fn unpack(&mut self, vector: Register, start: u8, stride: u8, scalar: Scalar) -> Register {
        let words = match stride {
            4 => self.bitcast(vector, I32X4),
            _ => self.shuffle(vector, vector, I32X4, |byte| (byte / 4 * stride + byte % 4).min(15)),
        };
        let shift = self.int(I64, (8 * start).into());
        let lowered = if start == 0 { words } else { self.out.ins().ushr(words, shift) };
        match scalar {
            _ if usize::from(start) + scalar.size() == 4 && !scalar.is_signed() && scalar != Scalar::Bool => lowered,
            _ => self.cast(lowered, Scalar::U32, scalar),
        }
    }
}
