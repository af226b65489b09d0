//! The forms of a wide value, and its operations. Each is written out whole, and `prune` keeps what is used.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::analysis::proof::swapped;
use crate::ir::eval::cast_float;
use crate::ir::{Builder, Expr, Op, Statement, Value};

/// A `usize` or an `isize`, in each form that a use may want.
#[derive(Clone, Copy)]
pub(super) struct Forms {
    /// As a `u64` or an `i64`.
    pub whole: Value,
    /// Its low bits, as a `u32`.
    pub low: Value,
    /// Its [high half](Scalar::high_half).
    pub high: Value,
    /// Whether that is 0.
    pub fits: Value,
    /// In its own type. This is right only if it fits.
    pub narrow: Value,
}

impl Forms {
    pub fn of_narrow(out: &mut Builder, narrow: Value) -> Self {
        let (whole, low) = (out.cast(narrow, out.module.scalar(narrow).widened()), out.cast(narrow, Scalar::U32));
        Self { whole, low, high: out.integer(0, Scalar::U32), fits: out.integer(1, Scalar::Bool), narrow }
    }

    pub fn of_halves(out: &mut Builder, narrow: Value, high: Value) -> Self {
        let part = Self::of_narrow(out, narrow);
        let whole = if out.module.scalar(narrow).is_signed() {
            let rest = out.join([part.high, high], Scalar::I64);
            out.binary(BinaryOp::Add, part.whole, rest)
        } else {
            out.join([part.low, high], Scalar::U64)
        };
        Self { whole, high, fits: out.with_constant(BinaryOp::Eq, high, 0), ..part }
    }

    pub fn of_whole(out: &mut Builder, whole: Value) -> Self {
        let low = out.cast(whole, Scalar::U32);
        Self::with_low(out, whole, low)
    }

    fn with_low(out: &mut Builder, whole: Value, low: Value) -> Self {
        let (narrow, rest) = if out.module.scalar(whole).is_signed() {
            let signed = out.cast(low, Scalar::I32);
            let extended = out.cast(signed, Scalar::I64);
            (out.cast(signed, Scalar::Isize), out.binary(BinaryOp::Sub, whole, extended))
        } else {
            (out.cast(low, Scalar::Usize), whole)
        };
        let [_, high] = out.split(rest);
        Self { whole, low, high, fits: out.with_constant(BinaryOp::Eq, high, 0), narrow }
    }

    /// `value as to`, for a number that is not pointer-sized.
    pub fn of_cast(out: &mut Builder, value: Value, to: Scalar) -> Self {
        let (from, whole) = (out.module.scalar(value), out.cast(value, to.widened()));
        if from.is_float() {
            let mut forms = Self::of_whole(out, whole);
            if to == Scalar::Usize {
                // To convert to 64 bits is slow, and an index needs only these.
                let limit = cast_float(2f64.powi(32), from);
                let limit = out.module.add(Expr::Constant(limit), from);
                let (is_beyond, word) = (out.binary(BinaryOp::Ge, value, limit), out.cast(value, Scalar::U32));
                (forms.fits, forms.narrow) = (out.op(Op::Not, &[is_beyond], Scalar::Bool), out.cast(word, to));
            }
            return forms;
        }
        let low = out.cast(value, Scalar::U32);
        let mut forms = Self::with_low(out, whole, low);
        if from.size() <= 4 && from.is_signed() && to == Scalar::Usize {
            forms.fits = out.with_constant(BinaryOp::Ge, value, 0);
        }
        forms
    }

    /// `self as to`, for a `usize` or an `isize`.
    pub fn recast(self, out: &mut Builder, to: Scalar) -> Self {
        let whole = out.cast(self.whole, to.widened());
        let mut forms = Self::with_low(out, whole, self.low);
        if self.is_narrow(out) {
            let signed = out.cast(self.low, Scalar::I32);
            forms.fits = out.with_constant(BinaryOp::Ge, signed, 0);
        }
        forms
    }

    pub fn is_narrow(self, out: &Builder) -> bool {
        out.module.constant(self.fits) == Some(1)
    }

    fn is_signed(self, out: &Builder) -> bool {
        out.module.scalar(self.whole).is_signed()
    }

