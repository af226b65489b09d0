//! Expressions, with WGSL's differences from Rust made up for.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Intrinsic, Scalar};

use super::function::FunctionWriter;
use super::interface::AXES;
use super::support::Support;
use super::{reinterpret, scalar_name, type_name};
use crate::ir::{Expr, Op, Pointer, Root, Value};

impl FunctionWriter<'_, '_> {
    /// A value as an operand: a name, a literal, a call, or something in parentheses.
    pub(super) fn operand(&mut self, value: Value) -> String {
        if let Some(text) = self.texts.get(&value) {
            return text.clone();
        }
        let scalar = self.module.scalar(value);
        match self.module[value].expr {
            Expr::Constant(bits) => self.literal(bits, scalar),
            Expr::Thread(axis) => AXES[axis].into(),
            Expr::Word(word) => {
                // Read once, at the top: not every driver hoists such a load out of a loop.
                let name = self.context.names.fresh(&self.context.program.words[word].name);
                self.prologue.push(format!("let {name} = {};", self.context.interface.word(word, scalar)));
                self.texts.insert(value, name.clone());
                name
            }
            _ => unreachable!("a value is written before it is used"),
        }
    }

    /// A value where no operator is next to it.
    pub(super) fn whole(&mut self, value: Value) -> String {
        unwrapped(&self.operand(value)).into()
    }

    pub(super) fn list(&mut self, values: &[Value]) -> Vec<String> {
        values.iter().map(|value| self.whole(*value)).collect()
    }

