//! Division of integers, which no vector instruction does, and the ways around it.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{self, Div};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;

use super::lanes::Lanes;
use super::{Emitter, Register};
use crate::ir::Value;

impl Emitter<'_> {
    /// Divides scalars, and never traps: a lane that is off may hold anything.
    pub(super) fn divide(&mut self, op: BinaryOp, a: Register, b: Register, scalar: Scalar) -> Register {
        let ty = self.ty(b);
        let divisor = match self.known(b) {
            Some(divisor @ 1..) if !scalar.is_signed() && divisor.count_ones() == 1 => {
                let operand = self.int(ty, if op == Div { divisor.trailing_zeros().into() } else { divisor - 1 });
                return if op == Div { self.out.ins().ushr(a, operand) } else { self.out.ins().band(a, operand) };
            }
            Some(1..=0x7fff_ffff) => b,
            _ => {
                let mut traps = self.compare_with(IntCC::Equal, b, 0);
                if scalar.is_signed() {
                    let is_least = self.compare_with(IntCC::Equal, a, -1 << (ty.bits() - 1));
                    let negates = self.compare_with(IntCC::Equal, b, -1);
                    let overflows = self.out.ins().band(is_least, negates);
                    traps = self.out.ins().bor(traps, overflows);
                }
                let one = self.int(ty, 1);
                self.out.ins().select(traps, one, b)
            }
        };
        match (op, scalar.is_signed()) {
            (Div, true) => self.out.ins().sdiv(a, divisor),
            (Div, false) => self.out.ins().udiv(a, divisor),
            (_, true) => self.out.ins().srem(a, divisor),
            (_, false) => self.out.ins().urem(a, divisor),
        }
    }

    /// Whether a divisor may be the length of an axis, as in `(x + 1) % len`.
    pub(super) fn may_be_length(&self, divisor: Value) -> bool {
        let scalar = self.module.scalar(divisor);
        !scalar.is_float() && !scalar.is_signed() && self.module.constant(divisor).is_none()
    }

    /// Divides unsigned scalars, with no division if the divisor is a power of 2 or the quotient is 0 or 1.
    pub(super) fn divide_by_length(&mut self, op: BinaryOp, a: Register, b: Register) -> Register {
        let (ty, [uneven, far, next]) = (self.ty(a), [(); 3].map(|()| self.out.create_block()));
        let finish = |this: &mut Self, result: Register, then| {
            this.out.ins().jump(next, &[result.into()]);
            this.enter_sealed(then);
        };
        let low_bits = self.plus(b, -1);
        let others = self.out.ins().band(b, low_bits);
        let is_power = self.compare_with(IntCC::Equal, others, 0);
        self.require(is_power, uneven);
        let count = self.out.ins().ctz(b);
        let shifted = if op == Div { self.out.ins().ushr(a, count) } else { self.out.ins().band(a, low_bits) };
        finish(self, shifted, uneven);

        let one = self.int(ty, 1);
        let half = self.out.ins().ushr(a, one);
        let is_near = self.out.ins().icmp(IntCC::UnsignedLessThan, half, b);
        self.require(is_near, far);
        let near = if op == Div {
            let is_past = self.out.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b);
            self.out.ins().uextend(ty, is_past)
        } else {
            let past = self.out.ins().isub(a, b);
            self.out.ins().umin(a, past)
        };
        finish(self, near, far);

        let divided = self.divide(op, a, b, Scalar::U64);
        finish(self, divided, next);
        self.out.append_block_param(next, ty)
    }

    /// Multiplies by the divisor's reciprocal, if the dividend is small enough for that to be exact in 32 bits.
    pub(super) fn divide_by_constant(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Lanes> {
        let natural =
            |operand| self.shapes.ceilings.natural(self.module, operand).filter(|it| (1..1 << 32).contains(it));
        let (ceiling, divisor) = (natural(a)?, self.module.constant(b).and(natural(b))?);
        let (shift, factor) =
            (0..32).map(|shift| (shift, (1u64 << shift).div_ceil(divisor))).find(|(shift, factor)| {
                // The error that rounding the factor up makes must stay below one.
                ceiling * factor <= u32::MAX.into() && ceiling * (factor * divisor - (1 << shift)) < 1 << shift
            })?;
        let shift = self.int(I32, shift);
        let each = self.vectors(a, Scalar::U32).into_iter().map(|dividend| {
            let scaled = self.times(dividend, factor as i64);
            let quotient = self.out.ins().ushr(scaled, shift);
            let whole = self.times(quotient, divisor as i64);
            if op == Div { quotient } else { self.out.ins().isub(dividend, whole) }
        });
        Some(Lanes::Vectors(each.collect()))
    }
}
