//! Operations on floats, pinned so that a driver keeps Rust's order and rounding.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Intrinsic, Scalar};

use super::expression::symbol;
use super::function::FunctionWriter;
use super::precise::is_arithmetic;
use super::{is_long, scalar_name};
use crate::ir::{Expr, Op, Value, Variable};

impl FunctionWriter<'_, '_> {
    pub(super) fn float_literal(&mut self, bits: u64, scalar: Scalar) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        // WGSL has no constant for an infinity or a NaN, and may lose a sign of zero. A `^` would cancel with `pin`.
        let text = match scalar {
            Scalar::F32 if single.is_normal() || bits == 0 => format!("{single:?}f"),
            Scalar::F32 => format!("bitcast<f32>({bits:#x}u | {})", self.zero()),
            _ if double.is_normal() || bits == 0 => format!("{double:?}lf"),
            _ => format!("bitcast<f64>({bits:#x}lu | u64({}))", self.zero()),
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    /// Calls the support function of this name for the value's type, with the run-time zero.
    fn hidden(&mut self, function: &str, value: Value) -> String {
        let zero = self.zero();
        self.hidden_by(function, value, zero.into())
    }

    fn hidden_by(&mut self, function: &str, value: Value, zero: String) -> String {
        let prefix = if self.module.scalar(value) == Scalar::F64 { "double_" } else { "" };
        let arguments = [self.whole(value), zero];
        self.call(&format!("{prefix}{function}"), &arguments)
    }

    /// Whether a precise shader's driver can't know this float.
    fn is_unknown(&self, value: Value) -> bool {
        self.context.precise.as_ref().is_some_and(|precise| precise.is_unknown(self.module, value))
    }

    /// A value as it is stored in a variable.
    pub(super) fn for_variable(&mut self, variable: Variable, value: Value) -> String {
        let is_guarded = self.context.precise.as_ref().is_some_and(|precise| precise.guards(variable));
        if !is_guarded || self.is_unknown(value) || self.is_input(value) {
            return self.whole(value);
        }
        // Doubled, so that no later pin cancels it.
        let zero = format!("2u * {}", self.zero());
        self.hidden_by("pin_apart", value, zero)
    }

    fn is_input(&self, value: Value) -> bool {
        matches!(self.module[value].expr, Expr::Word(_)) || self.opaque.contains(&value)
    }

    fn for_binary(&mut self, op: BinaryOp, value: Value, is_right: bool) -> String {
        // Even a precise shader's driver takes `x + -x` for 0, so it must see no negation.
        let is_negative = |bits: u64| bits >> (self.module.scalar(value).device_size() * 8 - 1) == 1;
        let negates = match op {
            BinaryOp::Mul | BinaryOp::Div => self.module.constant(value).is_some_and(is_negative),
            _ => op == BinaryOp::Sub && is_right && self.module.constant(value).is_none(),
        };
        if negates && self.context.precise.is_some() {
            self.hidden("pin", value)
        } else if is_arithmetic(op) && self.is_unknown(value) {
            self.operand(value)
        } else {
            self.pinned(value, is_right && op == BinaryOp::Div)
        }
    }

    /// A float as an operand of arithmetic, pinned if the driver could see how it was made.
    pub(super) fn pinned(&mut self, value: Value, is_divisor: bool) -> String {
        let mantissa = if self.module.scalar(value) == Scalar::F64 { (1 << 52) - 1 } else { (1 << 23) - 1 };
        let is_safe = match self.module[value].expr {
            // Drivers take `x * 0` for 0, and `x / c` for `x * (1 / c)`.
            Expr::Constant(bits) => bits != 0 && !(is_divisor && bits & mantissa != 0),
            _ => self.is_input(value),
        };
        if is_safe { self.operand(value) } else { self.hidden("pin", value) }
    }

    pub(super) fn on_floats(&mut self, op: Op, operands: &[Value], result: Scalar) -> String {
        let is_double = self.module.scalar(operands[0]) == Scalar::F64;
        let (float, word, sign) =
            if is_double { ("f64", "u64", "0x8000000000000000lu") } else { ("f32", "u32", "0x80000000u") };
        let function = match (op, operands) {
            (Op::Binary(op), &[a, b]) => {
                let left = self.for_binary(op, a, false);
                // A driver that finds the two to be one value takes `x - x` for 0, and `x == x` for true.
                let may_cancel = !matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::Lt | BinaryOp::Gt)
                    && [a, b].iter().all(|operand| self.module.constant(*operand).is_none());
                let right = if may_cancel { self.hidden("pin_apart", b) } else { self.for_binary(op, b, true) };
                // WGSL's `!=` is false for a NaN.
                return if op == BinaryOp::Ne {
                    format!("(!({left} == {right}))")
                } else {
                    format!("({left} {} {right})", symbol(op))
                };
            }
            (Op::Intrinsic(Intrinsic::Loose(op)), &[a, b]) => {
                return format!("({} {} {})", self.operand(a), symbol(op), self.operand(b));
            }
            (Op::Intrinsic(Intrinsic::Approximate(name)), _) => {
                // A constant is hidden, since WGSL rejects one that is outside a function's domain.
                let shown = |this: &mut Self, value: Value| match this.module.constant(value) {
                    Some(_) => this.hidden("pin", value),
                    None => this.whole(value),
                };
                let arguments: Vec<_> = operands.iter().map(|operand| shown(self, *operand)).collect();
                let function = match name {
                    "ln" => "log",
                    "powf" => "pow",
                    same => same,
                };
                return format!("{function}({})", arguments.join(", "));
            }
            // A driver may turn `-(a - b)` into `b - a`, and lose the sign of a zero.
            (Op::Neg, &[a]) => return format!("bitcast<{float}>(bitcast<{word}>({}) ^ {sign})", self.whole(a)),
            (Op::Intrinsic(Intrinsic::ToBits), &[a]) => return format!("bitcast<{word}>({})", self.whole(a)),
            (Op::Cast, &[a]) if !result.is_float() => return self.float_to_integer(a, result),
            (Op::Cast, _) => scalar_name(result),
            (Op::Intrinsic(Intrinsic::Floor), _) => "floor",
            (Op::Intrinsic(Intrinsic::Ceil), _) => "ceil",
            (Op::Intrinsic(Intrinsic::Trunc), _) => "trunc",
            (Op::Intrinsic(Intrinsic::RoundTiesEven), _) => "round",
            (Op::Intrinsic(Intrinsic::Sqrt), _) => "sqrt",
            (Op::Intrinsic(Intrinsic::MulAdd), _) => "fma",
            _ => unreachable!("{op:?} takes no float"),
        };
        let arguments: Vec<_> = operands.iter().map(|operand| self.pinned(*operand, false)).collect();
        if is_double && matches!(function, "floor" | "ceil" | "trunc" | "round") {
            return self.call(&format!("double_{function}"), &arguments);
        }
        format!("{function}({})", arguments.join(", "))
    }

    fn float_to_integer(&mut self, value: Value, result: Scalar) -> String {
        let prefix = if self.module.scalar(value) == Scalar::F64 { "double_" } else { "" };
        let target = if is_long(result) { result.name() } else { scalar_name(result) };
        let operand = self.pinned(value, false);
        let saturated = self.call(&format!("{prefix}to_{target}"), &[operand]);
        let (least, greatest) = result.range();
        if result.device_size() < 4 { format!("clamp({saturated}, {least}, {greatest})") } else { saturated }
    }
}
