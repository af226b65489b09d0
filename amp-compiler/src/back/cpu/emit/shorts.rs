//! Holds a gang of eight in one vector of 16-bit lanes, from a load of bytes on, for as long as the ceilings allow.
//!
//! That halves the work in most kernels on images. Any other operation widens the lanes first.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I8X16, I16, I16X8, I32, I64, I64X2};

use super::lanes::Lanes;
use super::{Emitter, PLAIN, Register};
use crate::ir::{Op, Value};

impl Emitter<'_> {
    /// Whether scalars of this type are loaded into such lanes.
    pub(super) fn loads_short(&self, scalar: Scalar) -> bool {
        matches!(scalar, Scalar::U8 | Scalar::U16) && self.shapes.lanes == 8
    }

    /// Loads the scalar at the byte `start` of eight elements of 1, 2 or 4 bytes.
    pub(super) fn load_short(&mut self, elements: Register, start: u8, size: u8, scalar: Scalar) -> Register {
        let pairs = match size {
            1 => return self.out.ins().uload8x8(PLAIN, elements, 0),
            2 => self.out.ins().load(I16X8, PLAIN, elements, 0),
            _ => {
                // Each vector's low pairs of bytes, and then its high pairs. All the channels share these.
                let [a, b] = [0, 16].map(|offset| {
                    let words = self.out.ins().load(I8X16, PLAIN, elements, offset);
                    self.shuffle(words, words, I8X16, |byte| byte % 8 / 2 * 4 + byte / 8 * 2 + byte % 2)
                });
                self.shuffle(a, b, I16X8, |byte| byte / 8 * 16 + start / 2 * 8 + byte % 8)
            }
        };
        let eight = self.int(I32, 8);
        if start % 2 == 1 { self.out.ins().ushr(pairs, eight) } else { self.wrap(pairs, scalar) }
    }

    /// Stores neighbouring integers of 8 or 16 bits, if the value is held so.
    pub(super) fn store_short(&mut self, value: Value, address: Register) -> Option<()> {
        let mut stored = self.short(value).filter(|_| self.module.scalar(value).size() < 4)?;
        if self.module.scalar(value).size() == 1 {
            let bytes = self.shuffle(stored, stored, I64X2, |byte| byte % 8 * 2);
            stored = self.out.ins().extractlane(bytes, 0);
        }
        self.out.ins().store(PLAIN, stored, address, 0);
        Some(())
    }

    /// The vector, if the value is held so.
    fn short(&mut self, value: Value) -> Option<Register> {
        let Lanes::Vectors(vectors) = self.get(value) else { return None };
        Some(vectors[0]).filter(|vector| self.ty(*vector) == I16X8)
    }

    /// The operation in lanes of 16 bits, if its operands are held so and its result fits.
    pub(super) fn on_shorts(&mut self, value: Value, op: Op, operands: &[Value]) -> Option<Lanes> {
        let (module, ceilings) = (self.module, &self.shapes.ceilings);
        let is_short = |value: &Value| ceilings.natural(module, *value).is_some_and(|it| it <= u16::MAX.into());
        (operands.iter().all(is_short) && is_short(&value) && self.shapes.lanes == 8).then_some(())?;
        let (result, mut registers) = (module.scalar(value), Vec::new());
        for (at, operand) in operands.iter().enumerate() {
            registers.push(match self.get(*operand) {
                Lanes::Uniform(count) if at == 1 && matches!(op, Op::Binary(Shl | Shr)) => {
                    Some(count).filter(|_| ceilings.of(*operand) < 16)?
                }
                Lanes::Uniform(register) if matches!(self.ty(register), I32 | I64) => {
                    let lane = self.out.ins().ireduce(I16, register);
                    self.out.ins().splat(I16X8, lane)
                }
                _ if at == 1 && matches!(op, Op::Binary(Shl | Shr)) => return None,
                _ => self.short(*operand)?,
            });
        }
        // Only a `u8` can wrap within these lanes.
        let scalar = if result == Scalar::U8 { result } else { Scalar::U32 };
        Some(Lanes::Vectors(match op {
            Op::Cast if result == Scalar::Bool => return None,
            Op::Cast if ceilings.of(operands[0]) <= ceilings.of(value) => registers,
            Op::Cast => vec![self.wrap(registers[0], scalar)],
            Op::Binary(comparison) if comparison.compares() => {
                let mask = self.instruction(op, &registers, scalar);
                self.widen(&[mask], true)
            }
            Op::Binary(Add | Sub | Mul | Shl | Shr | BitAnd | BitOr | BitXor)
            | Op::Min
            | Op::Max
            | Op::SaturatingSub => {
                vec![self.instruction(op, &registers, scalar)]
            }
            _ => return None,
        }))
    }
}
