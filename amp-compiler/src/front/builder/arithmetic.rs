//! Rust's operators, casts and literals on scalars, with the checks that Rust makes.
//!
//! A device holds a `usize` or an `isize` in 32 bits, so there each result of those types is also checked to fit.

use amp_syntax::Scalar;
use amp_syntax::tree::{BinaryOp, UnaryOp};

use super::{Builder, Flow};
use crate::ir::eval::cast_float;
use crate::ir::{Expr, Op, Value};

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
        if op == UnaryOp::Neg && scalar.is_signed() && (self.checks_overflow || ir.narrows(scalar)) {
            let negatable = ir.with_constant(BinaryOp::Ne, a, ir.module.target.range(scalar).0);
            ir.require(negatable, overflow(ir, scalar, "attempt to negate with overflow"));
        }
        if op == UnaryOp::Not && scalar == Scalar::Usize && ir.narrows(scalar) && usize::BITS > 32 {
            let never = ir.boolean(false);
            ir.require(never, does_not_fit(scalar));
        }
        ir.op(if op == UnaryOp::Neg { Op::Neg } else { Op::Not }, &[a], scalar)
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
            let is_long = ir.scalar(count).size() == 8 && !ir.narrows(ir.scalar(count));
            let count = ir.cast(count, if is_long { Scalar::U64 } else { Scalar::U32 });
            let within = ir.with_constant(BinaryOp::Lt, count, width);
            let messages = ["attempt to shift right with overflow", "attempt to shift left with overflow"];
            ir.require(within, messages[usize::from(op == BinaryOp::Shl)]);
        }
        let count = ir.cast(count, Scalar::U32);
        ir.with_constant(BinaryOp::BitAnd, count, width - 1)
    }
}

/// `+`, `-`, `*` or `<<` on integers, which wraps unless it is `checked`.
pub(super) fn overflowing(ir: &mut Builder, op: BinaryOp, a: Value, b: Value, checked: bool) -> Value {
    let scalar = ir.scalar(a);
    if checked || ir.narrows(scalar) {
        let message = match op {
            BinaryOp::Sub if checked && scalar == Scalar::Usize => "attempt to subtract with overflow",
            BinaryOp::Sub => overflow(ir, scalar, "attempt to subtract with overflow"),
            BinaryOp::Add => overflow(ir, scalar, "attempt to add with overflow"),
            _ => overflow(ir, scalar, "attempt to multiply with overflow"),
        };
        let fits = fits(ir, op, a, b);
        ir.require(fits, message);
    }
    ir.binary(op, a, b)
}

/// Whether the result of an operator on integers fits their type on the target.
pub(super) fn fits(ir: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Value {
    let operands = match ir.scalar(a) {
        Scalar::Usize if ir.is_for_host() => [a, b].map(|operand| ir.cast(operand, Scalar::U64)),
        Scalar::Isize if ir.is_for_host() => [a, b].map(|operand| ir.cast(operand, Scalar::I64)),
        _ => [a, b],
    };
    ir.op(Op::Fits(op), &operands, Scalar::Bool)
}

fn divide(ir: &mut Builder, op: BinaryOp, a: Value, b: Value) -> Value {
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
        let safe_dividend = ir.with_constant(BinaryOp::Ne, a, ir.module.target.range(scalar).0);
        let safe = ir.binary(BinaryOp::BitOr, safe_divisor, safe_dividend);
        ir.require(safe, overflow(ir, scalar, too_large));
    }
    ir.binary(op, a, b)
}

/// `value as to`.
pub fn cast(ir: &mut Builder, value: Value, to: Scalar) -> Value {
    let from = ir.scalar(value);
    let (least, greatest) = to.device_range();
    for (op, bound) in [(BinaryOp::Lt, least), (BinaryOp::Ge, greatest + 1)] {
        let bits = match from {
            _ if !ir.narrows(to) => continue,
            // A negative float saturates to 0.
            _ if from.is_float() && bound != 0 => cast_float(bound as f64, from),
            _ if !from.is_float() && from.device_range().0 < bound && bound <= from.device_range().1 => {
                from.wrap(bound)
            }
            _ => continue,
        };
        let bound = ir.module.add(Expr::Constant(bits), from);
        let is_beyond = ir.binary(op, value, bound);
        let fits = ir.not(is_beyond);
        ir.require(fits, does_not_fit(to));
    }
    ir.cast(value, to)
}

/// Whether `source as usize` may leave 32 bits, though the result of this operator on it can't,
/// as in `hash as usize % len`.
pub fn absorbs_wide_cast(op: BinaryOp, source: Scalar) -> bool {
    let may_leave = !source.is_float() && (source.is_signed() || source == Scalar::U64) && usize::BITS == 64;
    may_leave && (op.compares() || matches!(op, BinaryOp::BitAnd | BinaryOp::Rem))
}

/// `source as usize`, and then such an operator, with no fault for the cast.
pub fn on_wide_cast(ir: &mut Builder, op: BinaryOp, source: Value, right: Value) -> Value {
    let low = ir.cast(source, Scalar::U32);
    let low = ir.cast(low, Scalar::Usize);
    if op == BinaryOp::BitAnd {
        return ir.binary(op, low, right);
    }
    if op != BinaryOp::Rem && ir.scalar(source).device_size() <= 4 {
        // A negative number becomes greater than any `usize` of a device.
        let is_less = matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Eq);
        let sign = ir.with_constant(if is_less { BinaryOp::Ge } else { BinaryOp::Lt }, source, 0);
        let compared = ir.binary(op, low, right);
        return ir.binary(if is_less { BinaryOp::BitAnd } else { BinaryOp::BitOr }, sign, compared);
    }
    let [wide, right] = [source, right].map(|value| ir.cast(value, Scalar::U64));
    if op.compares() {
        return ir.binary(op, wide, right);
    }
    let remainder = divide(ir, op, wide, right);
    ir.cast(remainder, Scalar::Usize)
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

/// A constant of the user's, which faults if a device can't hold it.
pub fn literal(ir: &mut Builder, bits: u64, scalar: Scalar) -> Value {
    let fits = ir.boolean(ir.is_for_host() || scalar.fits_device(bits));
    ir.require(fits, does_not_fit(scalar));
    ir.module.add(Expr::Constant(bits), scalar)
}

/// Compares with a constant in a pattern. Here even `usize::MAX` is no fault.
pub fn compare_with_literal(ir: &mut Builder, op: BinaryOp, mut value: Value, bits: u64) -> Value {
    if !ir.scalar(value).fits_device(bits) {
        value = ir.cast(value, if ir.scalar(value).is_signed() { Scalar::I64 } else { Scalar::U64 });
    }
    let bound = literal(ir, bits, ir.scalar(value));
    ir.binary(op, value, bound)
}

/// Rust's message, unless the result may be right on the host and only too large for a device.
fn overflow(ir: &Builder, scalar: Scalar, message: &'static str) -> &'static str {
    if ir.narrows(scalar) { does_not_fit(scalar) } else { message }
}

/// The fault for a pointer-sized integer that leaves 32 bits.
fn does_not_fit(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Isize {
        return "an `isize` went below -2147483648 or above 2147483647, which a wgpu device can't hold; compute in `i64`";
    }
    "a `usize` went below 0 or above 4294967295, which a wgpu device can't hold; compute in `u32`, `i32` or \
     `u64` and cast last, or step with `checked_add_signed`, `saturating_sub` or `Extent::offset`"
}
