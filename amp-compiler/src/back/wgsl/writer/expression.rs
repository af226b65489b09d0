//! Expressions, with WGSL's differences from Rust made up for.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::function::FunctionWriter;
use super::interface::AXES;
use super::{reinterpret, type_name};
use crate::ir::{Expr, Op, Value};

impl FunctionWriter<'_, '_> {
    /// A value as an operand: a name, a literal, a call, or something in parentheses.
    pub(super) fn operand(&mut self, value: Value) -> String {
        if let Some(text) = self.texts.get(&value) {
            return text.clone();
        }
        let scalar = self.module.scalar(value);
        match self.module[value].expr {
            Expr::Constant(bits) if scalar.is_float() => self.float_literal(bits, scalar),
            Expr::Constant(bits) => self.integer_literal(bits, scalar),
            Expr::Thread(axis) => AXES[axis].into(),
            Expr::Local(axis) => format!("local_{}", AXES[axis]),
            Expr::Tile(axis) => format!("tile_{}", AXES[axis]),
            Expr::Domain(axis) => format!("launch.domain_{}", AXES[axis]),
            Expr::FlatLocal => "local".into(),
            Expr::Word(word) => {
                // Read once, at the top: not every driver hoists such a load out of a loop.
                let name = self.context.names.fresh(&self.module.words[word].name);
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

    /// A value among others, with commas between. WGSL would read `a < b, c > d` as the template `a<b, c>`.
    fn argument(&mut self, value: Value) -> String {
        if self.module.scalar(value) == Scalar::Bool { self.operand(value) } else { self.whole(value) }
    }

    pub(super) fn list(&mut self, values: &[Value]) -> Vec<String> {
        values.iter().map(|value| self.argument(*value)).collect()
    }

    pub(super) fn zero(&mut self) -> &'static str {
        if !std::mem::replace(&mut self.has_zero, true) {
            self.prologue.push("let zero = launch.zero;".into());
        }
        "zero"
    }

    /// A call of a support function.
    pub(super) fn call(&mut self, function: &str, arguments: &[String]) -> String {
        self.context.support.add(function);
        format!("{function}({})", arguments.join(", "))
    }

    /// The expression that computes a value, fit to be an operand.
    pub(super) fn expression(&mut self, value: Value) -> String {
        let ty = &self.module[value].ty;
        let result = ty.scalar();
        match &self.module[value].expr {
            Expr::Load(pointer) => self.load(pointer, result),
            Expr::Op(Op::Compose, operands) => {
                let element = |it: &Value| reinterpret(self.argument(*it), self.module.scalar(*it), result);
                format!("{}({})", type_name(ty), Vec::from_iter(operands.iter().map(element)).join(", "))
            }
            Expr::Op(Op::Splat, element) if self.module.constant(element[0]) == Some(0) => type_name(ty) + "()",
            Expr::Op(Op::Splat, element) => {
                format!("{}({})", type_name(ty), vec![self.argument(element[0]); ty.lengths[0]].join(", "))
            }
            Expr::Op(Op::Extract(k), whole) => {
                reinterpret(format!("{}[{k}]", self.operand(whole[0])), self.module.scalar(whole[0]), result)
            }
            Expr::Op(Op::Select, parts) => format!("select({})", self.list(&[parts[2], parts[1], parts[0]]).join(", ")),
            Expr::Op(op, operands) if self.module.scalar(operands[0]).is_float() => {
                self.on_floats(*op, operands, result)
            }
            Expr::Op(op, operands) => self.on_integers(*op, operands, result),
            _ => self.operand(value),
        }
    }
}

/// An operand without its outer parentheses. One that starts with `(` is wholly enclosed by it.
pub(super) fn unwrapped(operand: &str) -> &str {
    operand.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(operand)
}

pub(super) fn symbol(op: BinaryOp) -> &'static str {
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
