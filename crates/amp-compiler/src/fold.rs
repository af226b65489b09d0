//! Evaluates operations on constants.
//!
//! WGSL rejects many constant expressions that Rust accepts, so every operation whose operands
//! are all constants must fold here, even one that a failed check makes unreachable.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Intrinsic, Scalar};

use crate::ir::{Expr, Module, Op, Ty, Value};

/// A value that equals `op` on `operands` and needs no new computation, if there is one.
pub(crate) fn fold(module: &mut Module, op: Op, operands: &[Value], ty: &Ty) -> Option<Value> {
    if let Some(same) = identity(module, op, operands, ty) {
        return Some(same);
    }
    let bits = evaluate(module, op, operands, ty.scalar)?;
    Some(module.add(Expr::Constant(bits), ty.scalar))
}

/// The integer that the bits of a `bool` or an integer stand for.
pub(crate) fn integer(bits: u64, scalar: Scalar) -> i128 {
    if scalar == Scalar::I32 { i128::from(bits as i32) } else { i128::from(bits) }
}

/// The bits of an integer, wrapped to its type.
pub(crate) fn wrap(value: i128, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Bool => value as u64 & 1,
        Scalar::Usize => value as usize as u64,
        _ => u64::from(value as u32),
    }
}

/// The least and greatest value of a type on a device.
pub(crate) fn device_range(scalar: Scalar) -> (i128, i128) {
    match scalar {
        Scalar::Bool => (0, 1),
        Scalar::I32 => (i32::MIN.into(), i32::MAX.into()),
        _ => (0, u32::MAX.into()),
    }
}

pub(crate) fn width(scalar: Scalar) -> u32 {
    if scalar == Scalar::Usize { usize::BITS } else { 32 }
}

fn identity(module: &Module, op: Op, operands: &[Value], ty: &Ty) -> Option<Value> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};
    match (op, operands) {
        (Op::Cast, &[a]) if module[a].ty == *ty => Some(a),
        (Op::Extract(k), &[array]) => match &module[array].expr {
            Expr::Op(Op::Compose, elements) => Some(elements[k]),
            Expr::Op(Op::Splat, element) => Some(element[0]),
            _ => None,
        },
        (Op::Not, &[a]) => match &module[a].expr {
            Expr::Op(Op::Not, inner) => Some(inner[0]),
            _ => None,
        },
        (Op::Binary(op), &[a, b]) if module.scalar(a) != Scalar::F32 => {
            let boolean = ty.scalar == Scalar::Bool;
            match (op, module.constant(a), module.constant(b)) {
                (Add | Sub | BitOr | BitXor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => Some(a),
                (Add | BitOr | BitXor, Some(0), _) | (Mul, Some(1), _) => Some(b),
                (Mul | BitAnd, Some(0), _) => Some(a),
                (Mul | BitAnd | Div | BinaryOp::Rem, _, Some(0)) => Some(b),
                (BitAnd, _, Some(1)) | (BitOr, Some(1), _) if boolean => Some(a),
                (BitAnd, Some(1), _) | (BitOr, _, Some(1)) if boolean => Some(b),
                _ => None,
            }
        }
        _ => None,
    }
}

fn evaluate(module: &Module, op: Op, operands: &[Value], result: Scalar) -> Option<u64> {
    if matches!(op, Op::Compose | Op::Splat | Op::Extract(_) | Op::Element(_)) {
        return None;
    }
    let mut bits = [0; 3];
    for (slot, operand) in bits.iter_mut().zip(operands) {
        *slot = module.constant(*operand)?;
    }
    let scalar = module.scalar(operands[0]);
    Some(match scalar {
        Scalar::F32 => on_floats(op, bits.map(|bits| f32::from_bits(bits as u32)), result),
        _ => on_integers(op, integer(bits[0], scalar), integer(bits[1], scalar), scalar, result),
    })
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> bool {
    match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        _ => a >= b,
    }
}

fn on_floats(op: Op, [a, b, c]: [f32; 3], result: Scalar) -> u64 {
    let value = match op {
        Op::Binary(op) if op.compares() => return compare(op, a, b).into(),
        Op::Cast => {
            return match result {
                Scalar::I32 => wrap((a as i32).into(), result),
                Scalar::U32 => (a as u32).into(),
                _ => a as usize as u64,
            };
        }
        Op::Binary(BinaryOp::Add) => a + b,
        Op::Binary(BinaryOp::Sub) => a - b,
        Op::Binary(BinaryOp::Mul) => a * b,
        Op::Binary(BinaryOp::Div) => a / b,
        Op::Neg => -a,
        Op::Intrinsic(Intrinsic::Floor) => a.floor(),
        Op::Intrinsic(Intrinsic::Ceil) => a.ceil(),
        Op::Intrinsic(Intrinsic::Trunc) => a.trunc(),
        Op::Intrinsic(Intrinsic::RoundTiesEven) => a.round_ties_even(),
        Op::Intrinsic(Intrinsic::Sqrt) => a.sqrt(),
        Op::Intrinsic(Intrinsic::MulAdd) => a.mul_add(b, c),
        Op::Intrinsic(Intrinsic::ToBits) => a,
        _ => unreachable!("{op:?} takes no float"),
    };
    value.to_bits().into()
}

fn on_integers(op: Op, a: i128, b: i128, scalar: Scalar, result: Scalar) -> u64 {
    let bits = wrap(a, scalar);
    let value = match op {
        Op::Binary(op) if op.compares() => compare(op, a, b).into(),
        Op::Binary(op) => arithmetic(op, a, b),
        Op::Fits(op) => {
            let (min, max) = device_range(scalar);
            (min..=max).contains(&arithmetic(op, a, b)).into()
        }
        Op::Neg => -a,
        Op::Not => !a,
        Op::AndNot => a & !b,
        Op::Cast if result == Scalar::F32 => (a as f32).to_bits().into(),
        Op::Cast | Op::Intrinsic(Intrinsic::FromBits) => a,
        Op::Intrinsic(Intrinsic::SaturatingSub) => (a - b).max(0),
        Op::Intrinsic(Intrinsic::Min) => a.min(b),
        Op::Intrinsic(Intrinsic::Max) => a.max(b),
        Op::Intrinsic(Intrinsic::CountOnes) => bits.count_ones().into(),
        Op::Intrinsic(Intrinsic::LeadingZeros) => (bits.leading_zeros() - (64 - width(scalar))).into(),
        Op::Intrinsic(Intrinsic::TrailingZeros) => bits.trailing_zeros().min(width(scalar)).into(),
        Op::Intrinsic(Intrinsic::ReverseBits) => (bits as u32).reverse_bits().into(),
        _ => unreachable!("{op:?} takes no integer"),
    };
    wrap(value, result)
}

fn arithmetic(op: BinaryOp, a: i128, b: i128) -> i128 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(0),
        BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Shl => a << (b & 63),
        BinaryOp::Shr => a >> (b & 63),
        _ => unreachable!("{op:?} compares"),
    }
}
