//! Operations on floats, in Rust's order and with Rust's rounding.
//!
//! A driver may fuse or reorder arithmetic. Unless it can be told not to, each operand goes through an optimisation
//! barrier, the WGSL function `pin`, which xors its bits with a zero that only the launch knows: `a * b + c` is
//! written `pin(a * b, zero) + c`. An operation that the driver rounds wrongly calls a support function instead.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::Rounded;
use super::expression::symbol;
use super::function::FunctionWriter;
use super::{is_long, scalar_name};
use crate::ir::{Expr, Op, Value};

impl FunctionWriter<'_, '_> {
    pub(super) fn float_literal(&mut self, bits: u64, scalar: Scalar) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        // WGSL has no constant for an infinity or a NaN, and may lose a sign of zero. A `^` would cancel with `pin`.
        let text = match scalar {
            Scalar::F32 if single.is_normal() || bits == 0 => {
                // A compiler may read it as an `f64` first. Then the shortest digits may round twice, or be out of range.
                let short = format!("{single:?}");
                let survives = |read: f64| read as f32 == single && read.abs() <= f32::MAX.into();
                if short.parse().is_ok_and(survives) { short + "f" } else { format!("{:?}f", f64::from(single)) }
            }
            Scalar::F32 => format!("bitcast<f32>({bits:#x}u | {})", self.zero()),
            _ if double.is_normal() || bits == 0 => format!("{double:?}lf"),
            _ => format!("bitcast<f64>({bits:#x}lu | u64({}))", self.zero()),
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    fn is_double(&self, value: Value) -> bool {
        self.module.scalar(value) == Scalar::F64
    }

    fn rounded(&self, value: Value) -> Rounded {
        if self.is_double(value) { self.context.floats.double } else { self.context.floats.single }
    }

    /// Calls the support function of this name for the value's type.
    fn call_for(&mut self, value: Value, function: &str, arguments: &[String]) -> String {
        self.call(&format!("{}{function}", if self.is_double(value) { "double_" } else { "" }), arguments)
    }

    /// Calls such a function on the value and the run-time zero.
    fn hidden(&mut self, function: &str, value: Value) -> String {
        let arguments = [self.whole(value), self.zero().into()];
        let call = self.call_for(value, function, &arguments);
        self.before_loops(value, call)
    }

    /// The zero for the optimisation barriers in a repair. A precise driver needs none, and folds away this constant.
    fn zero_for_repair(&mut self) -> String {
        if self.context.floats.is_precise { "0u" } else { self.zero() }.into()
    }

    /// A float as an operand, behind the optimisation barrier `pin` if the driver could see how it was made.
    pub(super) fn pinned(&mut self, value: Value) -> String {
        let is_safe = match self.module[value].expr {
            // Drivers take `x * 0` for 0.
            Expr::Constant(bits) => bits != 0,
            Expr::Word(_) => true,
            _ => self.opaque.contains(&value),
        };
        if is_safe { self.operand(value) } else { self.hidden("pin", value) }
    }

    /// An operand of arithmetic, which a precise driver leaves alone.
    fn term(&mut self, value: Value) -> String {
        if self.context.floats.is_precise { self.operand(value) } else { self.pinned(value) }
    }

    /// A driver that finds two operands to be one value takes `x - x` for 0, and `x == x` for true.
    fn pinned_apart(&mut self, left: Value, right: Value) -> String {
        let are_unknown = [left, right].iter().all(|operand| self.module.constant(*operand).is_none());
        if are_unknown { self.hidden("pin_apart", right) } else { self.pinned(right) }
    }

    /// The bits of a float. A driver that assumes floats to be finite would fold a test of them, if it saw their source.
    fn bits(&mut self, value: Value) -> String {
        if self.context.floats.is_precise || self.module.fast_math {
            return format!("bitcast<{}>({})", if self.is_double(value) { "u64" } else { "u32" }, self.whole(value));
        }
        self.hidden("bits_of", value)
    }

    fn compare(&mut self, op: BinaryOp, a: Value, b: Value) -> String {
        // WGSL's `!=` is false for a NaN.
        if op == BinaryOp::Ne {
            return format!("(!{})", self.compare(BinaryOp::Eq, a, b));
        }
        let left = self.pinned(a);
        let right = if matches!(op, BinaryOp::Lt | BinaryOp::Gt) { self.pinned(b) } else { self.pinned_apart(a, b) };
        let comparison = format!("({left} {} {right})", symbol(op));
        if self.context.floats.is_precise {
            return comparison;
        }
        // Other drivers may invert it, as in `x < 0` for `!(x >= 0)`, so the bits decide for a NaN.
        let module = self.module;
        let is_double = self.is_double(a);
        let is_nan =
            |bits| if is_double { f64::from_bits(bits).is_nan() } else { f32::from_bits(bits as u32).is_nan() };
        let maybe_nan = [a, b].into_iter().filter(|operand| module.constant(*operand).is_none_or(is_nan));
        maybe_nan.fold(comparison, |test, operand| format!("({test} & {})", self.hidden("is_number", operand)))
    }

    /// The reciprocal of a constant, if that is exact and normal.
    fn exact_reciprocal(&self, value: Value) -> Option<u64> {
        let bits = self.module.constant(value)?;
        if self.is_double(value) {
            let inverse = f64::from_bits(bits).recip();
            (bits << 12 == 0 && inverse.is_normal()).then_some(inverse.to_bits())
        } else {
            let inverse = f32::from_bits(bits as u32).recip();
            ((bits as u32) << 9 == 0 && inverse.is_normal()).then_some(inverse.to_bits().into())
        }
    }

    fn divide(&mut self, a: Value, b: Value) -> String {
        if let Some(bits) = self.exact_reciprocal(b) {
            return format!("({} * {})", self.term(a), self.float_literal(bits, self.module.scalar(b)));
        }
        if !self.rounded(a).divide {
            return self.repaired("divide", &[a, b]);
        }
        // Even a driver that can divide takes `x / c` for `x * (1 / c)`.
        let divisor = if self.module.constant(b).is_some() { self.hidden("pin", b) } else { self.pinned_apart(a, b) };
        format!("({} / {divisor})", self.pinned(a))
    }

    /// Calls what stands in for an operation that the driver rounds wrongly.
    fn repaired(&mut self, operation: &str, operands: &[Value]) -> String {
        let mut arguments: Vec<_> = operands.iter().map(|operand| self.term(*operand)).collect();
        arguments.push(self.zero_for_repair());
        let way = if self.context.floats.single.fma && !self.is_double(operands[0]) { "fused" } else { "exact" };
        self.call_for(operands[0], &format!("{way}_{operation}"), &arguments)
    }

    fn mul_add(&mut self, a: Value, b: Value, c: Value) -> String {
        match (self.rounded(a).fma, self.is_double(a)) {
            (false, false) => return self.repaired("fma", &[a, b, c]),
            (false, true) => self.context.lacks_fma = true,
            (true, _) => {}
        }
        // A driver may split it, if it finds the same product elsewhere.
        format!("fma({}, {}, {})", self.pinned(a), self.hidden("pin_apart", b), self.pinned(c))
    }

    pub(super) fn on_floats(&mut self, op: Op, operands: &[Value], result: Scalar) -> String {
        let is_double = self.is_double(operands[0]);
        let (float, word, sign) =
            if is_double { ("f64", "u64", "0x8000000000000000lu") } else { ("f32", "u32", "0x80000000u") };
        let function = match (op, operands) {
            (Op::Binary(BinaryOp::Sub), &[a, b]) if !self.context.floats.is_precise => {
                return format!("({} - {})", self.pinned(a), self.pinned_apart(a, b));
            }
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)), &[a, b]) => {
                return format!("({} {} {})", self.term(a), symbol(op), self.term(b));
            }
            (Op::Binary(BinaryOp::Div), &[a, b]) => return self.divide(a, b),
            (Op::Binary(op), &[a, b]) => return self.compare(op, a, b),
            (Op::Sqrt, &[a]) if !self.rounded(a).sqrt => return self.repaired("sqrt", &[a]),
            (Op::Sqrt, &[a]) if self.module.fast_math => return format!("sqrt({})", self.whole(a)),
            (Op::MulAdd, &[a, b, c]) => return self.mul_add(a, b, c),
            (Op::Contracted, &[a, b, c]) => {
                return format!("fma({}, {}, {})", self.term(a), self.term(b), self.term(c));
            }
            (Op::Loose(op), &[a, b]) => {
                return format!("({} {} {})", self.operand(a), symbol(op), self.operand(b));
            }
            (Op::Approximate(name), _) => {
                // A constant is hidden, since WGSL rejects one that is outside a function's domain.
                let shown = |value: &Value| match self.module.constant(*value) {
                    Some(_) => self.hidden("pin", *value),
                    None => self.whole(*value),
                };
                let arguments: Vec<_> = operands.iter().map(shown).collect();
                let function = match name {
                    "ln" => "log",
                    "powf" => "pow",
                    same => same,
                };
                return format!("{function}({})", arguments.join(", "));
            }
            // A driver may turn `-(a - b)` into `b - a`, and lose the sign of a zero.
            (Op::Neg, &[a]) => return format!("bitcast<{float}>(bitcast<{word}>({}) ^ {sign})", self.whole(a)),
            (Op::ToBits, &[a]) => return self.bits(a),
            (Op::Cast, &[a]) if !result.is_float() => return self.float_to_integer(a, result),
            (Op::Cast, _) => scalar_name(result),
            (Op::Floor, _) => "floor",
            (Op::Ceil, _) => "ceil",
            (Op::Trunc, _) => "trunc",
            (Op::RoundTiesEven, _) => "round",
            (Op::Sqrt, _) => "sqrt",
            _ => unreachable!("{op:?} takes no float"),
        };
        let arguments: Vec<_> = operands.iter().map(|operand| self.pinned(*operand)).collect();
        if is_double && matches!(function, "floor" | "ceil" | "trunc" | "round") {
            return self.call(&format!("double_{function}"), &arguments);
        }
        format!("{function}({})", arguments.join(", "))
    }

    fn float_to_integer(&mut self, value: Value, result: Scalar) -> String {
        let target = if is_long(result) { result.name() } else { scalar_name(result) };
        let arguments = [self.pinned(value), self.zero_for_repair()];
        let saturated = self.call_for(value, &format!("to_{target}"), &arguments);
        let (least, greatest) = result.range();
        if result.device_size() < 4 { format!("clamp({saturated}, {least}, {greatest})") } else { saturated }
    }
}
