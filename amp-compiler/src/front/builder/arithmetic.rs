//! Rust's operators, casts and literals on scalars, with the checks that Rust makes.
//!
//! For a device it also notes where a `usize` or an `isize` may leave 32 bits. See `ir/widths.rs`.

use amp_syntax::Scalar;
use amp_syntax::tree::{BinaryOp, UnaryOp};

use super::{Builder, Flow};
use crate::ir::{Expr, Op, Reach, Value};

const INDEX_DOES_NOT_FIT: &str = "a step on the way to an index went below 0 or above 4294967295, which a wgpu device \
    can't hold; use a `wrapping_`, `checked_` or `saturating_` method, or `Extent::offset`";

/// How the operators of one function behave.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub checks_overflow: bool,
    /// Whether floats may be reordered and fused.
    pub is_loose: bool,
}

impl Arithmetic {
    pub fn unary(self, ir: &mut Builder, op: UnaryOp, a: Value) -> Value {
        let scalar = ir.scalar(a);
        if op == UnaryOp::Neg && scalar.is_signed() && self.checks_overflow {
            let negatable = ir.with_constant(BinaryOp::Ne, a, scalar.range().0);
            ir.require(negatable, "attempt to negate with overflow");
        }
        let reach = if scalar.is_signed() == (op == UnaryOp::Neg) { Reach::Leaves } else { Reach::Within };
        reaching(ir, reach, if op == UnaryOp::Neg { Op::Neg } else { Op::Not }, &[a], scalar)
    }

