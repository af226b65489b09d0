//! Operations on integers, `bool`s and `char`s.
//!
//! One of 8 or 16 bits is held extended to 32. One of 64 bits is a `Long`, signed or not, and the
//! support functions hide whether the device has those.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::expression::{symbol, unwrapped};
use super::function::FunctionWriter;
use super::{is_long, reinterpret, scalar_name};
use crate::ir::{Address, Op, Value};

/// A 32-bit result, wrapped to its own type.
pub(super) fn wrapped(operand: String, scalar: Scalar) -> String {
    match scalar.device_size() {
        4.. => operand,
        _ if scalar.is_signed() => format!("extractBits({}, 0u, {}u)", unwrapped(&operand), scalar.width()),
        _ => format!("({operand} & {:#x}u)", scalar.range().1),
    }
}

impl FunctionWriter<'_, '_> {
    pub(super) fn integer_literal(&mut self, bits: u64, scalar: Scalar) -> String {
        // A pointer-sized one that does not fit comes after a fault, so any value will do but a zero divisor.
        let value = if scalar.fits_device(bits) { scalar.integer(bits) } else { 1 };
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            _ if is_long(scalar) => {
                self.call("long_join", &[bits as u32, (bits >> 32) as u32].map(|it| format!("{it}u")))
            }
            _ if value < 0 => format!("i32({value})"),
            _ => format!("{value}{}", if scalar.is_signed() { 'i' } else { 'u' }),
        }
    }

    pub(super) fn on_integers(&mut self, op: Op, operands: &[Value], result: Scalar) -> String {
        let first = operands[0];
        let scalar = self.module.scalar(operands[0]);
        match op {
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr)
                if scalar.is_pointer_sized() && self.module.constant(operands[1]).is_none_or(|count| count >= 32) =>
            {
                let direction = if op == Op::Binary(BinaryOp::Shl) { "shl" } else { "shr" };
                self.call_on(&format!("{direction}_{}", scalar.name()), operands)
            }
            Op::Binary(op) => {
                let (left, right) = (self.operand(first), self.operand(operands[1]));
                self.binary(op, left, right, scalar)
            }
            Op::Fits(op) => self.fits(op, operands, scalar),
            Op::Neg if is_long(scalar) => self.call_on("long_neg", operands),
            Op::Neg => wrapped(format!("(-{})", self.operand(first)), scalar),
            Op::Not if scalar == Scalar::Bool => format!("(!{})", self.operand(first)),
            Op::Not => wrapped(format!("(~{})", self.operand(first)), scalar),
            Op::AndNot => format!("({} & ~{})", self.operand(first), self.operand(operands[1])),
            Op::Join => self.call_on("long_join", operands),
            Op::Cast => self.cast(first, scalar, result),
            Op::Element(_) => {
                let address = Address::of(operands);
                let mut position = self.operand(first);
                for (side, index) in address.steps() {
                    position = format!("({position} * {} + {})", self.operand(side), self.operand(index));
                }
                match self.module.constant(address.base) {
                    Some(0) => position,
                    _ => format!("({} + {position})", self.operand(address.base)),
                }
            }
            _ => self.builtin(op, operands, scalar),
        }
    }

    fn call_on(&mut self, function: &str, operands: &[Value]) -> String {
        let arguments = self.list(operands);
        self.call(function, &arguments)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: String, right: String, scalar: Scalar) -> String {
        use BinaryOp::*;
        match (op, scalar) {
            (BitXor, Scalar::Bool) => format!("({left} != {right})"),
            (Lt | Le | Gt | Ge, Scalar::Bool) => format!("(u32({left}) {} u32({right}))", symbol(op)),
            (BitAnd | BitOr | BitXor, _) => format!("({left} {} {right})", symbol(op)),
            _ if is_long(scalar) => self.long_binary(op, left, right, scalar),
            (Add | Sub | Mul | Shl, _) => wrapped(format!("({left} {} {right})", symbol(op)), scalar),
            _ => format!("({left} {} {right})", symbol(op)),
        }
    }

    fn long_binary(&mut self, op: BinaryOp, left: String, right: String, scalar: Scalar) -> String {
        use BinaryOp::*;
        match op {
            Ne => format!("(!{})", self.long_binary(Eq, left, right, scalar)),
            Ge => format!("(!{})", self.long_binary(Lt, left, right, scalar)),
            Gt => self.long_binary(Lt, right, left, scalar),
            Le => self.long_binary(Ge, right, left, scalar),
            _ => {
                let sign = if matches!(op, Lt | Div | Rem | Shr) { sign_prefix(scalar) } else { "" };
                self.call(&format!("{sign}long_{op:?}").to_lowercase(), &[left, right])
            }
        }
    }

    fn fits(&mut self, op: BinaryOp, operands: &[Value], scalar: Scalar) -> String {
        let mut exact = || format!("({} {} {})", self.operand(operands[0]), symbol(op), self.operand(operands[1]));
        match scalar.device_size() {
            ..4 if scalar.is_signed() => {
                let (least, greatest) = scalar.range();
                format!("(bitcast<u32>({} + {}i) <= {}u)", exact(), -least, greatest - least)
            }
            ..4 => format!("({} <= {}u)", exact(), scalar.range().1),
            4 if op == BinaryOp::Sub && !scalar.is_signed() => {
                format!("({} >= {})", self.operand(operands[0]), self.operand(operands[1]))
            }
            size => {
                let long = if size == 8 { "long_" } else { "" };
                self.call_on(&format!("{}{long}{op:?}_fits", sign_prefix(scalar)).to_lowercase(), operands)
            }
        }
    }

    fn cast(&mut self, value: Value, from: Scalar, to: Scalar) -> String {
        let converted = match (is_long(from), is_long(to)) {
            (true, _) if to.is_float() => {
                return self.call_on(&format!("{}long_to_{}", sign_prefix(from), to.name()), &[value]);
            }
            _ if to == Scalar::F32 && from.width() > f32::MANTISSA_DIGITS && !self.context.floats.converts => {
                return self.call_on(&format!("{}_to_f32", scalar_name(from)), &[value]);
            }
            _ if to.is_float() => return format!("{}({})", to.name(), self.whole(value)),
            (true, false) => reinterpret(self.call_on("long_low", &[value]), Scalar::U32, to),
            (false, true) if from.is_signed() => self.call_on("long_from_i32", &[value]),
            (false, true) => {
                let low = reinterpret(self.whole(value), from, Scalar::U32);
                self.call("long_join", &[low, "0u".into()])
            }
            _ if scalar_name(from) == scalar_name(to) => self.operand(value),
            _ => reinterpret(self.whole(value), from, to),
        };
        let keeps_value = to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
        if keeps_value { converted } else { wrapped(converted, to) }
    }

    fn builtin(&mut self, op: Op, operands: &[Value], scalar: Scalar) -> String {
        let function = match (op, is_long(scalar)) {
            (Op::FromBits, true) => "bitcast<f64>",
            (Op::FromBits, false) => "bitcast<f32>",
            (Op::SaturatingSub, true) => return self.call_on("long_saturating_sub", operands),
            (Op::SaturatingSub, false) => return self.call_on("saturating_sub", operands),
            (Op::Min | Op::Max, true) => {
                return self.call_on(&format!("{}long_{op:?}", sign_prefix(scalar)).to_lowercase(), operands);
            }
            (Op::Min, _) => "min",
            (Op::Max, _) => "max",
            (Op::ReverseBits, _) => "reverseBits",
            (Op::CountOnes, _) => "countOneBits",
            (Op::LeadingZeros, _) => "countLeadingZeros",
            (Op::TrailingZeros, _) => "countTrailingZeros",
            _ => unreachable!("{op:?} takes no integer"),
        };
        format!("{function}({})", self.list(operands).join(", "))
    }
}

fn sign_prefix(scalar: Scalar) -> &'static str {
    if scalar.is_signed() { "signed_" } else { "" }
}