    /// `-` or `!`.
    pub fn unary(self, out: &mut Builder, op: Op) -> Self {
        if op == Op::Neg {
            let zero = out.integer(0, Scalar::Isize);
            return Self::of_narrow(out, zero).binary(out, Op::Binary(BinaryOp::Sub), self);
        }
        let [whole, low] = [self.whole, self.low].map(|part| out.op(op, &[part], out.module.scalar(part)));
        Self::with_low(out, whole, low)
    }

    pub fn shift(self, out: &mut Builder, op: BinaryOp, count: Value) -> Self {
        let whole = out.binary(op, self.whole, count);
        let low = match (op, out.module.constant(count)) {
            (BinaryOp::Shl, Some(..32)) => out.binary(op, self.low, count),
            _ => out.cast(whole, Scalar::U32),
        };
        Self::with_low(out, whole, low)
    }

    /// Any other operation that gives the type of its two operands.
    pub fn binary(self, out: &mut Builder, op: Op, other: Self) -> Self {
        use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Sub};
        let apply = |out: &mut Builder, a: Value, b: Value| out.op(op, &[a, b], out.module.scalar(a));
        match (op, out.module.constant(other.whole)) {
            (Op::Binary(Add | Sub | Mul | BitAnd | BitOr | BitXor) | Op::AndNot, _) => {
                let (whole, low) = (apply(out, self.whole, other.whole), apply(out, self.low, other.low));
                let mut forms = Self::with_low(out, whole, low);
                if let Op::Binary(op @ (Add | Sub)) = op
                    && self.is_narrow(out)
                    && other.is_narrow(out)
                {
                    forms.fits = out.op(Op::Fits(op), &[self.narrow, other.narrow], Scalar::Bool);
                }
                forms
            }
            (Op::Binary(Rem), Some(divisor)) if divisor.is_power_of_two() && !self.is_signed(out) => {
                let mask = out.integer((divisor - 1).into(), Scalar::U64);
                let mask = Self::of_whole(out, mask);
                self.binary(out, Op::Binary(BitAnd), mask)
            }
            // A long division takes a GPU many times as long.
            (Op::Binary(Div | Rem), None) if !self.is_signed(out) => {
                let (both_fit, result) =
                    (out.binary(BitAnd, self.fits, other.fits), out.variable("quotient", Scalar::U64));
                let ways = [[self.narrow, other.narrow], [self.whole, other.whole]].map(|[a, b]| {
                    out.nested(|out| {
                        let value = apply(out, a, b);
                        let value = out.cast(value, Scalar::U64);
                        out.store(result, value);
                    })
                });
                let [short, long] = ways;
                out.block.push(Statement::If(both_fit, short, long));
                let whole = out.load(result);
                Self::of_whole(out, whole)
            }
            (Op::Min, _) if !self.is_signed(out) && self.is_narrow(out) && !other.is_narrow(out) => {
                other.binary(out, op, self)
            }
            (Op::Min, _) if !self.is_signed(out) && other.is_narrow(out) => {
                let least = apply(out, self.narrow, other.narrow);
                let least = out.select(self.fits, least, other.narrow);
                Self::of_narrow(out, least)
            }
            _ => {
                let whole = apply(out, self.whole, other.whole);
                Self::of_whole(out, whole)
            }
        }
    }

    pub fn compare(self, out: &mut Builder, op: BinaryOp, other: Self) -> Value {
        let is_constant = |forms: Self| out.module.constant(forms.whole).is_some();
        match (self.is_narrow(out), other.is_narrow(out)) {
            (true, false) => other.compare(out, swapped(op), self),
            // All narrow values lie on one side of it.
            (false, true) if is_constant(self) => out.with_constant(op, self.whole, 0),
            (_, true) if !self.is_signed(out) => {
                let compared = out.binary(op, self.narrow, other.narrow);
                if matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Eq) {
                    return out.binary(BinaryOp::BitAnd, self.fits, compared);
                }
                let is_beyond = out.op(Op::Not, &[self.fits], Scalar::Bool);
                out.binary(BinaryOp::BitOr, is_beyond, compared)
            }
            _ => out.binary(op, self.whole, other.whole),
        }
    }
}
