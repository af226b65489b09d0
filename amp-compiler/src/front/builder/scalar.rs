//! The intrinsics that take scalars and give one.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Intrinsic, Scalar};

use super::Builder;
use super::arithmetic::{cast, reaching};
use crate::ir::{Op, Reach, Value};

pub fn intrinsic(ir: &mut Builder, intrinsic: Intrinsic, operands: &[Value]) -> Value {
    let a = operands[0];
    let b = operands[operands.len() - 1];
    let scalar = ir.scalar(a);
    let mut arithmetic = |reach, op| reaching(ir, reach, Op::Binary(op), &[a, b], scalar);
    let (op, result) = match (intrinsic, scalar) {
        (Intrinsic::Cast(to), _) => return cast(ir, a, to),
        (Intrinsic::IsFolded, _) => {
            return ir.boolean(ir.is_for_host() && !ir.module.is_debug_code && ir.constant(a).is_some());
        }
        (Intrinsic::PrefersOwn, _) => {
            return ir.boolean((ir.module.fast_math && scalar == Scalar::F32) != ir.is_for_host());
        }
        (Intrinsic::Compare(op), _) | (Intrinsic::Unchecked(op @ BinaryOp::Sub), Scalar::Usize) => {
            return ir.binary(op, a, b);
        }
        (Intrinsic::Unchecked(op), Scalar::Isize) => return arithmetic(Reach::Leaves, op),
        (Intrinsic::Unchecked(op), _) => return arithmetic(Reach::Follows, op),
        (Intrinsic::WrappingAdd, _) => return arithmetic(Reach::Leaves, BinaryOp::Add),
        (Intrinsic::WrappingSub, _) => return arithmetic(Reach::Leaves, BinaryOp::Sub),
        (Intrinsic::WrappingMul, _) => return arithmetic(Reach::Leaves, BinaryOp::Mul),
        (Intrinsic::Overflows(BinaryOp::Sub), Scalar::Usize) => return ir.binary(BinaryOp::Lt, a, b),
        (Intrinsic::Overflows(op), _) => {
            let fits = ir.plain().fits(op, a, b);
            return ir.not(fits);
        }
        (Intrinsic::CountOnes, _) => return on_bits(ir, Op::CountOnes, a),
        (Intrinsic::LeadingZeros, _) => return on_bits(ir, Op::LeadingZeros, a),
        (Intrinsic::TrailingZeros, _) => return on_bits(ir, Op::TrailingZeros, a),
        (Intrinsic::ReverseBits, _) => return on_bits(ir, Op::ReverseBits, a),
        (Intrinsic::ToBits, Scalar::F64) => (Op::ToBits, Scalar::U64),
        (Intrinsic::ToBits, _) => (Op::ToBits, Scalar::U32),
        (Intrinsic::FromBits, Scalar::U64) => (Op::FromBits, Scalar::F64),
        (Intrinsic::FromBits, _) => (Op::FromBits, Scalar::F32),
        (Intrinsic::Loose(op), _) => (Op::Loose(op), scalar),
        (Intrinsic::Approximate(name), _) => (Op::Approximate(name), scalar),
        (Intrinsic::Min, _) => (Op::Min, scalar),
        (Intrinsic::Max, _) => (Op::Max, scalar),
        (Intrinsic::SaturatingSub, _) => (Op::SaturatingSub, scalar),
        (Intrinsic::Floor, _) => (Op::Floor, scalar),
        (Intrinsic::Ceil, _) => (Op::Ceil, scalar),
        (Intrinsic::Trunc, _) => (Op::Trunc, scalar),
        (Intrinsic::RoundTiesEven, _) => (Op::RoundTiesEven, scalar),
        (Intrinsic::Sqrt, _) => (Op::Sqrt, scalar),
        (Intrinsic::MulAdd, _) => (Op::MulAdd, scalar),
        (Intrinsic::Contracted, _) if ir.is_for_host() => {
            let product = ir.binary(BinaryOp::Mul, a, operands[1]);
            return ir.binary(BinaryOp::Add, product, b);
        }
        (Intrinsic::Contracted, _) => (Op::Contracted, scalar),
        _ => unreachable!("{intrinsic:?} is not an operation on scalars"),
    };
    ir.op(op, operands, result)
}

/// Counts or reverses the bits of an integer.
fn on_bits(ir: &mut Builder, op: Op, value: Value) -> Value {
    let scalar = ir.scalar(value);
    if scalar.width() > 32 {
        return on_long_bits(ir, op, value);
    }
    let width = i128::from(scalar.width());
    let mut word = ir.cast(value, Scalar::U32);
    if width < 32 {
        word = ir.with_constant(BinaryOp::BitAnd, word, (1 << width) - 1);
    }
    if op == Op::TrailingZeros {
        word = ir.with_constant(BinaryOp::BitOr, word, 1 << width);
    }
    let result = ir.op(op, &[word], Scalar::U32);
    match op {
        Op::LeadingZeros => ir.with_constant(BinaryOp::Sub, result, 32 - width),
        Op::ReverseBits => {
            let lowered = ir.with_constant(BinaryOp::Shr, result, 32 - width);
            ir.cast(lowered, scalar)
        }
        _ => result,
    }
}

fn on_long_bits(ir: &mut Builder, op: Op, value: Value) -> Value {
    let scalar = ir.scalar(value);
    let halves = match scalar {
        // In its own type, so that the upper word of a narrow one folds to 0.
        Scalar::Usize => [value, ir.with_constant(BinaryOp::Shr, value, 32)].map(|half| ir.cast(half, Scalar::U32)),
        _ => ir.plain().split(value),
    };
    let [low, high] = halves.map(|half| on_bits(ir, op, half));
    let (first, second) = match op {
        Op::ReverseBits => {
            let reversed = ir.plain().join([high, low], if scalar.is_signed() { Scalar::I64 } else { Scalar::U64 });
            return cast(ir, reversed, scalar);
        }
        Op::CountOnes => return ir.binary(BinaryOp::Add, low, high),
        Op::LeadingZeros => (high, low),
        _ => (low, high),
    };
    // The second word counts only if the first has 32 zeros.
    let is_empty = ir.with_constant(BinaryOp::Shr, first, 5);
    let more = ir.binary(BinaryOp::Mul, is_empty, second);
    ir.binary(BinaryOp::Add, first, more)
}
