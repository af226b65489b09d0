//! Operators and casts on scalars, with the checks that Rust makes.

use amp_syntax::Scalar;
use amp_syntax::tree::{BinaryOp, UnaryOp};

use super::Specialiser;
use crate::ir::eval::cast_float;
use crate::ir::{Expr, Op, Value};

/// The fault for a pointer-sized integer that leaves 32 bits.
pub(super) fn does_not_fit(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Isize {
        return "an `isize` went below -2147483648 or above 2147483647, which a wgpu device can't hold; compute in `i64`";
    }
    "a `usize` went below 0 or above 4294967295, which a wgpu device can't hold; compute in `u32`, `i32` or \
     `u64` and cast last, or step with `checked_add_signed`, `saturating_sub` or `Extent::offset`"
}

impl Specialiser {
    pub(super) fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        let scalar = self.scalar_of(a);
        if op == UnaryOp::Neg && scalar.is_signed() && (self.frame.checks_overflow || scalar == Scalar::Isize) {
            let negatable = self.with_constant(BinaryOp::Ne, a, scalar.device_range().0);
            self.require(negatable, or_unfit(scalar, "attempt to negate with overflow"));
        }
        if op == UnaryOp::Not && scalar == Scalar::Usize && usize::BITS > 32 {
            let never = self.integer(0, Scalar::Bool);
            self.require(never, does_not_fit(scalar));
        }
        self.op(if op == UnaryOp::Neg { Op::Neg } else { Op::Not }, &[a], scalar)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        match op {
            _ if self.scalar_of(a).is_float() => self.on_floats(op, a, b),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.overflowing(op, a, b, self.frame.checks_overflow),
            BinaryOp::Div | BinaryOp::Rem => self.divide(op, a, b),
            BinaryOp::Shl | BinaryOp::Shr => self.shift(op, a, b),
            _ => self.raw(op, a, b),
        }
    }

    fn on_floats(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        // The library's own algorithms need their rounding.
        let is_exact = !self.module.fast_math || self.frame.instance.definition.transparent;
        let result = if op.compares() { Scalar::Bool } else { self.scalar_of(a) };
        self.op(if is_exact { Op::Binary(op) } else { Op::Loose(op) }, &[a, b], result)
    }

    pub(super) fn overflowing(&mut self, op: BinaryOp, a: Value, b: Value, checked: bool) -> Value {
        let scalar = self.scalar_of(a);
        if checked || scalar.is_pointer_sized() {
            let message = match op {
                BinaryOp::Sub if checked && scalar != Scalar::Isize => "attempt to subtract with overflow",
                BinaryOp::Add => or_unfit(scalar, "attempt to add with overflow"),
                _ => or_unfit(scalar, "attempt to multiply with overflow"),
            };
            let fits = self.op(Op::Fits(op), &[a, b], Scalar::Bool);
            self.require(fits, message);
        }
        self.raw(op, a, b)
    }

    fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let [by_zero, overflow] = match op {
            BinaryOp::Div => ["attempt to divide by zero", "attempt to divide with overflow"],
            _ => [
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ],
        };
        let (scalar, nonzero) = (self.scalar_of(a), self.with_constant(BinaryOp::Ne, b, 0));
        self.require(nonzero, by_zero);
        if scalar.is_signed() {
            let safe_divisor = self.with_constant(BinaryOp::Ne, b, -1);
            let safe_dividend = self.with_constant(BinaryOp::Ne, a, scalar.device_range().0);
            let safe = self.raw(BinaryOp::BitOr, safe_divisor, safe_dividend);
            self.require(safe, or_unfit(scalar, overflow));
        }
        self.raw(op, a, b)
    }

    fn shift(&mut self, op: BinaryOp, a: Value, count: Value) -> Value {
        let width = i128::from(self.scalar_of(a).width());
        if self.frame.checks_overflow {
            // A negative count becomes a large one, and fails the same test.
            let unsigned = if self.scalar_of(count).device_size() == 8 { Scalar::U64 } else { Scalar::U32 };
            let count = self.op(Op::Cast, &[count], unsigned);
            let within = self.with_constant(BinaryOp::Lt, count, width);
            let messages = ["attempt to shift right with overflow", "attempt to shift left with overflow"];
            self.require(within, messages[usize::from(op == BinaryOp::Shl)]);
        }
        let count = self.op(Op::Cast, &[count], Scalar::U32);
        let count = self.with_constant(BinaryOp::BitAnd, count, width - 1);
        if op == BinaryOp::Shl { self.overflowing(op, a, count, false) } else { self.raw(op, a, count) }
    }

    pub(super) fn cast(&mut self, value: Value, to: Scalar) -> Value {
        let (from, (least, greatest)) = (self.scalar_of(value), to.device_range());
        for (op, bound) in [(BinaryOp::Lt, least), (BinaryOp::Ge, greatest + 1)] {
            let bits = match from {
                _ if !to.is_pointer_sized() => continue,
                // A negative float saturates to 0.
                _ if from.is_float() && bound != 0 => cast_float(bound as f64, from),
                _ if !from.is_float() && from.device_range().0 < bound && bound <= from.device_range().1 => {
                    from.wrap(bound)
                }
                _ => continue,
            };
            let bound = self.module.add(Expr::Constant(bits), from);
            let is_beyond = self.raw(op, value, bound);
            let fits = self.not(is_beyond);
            self.require(fits, does_not_fit(to));
        }
        self.op(Op::Cast, &[value], to)
    }

    /// Whether `source as usize` may leave 32 bits, though the result of this operator on it can't.
    pub(super) fn bounds_cast(&self, op: BinaryOp, source: Value) -> bool {
        let from = self.scalar_of(source);
        let may_leave = !from.is_float() && (from.is_signed() || from == Scalar::U64) && usize::BITS == 64;
        may_leave && (op.compares() || matches!(op, BinaryOp::BitAnd | BinaryOp::Rem))
    }

    /// `source as usize`, and then such an operator, with no fault for the cast.
    pub(super) fn on_wide_cast(&mut self, op: BinaryOp, source: Value, right: Value) -> Value {
        let low = self.op(Op::Cast, &[source], Scalar::U32);
        let low = self.op(Op::Cast, &[low], Scalar::Usize);
        if op == BinaryOp::BitAnd {
            return self.raw(op, low, right);
        }
        if op != BinaryOp::Rem && self.scalar_of(source).device_size() <= 4 {
            // A negative number becomes greater than any `usize` of a device.
            let is_less = matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Eq);
            let (sign, join) = if is_less { (BinaryOp::Ge, BinaryOp::BitAnd) } else { (BinaryOp::Lt, BinaryOp::BitOr) };
            let (sign, compared) = (self.with_constant(sign, source, 0), self.raw(op, low, right));
            return self.raw(join, sign, compared);
        }
        let [wide, right] = [source, right].map(|value| self.op(Op::Cast, &[value], Scalar::U64));
        let result = self.binary(op, wide, right);
        if op.compares() { result } else { self.op(Op::Cast, &[result], Scalar::Usize) }
    }

    /// A constant of the user's, which faults if a device can't hold it.
    pub(super) fn literal(&mut self, bits: u64, scalar: Scalar) -> Value {
        let fits = self.integer(scalar.fits_device(bits).into(), Scalar::Bool);
        self.require(fits, does_not_fit(scalar));
        self.module.add(Expr::Constant(bits), scalar)
    }

    /// Compares a pointer-sized integer with a constant that only the host can hold.
    pub(super) fn compare_wide(&mut self, op: BinaryOp, value: Value, bits: u64) -> Value {
        let wide = if self.scalar_of(value).is_signed() { Scalar::I64 } else { Scalar::U64 };
        let (value, bound) = (self.op(Op::Cast, &[value], wide), self.module.add(Expr::Constant(bits), wide));
        self.raw(op, value, bound)
    }
}

fn or_unfit(scalar: Scalar, message: &'static str) -> &'static str {
    if scalar.is_pointer_sized() { does_not_fit(scalar) } else { message }
}