    pub fn binary(self, ir: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Value {
        let scalar = ir.scalar(a);
        match op {
            _ if scalar.is_float() && self.is_loose => {
                ir.op(Op::Loose(op), &[a, b], if op.compares() { Scalar::Bool } else { scalar })
            }
            _ if scalar.is_float() => ir.binary(op, a, b),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => overflowing(ir, op, a, b, self.checks_overflow),
            BinaryOp::Div | BinaryOp::Rem => divide(ir, op, a, b),
            BinaryOp::Shl | BinaryOp::Shr => self.shift(ir, op, a, b),
            BinaryOp::BitAnd if let Some(mask) = cleared_bits(ir, b) => ir.op(Op::AndNot, &[a, mask], scalar),
            _ => ir.binary(op, a, b),
        }
    }

    fn shift(self, ir: &mut Builder, op: BinaryOp, a: Value, count: Value) -> Value {
        let count = self.shift_count(ir, op, count, ir.scalar(a).width().into());
        if op == BinaryOp::Shl { overflowing(ir, op, a, count, false) } else { ir.binary(op, a, count) }
    }

    /// The count of a shift of a number with this many bits, as a `u32` below that.
    pub fn shift_count(self, ir: &mut Builder, op: BinaryOp, count: Value, width: i128) -> Value {
        if self.checks_overflow {
            // A negative count becomes a large one, and fails the same test.
            let count = match ir.scalar(count) {
                Scalar::Usize => count,
                scalar => ir.cast(count, if scalar.size() == 8 { Scalar::U64 } else { Scalar::U32 }),
            };
            let within = ir.with_constant(BinaryOp::Lt, count, width);
            let messages = ["attempt to shift right with overflow", "attempt to shift left with overflow"];
            ir.require(within, messages[usize::from(op == BinaryOp::Shl)]);
        }
        let count = ir.cast(count, Scalar::U32);
        ir.with_constant(BinaryOp::BitAnd, count, width - 1)
    }
}

/// The `mask` of a `usize` that is `!mask`. That is wide, though `x & !mask` need not be.
fn cleared_bits(ir: &mut Builder, value: Value) -> Option<Value> {
    match ir.module[value].expr {
        _ if ir.scalar(value) != Scalar::Usize => None,
        Expr::Op(Op::Not, ref mask) => Some(mask[0]),
        Expr::Constant(bits) => u32::try_from(!bits).ok().map(|mask| ir.index(mask as usize)),
        _ => None,
    }
}

/// `+`, `-`, `*` or `<<` on integers, which wraps unless it is `checked`.
fn overflowing(ir: &mut Builder, op: BinaryOp, a: Value, b: Value, checked: bool) -> Value {
    let scalar = ir.scalar(a);
    let message = match op {
        BinaryOp::Add => "attempt to add with overflow",
        BinaryOp::Sub => "attempt to subtract with overflow",
        _ => "attempt to multiply with overflow",
    };
    // Rust's own check keeps a difference of `usize`s as narrow as they are.
    if ir.narrows(scalar) && !(checked && op == BinaryOp::Sub && scalar == Scalar::Usize) {
        let check = ir.module.checks.len();
        ir.module.width_checks.get_or_insert_default();
        let fits = ir.op(Op::Fits(op), &[a, b], Scalar::Bool);
        if ir.constant(fits).is_none() {
            ir.module.width_checks.get_or_insert_default().insert(check, checked.then_some(message));
            ir.require(fits, INDEX_DOES_NOT_FIT);
        }
    } else if checked {
        let fits =
            if ir.narrows(scalar) { ir.op(Op::Fits(op), &[a, b], Scalar::Bool) } else { ir.plain().fits(op, a, b) };
        ir.require(fits, message);
    }
    ir.binary(op, a, b)
}

/// An operation with no checks, which has this reach if a device narrows its result.
pub(super) fn reaching(ir: &mut Builder, reach: Reach, op: Op, operands: &[Value], to: Scalar) -> Value {
    let known = ir.size();
    let result = ir.op(op, operands, to);
    if ir.narrows(to) && result.0 >= known && ir.constant(result).is_none() {
        ir.module.values[result.0].reach = reach;
    }
    result
}

fn divide(ir: &mut Builder, op: BinaryOp, a: Value, mut b: Value) -> Value {
    let [by_zero, too_large] = match op {
        BinaryOp::Div => ["attempt to divide by zero", "attempt to divide with overflow"],
        _ => [
            "attempt to calculate the remainder with a divisor of zero",
            "attempt to calculate the remainder with overflow",
        ],
    };
    let scalar = ir.scalar(a);
    let nonzero = ir.with_constant(BinaryOp::Ne, b, 0);
    ir.require(nonzero, by_zero);
    if scalar.is_signed() {
        let safe_divisor = ir.with_constant(BinaryOp::Ne, b, -1);
        let safe_dividend = ir.with_constant(BinaryOp::Ne, a, scalar.range().0);
        let safe = ir.binary(BinaryOp::BitOr, safe_divisor, safe_dividend);
        ir.require(safe, too_large);
        // In 32 bits `MIN % -1` is undefined, though an `isize` may ask for it. So -1 becomes 1.
        if op == BinaryOp::Rem && ir.narrows(scalar) {
            let is_minus_one = ir.not(safe_divisor);
            let one = ir.op(Op::Cast, &[is_minus_one], scalar);
            let two = ir.binary(BinaryOp::Add, one, one);
            b = ir.binary(BinaryOp::Add, b, two);
        }
    }
    let reach = if scalar.is_signed() && op == BinaryOp::Div { Reach::Leaves } else { Reach::Within };
    reaching(ir, reach, Op::Binary(op), &[a, b], scalar)
}

/// `value as to`.
pub fn cast(ir: &mut Builder, value: Value, to: Scalar) -> Value {
    let from = ir.scalar(value);
    let [(low, high), (least, greatest)] = [from, to].map(Scalar::device_range);
    let may_leave = from.is_float() || low < least || greatest < high;
    reaching(ir, if may_leave { Reach::Leaves } else { Reach::Within }, Op::Cast, &[value], to)
}

/// The bits of a number in decimal.
pub fn parse(ir: &Builder, text: &str, scalar: Scalar) -> Flow<u64> {
    let bits = match scalar {
        Scalar::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        Scalar::F64 => text.parse().ok().map(f64::to_bits),
        _ => text.parse().ok().map(|value| scalar.wrap(value)),
    };
    bits.map_or_else(|| ir.unexpected("a number"), Ok)
}
