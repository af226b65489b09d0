//! Evaluates operations on constants.
//!
//! WGSL rejects many constant expressions that Rust accepts, so every operation whose operands
//! are all constants must fold here, even one that a failed check makes unreachable.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::{Base, Expr, Module, Op, Ty, Value};

/// A value that equals `op` on `operands` and needs no new computation, if there is one.
pub(crate) fn fold(module: &mut Module, op: Op, operands: &[Value], ty: &Ty) -> Option<Value> {
    if let Some(same) = identity(module, op, operands, ty) {
        return Some(same);
    }
    let Base::Scalar(scalar) = ty.base else { return None };
    let bits = evaluate(module, op, operands, scalar)?;
    Some(module.add(Expr::Constant(bits), scalar))
}

fn identity(module: &Module, op: Op, operands: &[Value], ty: &Ty) -> Option<Value> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};
    match (op, operands) {
        (Op::Cast, &[a]) if module[a].ty == *ty => Some(a),
        (Op::Extract(k), &[array]) if let Expr::Op(Op::Compose, elements) = &module[array].expr => Some(elements[k]),
        (Op::Extract(_), &[array]) if let Expr::Op(Op::Splat, element) = &module[array].expr => Some(element[0]),
        (Op::ToBits, &[a]) if let Expr::Op(Op::FromBits, inner) = &module[a].expr => Some(inner[0]),
        (Op::Not, &[a]) if let Expr::Op(Op::Not, inner) = &module[a].expr => Some(inner[0]),
        (Op::Select, &[condition, a, b]) => match [condition, a, b].map(|it| module.constant(it)) {
            [Some(holds), ..] => Some(if holds == 1 { a } else { b }),
            [_, Some(1), Some(0)] if ty.scalar() == Scalar::Bool => Some(condition),
            _ => (a == b).then_some(a),
        },
        // The test of a tag that a condition chose.
        (Op::Binary(BinaryOp::Eq), &[tag, wanted])
            if let Expr::Op(Op::Select, parts) = &module[tag].expr
                && let [Some(a), Some(b), Some(wanted)] =
                    [parts[1], parts[2], wanted].map(|it| module.constant(it))
                && !module.scalar(tag).is_float() =>
        {
            (a == wanted && b != wanted).then_some(parts[0])
        }
        (Op::Binary(op), &[a, b]) if !module.scalar(a).is_float() => {
            let boolean = ty.scalar() == Scalar::Bool;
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
    if matches!(op, Op::Compose | Op::Splat | Op::Extract(_) | Op::Element(_) | Op::Lent(_) | Op::Approximate(_)) {
        return None;
    }
    // A constant must round as the driver would, and by the time of packing that is settled.
    if op == Op::Contracted && !module.is_packed {
        return None;
    }
    let mut bits = [0; 3];
    for (known, operand) in bits.iter_mut().zip(operands) {
        *known = module.constant(*operand)?;
    }
    let second = operands.get(1).map_or(result, |second| module.scalar(*second));
    let folded = apply(op, bits, [module.scalar(operands[0]), second, result]);
    // `relax_widths` may yet put Rust's own check in its place, which needs the operands.
    let is_unsettled =
        matches!(op, Op::Fits(_)) && module.width_checks.is_some() && module.is_pointer_sized(operands[0]);
    (folded != 0 || !is_unsettled).then_some(folded)
}

/// The bits of an operation on scalars, given the types of its first two operands and of its result.
pub(crate) fn apply(op: Op, [a, b, c]: [u64; 3], [scalar, second, result]: [Scalar; 3]) -> u64 {
    let op = if let Op::Loose(op) = op { Op::Binary(op) } else { op };
    match scalar {
        Scalar::F32 => {
            on_singles(op, [f32::from_bits(a as u32), f32::from_bits(b as u32), f32::from_bits(c as u32)], result)
        }
        Scalar::F64 => on_doubles(op, [f64::from_bits(a), f64::from_bits(b), f64::from_bits(c)], result),
        _ => on_integers(op, scalar.integer(a), second.integer(b), scalar, result),
    }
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

/// The bits of `value as result`.
pub(crate) fn cast_float(value: f64, result: Scalar) -> u64 {
    match result {
        Scalar::F32 => (value as f32).to_bits().into(),
        Scalar::F64 => value.to_bits(),
        _ => result.wrap((value as i128).clamp(result.range().0, result.range().1)),
    }
}

macro_rules! on_floats {
    ($($name:ident: $float:ty),*) => {$(
        fn $name(op: Op, [a, b, c]: [$float; 3], result: Scalar) -> u64 {
            let value = match op {
                Op::Binary(op) if op.compares() => return compare(op, a, b).into(),
                Op::Cast => return cast_float(a.into(), result),
                Op::Binary(BinaryOp::Add) => a + b,
                Op::Binary(BinaryOp::Sub) => a - b,
                Op::Binary(BinaryOp::Mul) => a * b,
                Op::Binary(BinaryOp::Div) => a / b,
                Op::Neg => -a,
                Op::Floor => a.floor(),
                Op::Ceil => a.ceil(),
                Op::Trunc => a.trunc(),
                Op::RoundTiesEven => a.round_ties_even(),
                Op::Sqrt => a.sqrt(),
                Op::MulAdd | Op::Contracted => a.mul_add(b, c),
                Op::ToBits => a,
                _ => unreachable!("{op:?} takes no float"),
            };
            value.to_bits().into()
        }
    )*};
}

on_floats!(on_singles: f32, on_doubles: f64);

fn on_integers(op: Op, a: i128, b: i128, scalar: Scalar, result: Scalar) -> u64 {
    let bits = scalar.wrap(a);
    let value = match op {
        Op::Binary(op) if op.compares() => compare(op, a, b).into(),
        Op::Binary(op) => arithmetic(op, a, b),
        Op::Fits(BinaryOp::Sub) if scalar == Scalar::Usize => (a >= b).into(),
        Op::Fits(op) => {
            let (min, max) = scalar.device_range();
            let exact = if op == BinaryOp::Mul { a.saturating_mul(b) } else { arithmetic(op, a, b) };
            (min..=max).contains(&exact).into()
        }
        Op::Neg => -a,
        Op::Not => !a,
        Op::AndNot => a & !b,
        Op::Join => a | b << 32,
        Op::Cast if result == Scalar::F32 => (a as f32).to_bits().into(),
        Op::Cast if result == Scalar::F64 => (a as f64).to_bits().into(),
        Op::Cast | Op::FromBits => a,
        Op::SaturatingSub => (a - b).max(0),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::CountOnes => bits.count_ones().into(),
        Op::LeadingZeros => (bits as u32).leading_zeros().into(),
        Op::TrailingZeros => (bits as u32).trailing_zeros().into(),
        Op::ReverseBits => (bits as u32).reverse_bits().into(),
        _ => unreachable!("{op:?} takes no integer"),
    };
    result.wrap(value)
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