    fn literal(&mut self, bits: u64, scalar: Scalar) -> String {
        // A `usize` that does not fit comes after a fault, so any value will do but a zero divisor.
        let bits = u32::try_from(bits).unwrap_or(u32::MAX);
        let (float, signed) = (f32::from_bits(bits), bits.cast_signed());
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::U32 | Scalar::Usize => format!("{bits}u"),
            Scalar::I32 if signed < 0 => format!("i32({signed})"),
            Scalar::I32 => format!("{signed}i"),
            Scalar::F32 if float.is_normal() && float < 0.0 => format!("({float:?}f)"),
            Scalar::F32 if float.is_normal() || bits == 0 => format!("{float:?}f"),
            // WGSL has no constant for an infinity or a NaN, and may lose a sign of zero.
            Scalar::F32 => format!("bitcast<f32>({bits:#x}u ^ {})", self.zero()),
        }
    }

    fn zero(&mut self) -> &'static str {
        if !std::mem::replace(&mut self.has_zero, true) {
            self.prologue.push("let zero = launch.zero;".into());
        }
        "zero"
    }

    fn call(&mut self, function: Support, arguments: &[String]) -> String {
        self.context.support.insert(function);
        if function == Support::MulFitsI32 {
            self.context.support.insert(Support::MulFitsU32);
        }
        format!("{}({})", function.name(), arguments.join(", "))
    }

    /// The place that a pointer names, and the type of its contents if that is a buffer's word.
    pub(super) fn pointer(&mut self, pointer: &Pointer) -> (String, Option<Scalar>) {
        match (pointer.root, &pointer.indices[..]) {
            (Root::Variable(variable), indices) => {
                let steps = self.list(indices).into_iter().map(|index| format!("[{index}]"));
                (self.variable(variable) + &steps.collect::<String>(), None)
            }
            (Root::Buffer(buffer), &[_, word]) if self.context.interface.quads => {
                let (word, (name, scalar)) = (self.whole(word), &self.context.interface.buffers[buffer]);
                (format!("{name}_own[{word}]"), Some(*scalar))
            }
            (Root::Buffer(buffer), &[position, word]) => {
                let index = match (self.context.program.buffers[buffer].element.words(), self.module.constant(word)) {
                    (1, _) => self.whole(position),
                    (stride, Some(0)) => format!("{} * {stride}u", self.operand(position)),
                    (stride, _) => format!("{} * {stride}u + {}", self.operand(position), self.operand(word)),
                };
                let (name, scalar) = &self.context.interface.buffers[buffer];
                (format!("{name}[{index}]"), Some(*scalar))
            }
            // The sum hides a constant index, which WGSL would reject if out of bounds.
            (_, indices) if self.module.constant(indices[0]).is_some() => {
                (format!("launch.words[{} + {}]", self.operand(indices[0]), self.zero()), Some(Scalar::U32))
            }
            (_, indices) => (format!("launch.words[{}]", self.whole(indices[0])), Some(Scalar::U32)),
        }
    }

    /// The expression that computes a value, fit to be an operand.
    pub(super) fn expression(&mut self, value: Value) -> String {
        let result = self.module.scalar(value);
        match &self.module[value].expr {
            Expr::Load(pointer) => {
                let (place, word) = self.pointer(pointer);
                reinterpret(place, word.unwrap_or(result), result)
            }
            Expr::Op(op @ (Op::Compose | Op::Splat), operands) => {
                let ty = &self.module[value].ty;
                let elements = match (op, self.module.constant(operands[0])) {
                    (Op::Compose, _) => self.list(operands),
                    (_, Some(0)) => Vec::new(),
                    _ => vec![self.whole(operands[0]); ty.lengths[0]],
                };
                format!("{}({})", type_name(ty), elements.join(", "))
            }
            Expr::Op(op, operands) if self.module.scalar(operands[0]) == Scalar::F32 => {
                self.on_floats(*op, operands, result)
            }
            Expr::Op(op, operands) => self.on_integers(*op, operands, result),
            _ => self.operand(value),
        }
    }

    /// A float as an operand of arithmetic, pinned if the driver could see how it was made.
    fn pinned(&mut self, value: Value, is_divisor: bool) -> String {
        let is_safe = match self.module[value].expr {
            // Drivers take `x * 0` for 0, and `x / c` for `x * (1 / c)`.
            Expr::Constant(bits) => bits != 0 && !(is_divisor && bits & 0x7f_ffff != 0),
            Expr::Word(_) => true,
            _ => self.opaque.contains(&value),
        };
        if is_safe {
            return self.operand(value);
        }
        let arguments = [self.whole(value), self.zero().into()];
        self.call(Support::Pin, &arguments)
    }

    fn on_floats(&mut self, op: Op, operands: &[Value], result: Scalar) -> String {
        let function = match (op, operands) {
            (Op::Binary(op), &[a, b]) => {
                let left = self.pinned(a, false);
                let right = if a == b && !matches!(op, BinaryOp::Add | BinaryOp::Mul) {
                    let arguments = [self.whole(b), self.zero().into()];
                    self.call(Support::PinApart, &arguments)
                } else {
                    self.pinned(b, op == BinaryOp::Div)
                };
                // WGSL's `!=` is false for a NaN.
                return if op == BinaryOp::Ne {
                    format!("(!({left} == {right}))")
                } else {
                    format!("({left} {} {right})", symbol(op))
                };
            }
            // A driver may turn `-(a - b)` into `b - a`, and lose the sign of a zero.
            (Op::Neg, &[a]) => return format!("bitcast<f32>(bitcast<u32>({}) ^ 0x80000000u)", self.whole(a)),
            (Op::Extract(k), &[array]) => return format!("{}[{k}]", self.operand(array)),
            (Op::Intrinsic(Intrinsic::ToBits), &[a]) => return format!("bitcast<u32>({})", self.whole(a)),
            (Op::Cast, &[a]) => {
                let operand = self.pinned(a, false);
                return self.call(if result == Scalar::I32 { Support::ToI32 } else { Support::ToU32 }, &[operand]);
            }
            (Op::Intrinsic(Intrinsic::Floor), _) => "floor",
            (Op::Intrinsic(Intrinsic::Ceil), _) => "ceil",
            (Op::Intrinsic(Intrinsic::Trunc), _) => "trunc",
            (Op::Intrinsic(Intrinsic::RoundTiesEven), _) => "round",
            (Op::Intrinsic(Intrinsic::Sqrt), _) => "sqrt",
            (Op::Intrinsic(Intrinsic::MulAdd), _) => "fma",
            _ => unreachable!("{op:?} takes no float"),
        };
        let arguments: Vec<_> = operands.iter().map(|operand| self.pinned(*operand, false)).collect();
        format!("{function}({})", arguments.join(", "))
    }

    fn on_integers(&mut self, op: Op, operands: &[Value], result: Scalar) -> String {
        let (first, scalar) = (operands[0], self.module.scalar(operands[0]));
        match op {
            Op::Binary(op) => self.binary(op, first, operands[1]),
            Op::Fits(op) => self.fits(op, first, operands[1]),
            Op::Neg => format!("(-{})", self.operand(first)),
            Op::Not if scalar == Scalar::Bool => format!("(!{})", self.operand(first)),
            Op::Not => format!("(~{})", self.operand(first)),
            Op::AndNot => format!("({} & ~{})", self.operand(first), self.operand(operands[1])),
            Op::Cast if result == Scalar::F32 => format!("f32({})", self.whole(first)),
            Op::Cast if scalar_name(scalar) == scalar_name(result) => self.operand(first),
            Op::Cast => reinterpret(self.whole(first), scalar, result),
            Op::Extract(k) => format!("{}[{k}]", self.operand(first)),
            Op::Element(_) => {
                let (indices, sides) = operands.split_at(operands.len().div_ceil(2));
                let start = self.operand(first);
                let steps = indices[1..].iter().zip(sides);
                steps.fold(start, |row, (index, side)| {
                    format!("({row} * {} + {})", self.operand(*side), self.operand(*index))
                })
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, operands, scalar),
            Op::Compose | Op::Splat => unreachable!("arrays are written elsewhere"),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> String {
        let (left, right) = (self.operand(a), self.operand(b));
        let is_short_count = self.module.constant(b).is_some_and(|count| count < 32);
        match (op, self.module.scalar(a)) {
            (BinaryOp::BitXor, Scalar::Bool) => format!("({left} != {right})"),
            (BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge, Scalar::Bool) => {
                format!("(u32({left}) {} u32({right}))", symbol(op))
            }
            (BinaryOp::Shl, Scalar::Usize) if !is_short_count => self.call(Support::ShlUsize, &[left, right]),
            (BinaryOp::Shr, Scalar::Usize) if !is_short_count => self.call(Support::ShrUsize, &[left, right]),
            _ => format!("({left} {} {right})", symbol(op)),
        }
    }

    fn fits(&mut self, op: BinaryOp, a: Value, b: Value) -> String {
        let test = match (op, self.module.scalar(a) == Scalar::I32) {
            (BinaryOp::Sub, false) => return self.binary(BinaryOp::Ge, a, b),
            (BinaryOp::Sub, true) => Support::SubFitsI32,
            (BinaryOp::Add, false) => Support::AddFitsU32,
            (BinaryOp::Add, true) => Support::AddFitsI32,
            (BinaryOp::Mul, false) => Support::MulFitsU32,
            (BinaryOp::Mul, true) => Support::MulFitsI32,
            _ => Support::ShlFitsUsize,
        };
        let arguments = self.list(&[a, b]);
        self.call(test, &arguments)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value], scalar: Scalar) -> String {
        let mut arguments = self.list(operands);
        let all = arguments.join(", ");
        let count = |function: &str| reinterpret(format!("{function}({all})"), scalar, Scalar::U32);
        match (intrinsic, scalar) {
            (Intrinsic::Min, _) => format!("min({all})"),
            (Intrinsic::Max, _) => format!("max({all})"),
            (Intrinsic::ReverseBits, _) => format!("reverseBits({all})"),
            (Intrinsic::FromBits, _) => format!("bitcast<f32>({all})"),
            (Intrinsic::SaturatingSub, _) => self.call(Support::SaturatingSub, &arguments),
            (Intrinsic::CountOnes, _) => count("countOneBits"),
            (Intrinsic::LeadingZeros, Scalar::Usize) => format!("(countLeadingZeros({all}) + {}u)", usize::BITS - 32),
            (Intrinsic::LeadingZeros, _) => count("countLeadingZeros"),
            (Intrinsic::TrailingZeros, Scalar::Usize) => {
                arguments.push(format!("{}u", usize::BITS));
                self.call(Support::TrailingZerosUsize, &arguments)
            }
            (Intrinsic::TrailingZeros, _) => count("countTrailingZeros"),
            _ => unreachable!("{intrinsic:?} takes no integer"),
        }
    }
}

/// An operand without its outer parentheses. One that starts with `(` is wholly enclosed by it.
pub(super) fn unwrapped(operand: &str) -> &str {
    operand.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(operand)
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
    }
}
