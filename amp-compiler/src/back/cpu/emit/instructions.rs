//! An operation on scalars, or on one vector of each operand.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{
    self, Add, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Rem, Shl, Shr, Sub,
};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I64, I64X2};
use cranelift_module::Module as _;

use super::lanes::{scalar_type, vector_type};
use super::{Emitter, Register};
use crate::back::host::elementary;
use crate::ir::Op;

/// The condition code that compares integers of this type so.
pub(super) fn condition(op: BinaryOp, scalar: Scalar) -> IntCC {
    let signed = match op {
        Eq => IntCC::Equal,
        Ne => IntCC::NotEqual,
        Lt => IntCC::SignedLessThan,
        Le => IntCC::SignedLessThanOrEqual,
        Gt => IntCC::SignedGreaterThan,
        Ge => IntCC::SignedGreaterThanOrEqual,
        _ => unreachable!("{op:?} does not compare"),
    };
    if scalar.is_signed() { signed } else { signed.unsigned() }
}

impl Emitter<'_> {
    /// Whether [`Self::instruction`] takes vectors for this operation.
    pub(super) fn has_vector_form(&self, op: Op, scalar: Scalar) -> bool {
        match op {
            Op::Binary(Div | Rem) => scalar.is_float(),
            Op::Fits(Mul) => scalar.size() < 4,
            Op::MulAdd => self.jit.isa().has_native_fma(),
            Op::Approximate(_) | Op::Join => false,
            _ => !matches!(op, Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros | Op::ReverseBits),
        }
    }

    /// Any operation but a cast. `scalar` is the type of the first operand. A shift's count is always a scalar.
    pub(super) fn instruction(&mut self, op: Op, operands: &[Register], scalar: Scalar) -> Register {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ty = self.ty(a);
        let result = match op {
            Op::Binary(op) | Op::Loose(op) if scalar.is_float() => return self.float_operator(op, a, b),
            Op::Binary(op) => return self.integer_operator(op, a, b, scalar),
            Op::Neg if scalar.is_float() => return self.out.ins().fneg(a),
            Op::Neg => self.out.ins().ineg(a),
            Op::Not if scalar == Scalar::Bool && !ty.is_vector() => return self.compare_with(IntCC::Equal, a, 0),
            Op::Not => self.out.ins().bnot(a),
            Op::AndNot => {
                let others = self.out.ins().bnot(b);
                self.out.ins().band(a, others)
            }
            _ => return self.exact_instruction(op, operands, scalar),
        };
        self.wrap(result, scalar)
    }

    /// Those whose results need no wrapping.
    fn exact_instruction(&mut self, op: Op, operands: &[Register], scalar: Scalar) -> Register {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ty = self.ty(a);
        match op {
            Op::Fits(op) => self.fits(op, a, b, scalar),
            Op::Min | Op::Max if ty == I64X2 => {
                let takes_first = self.out.ins().icmp(condition(if op == Op::Min { Lt } else { Gt }, scalar), a, b);
                self.select(takes_first, a, b)
            }
            Op::Min if scalar.is_signed() => self.out.ins().smin(a, b),
            Op::Min => self.out.ins().umin(a, b),
            Op::Max if scalar.is_signed() => self.out.ins().smax(a, b),
            Op::Max => self.out.ins().umax(a, b),
            Op::SaturatingSub => {
                let greater = self.exact_instruction(Op::Max, operands, scalar);
                self.out.ins().isub(greater, b)
            }
            Op::Join => {
                let [low, high] = [a, b].map(|half| self.out.ins().uextend(I64, half));
                let high = self.times(high, 1 << 32);
                self.out.ins().bor(low, high)
            }
            Op::CountOnes => self.out.ins().popcnt(a),
            Op::LeadingZeros => self.out.ins().clz(a),
            Op::TrailingZeros => self.out.ins().ctz(a),
            Op::ReverseBits => self.out.ins().bitrev(a),
            Op::ToBits => self.bitcast(a, ty.as_int()),
            Op::FromBits => {
                let float = if ty.lane_bits() == 32 { Scalar::F32 } else { Scalar::F64 };
                self.bitcast(a, if ty.is_vector() { vector_type(float) } else { scalar_type(float) })
            }
            Op::Floor => self.out.ins().floor(a),
            Op::Ceil => self.out.ins().ceil(a),
            Op::Trunc => self.out.ins().trunc(a),
            Op::RoundTiesEven => self.out.ins().nearest(a),
            Op::Sqrt => self.out.ins().sqrt(a),
            Op::MulAdd if self.jit.isa().has_native_fma() => self.out.ins().fma(a, operands[1], b),
            Op::MulAdd => self.call_helper(elementary::address("mul_add", scalar), operands, ty),
            Op::Approximate(name) => self.call_helper(elementary::address(name, scalar), operands, ty),
            _ => unreachable!("{op:?} is not an instruction"),
        }
    }

    fn float_operator(&mut self, op: BinaryOp, a: Register, b: Register) -> Register {
        let condition = match op {
            Add => return self.out.ins().fadd(a, b),
            Sub => return self.out.ins().fsub(a, b),
            Mul => return self.out.ins().fmul(a, b),
            Div => return self.out.ins().fdiv(a, b),
            Eq => FloatCC::Equal,
            Ne => FloatCC::NotEqual,
            Lt => FloatCC::LessThan,
            Le => FloatCC::LessThanOrEqual,
            Gt => FloatCC::GreaterThan,
            Ge => FloatCC::GreaterThanOrEqual,
            _ => unreachable!("{op:?} takes no float"),
        };
        self.out.ins().fcmp(condition, a, b)
    }

    fn integer_operator(&mut self, op: BinaryOp, a: Register, b: Register, scalar: Scalar) -> Register {
        let result = match op {
            Add => self.out.ins().iadd(a, b),
            Sub => self.out.ins().isub(a, b),
            Mul => self.out.ins().imul(a, b),
            Shl => self.out.ins().ishl(a, b),
            Div | Rem => self.divide(op, a, b, scalar),
            Shr if scalar.is_signed() => return self.out.ins().sshr(a, b),
            Shr => return self.out.ins().ushr(a, b),
            BitAnd => return self.out.ins().band(a, b),
            BitOr => return self.out.ins().bor(a, b),
            BitXor => return self.out.ins().bxor(a, b),
            _ => return self.out.ins().icmp(condition(op, scalar), a, b),
        };
        self.wrap(result, scalar)
    }

    fn fits(&mut self, op: BinaryOp, a: Register, b: Register, scalar: Scalar) -> Register {
        let result = self.integer_operator(op, a, b, if scalar.size() < 4 { Scalar::I32 } else { scalar });
        let (left, right) = match (op, scalar.is_signed()) {
            _ if scalar.size() < 4 => (result, self.wrap(result, scalar)),
            (Add, false) => return self.out.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, result, a),
            (Sub, false) => return self.out.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b),
            // The result falls below `a` just when the operation ought to lower it.
            (Add | Sub, true) => {
                let lowers = if op == Add { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                (self.out.ins().icmp(IntCC::SignedLessThan, result, a), self.compare_with(lowers, b, 0))
            }
            (Mul, false) => (self.out.ins().umulhi(a, b), self.int(self.ty(a), 0)),
            (Mul, true) => {
                let sign_bit = self.int(I64, i64::from(scalar.width()) - 1);
                (self.out.ins().smulhi(a, b), self.out.ins().sshr(result, sign_bit))
            }
            _ => unreachable!("only a device checks that {op:?} fits"),
        };
        self.out.ins().icmp(IntCC::Equal, left, right)
    }

    /// Extends the bits that an integer of 8 or 16 has to 32.
    pub(super) fn wrap(&mut self, register: Register, scalar: Scalar) -> Register {
        match scalar {
            Scalar::U8 | Scalar::U16 => {
                let bits = self.int(self.ty(register), scalar.wrap(-1) as i64);
                self.out.ins().band(register, bits)
            }
            Scalar::I8 | Scalar::I16 => {
                let spare = self.int(I64, (32 - scalar.width()).into());
                let raised = self.out.ins().ishl(register, spare);
                self.out.ins().sshr(raised, spare)
            }
            _ => register,
        }
    }
}
