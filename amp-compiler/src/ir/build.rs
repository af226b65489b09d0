//! Appends statements to a block, and folds what it can on the way.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::eval::fold;
use super::{Block, Expr, Module, Op, Statement, Ty, Value, Variable, VariableData};

pub(crate) struct Builder<'a> {
    pub module: &'a mut Module,
    pub block: &'a mut Block,
}

impl Builder<'_> {
    pub fn define(&mut self, expr: Expr, ty: impl Into<Ty>) -> Value {
        let value = self.module.add(expr, ty);
        self.block.push(Statement::Let(value));
        value
    }

    pub fn op(&mut self, op: Op, operands: &[Value], ty: impl Into<Ty>) -> Value {
        let ty = ty.into();
        fold(self.module, op, operands, &ty).unwrap_or_else(|| self.define(Expr::Op(op, operands.to_vec()), ty))
    }

    pub fn integer(&mut self, value: i128, scalar: Scalar) -> Value {
        self.module.add(Expr::Constant(scalar.wrap(value)), scalar)
    }

    /// A binary operation with no checks.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let result = if op.compares() { Scalar::Bool } else { self.module.scalar(a) };
        self.op(Op::Binary(op), &[a, b], result)
    }

    pub fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i128) -> Value {
        let scalar = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { Scalar::U32 } else { self.module.scalar(value) };
        let constant = self.integer(constant, scalar);
        self.binary(op, value, constant)
    }

    /// Whether `+`, `-` or `*` on two integers gives a result that their type holds in Rust.
    pub fn fits(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let operands = [a, b].map(|operand| self.cast(operand, self.module.scalar(operand).widened()));
        self.op(Op::Fits(op), &operands, Scalar::Bool)
    }

    /// The low and high words of a value of 64 bits.
    pub fn split(&mut self, value: Value) -> [Value; 2] {
        let op = if self.module.scalar(value) == Scalar::F64 { Op::ToBits } else { Op::Cast };
        let bits = self.op(op, &[value], Scalar::U64);
        [bits, self.with_constant(BinaryOp::Shr, bits, 32)].map(|half| self.op(Op::Cast, &[half], Scalar::U32))
    }

    /// Undoes [`Self::split`].
    pub fn join(&mut self, halves: [Value; 2], scalar: Scalar) -> Value {
        let bits = self.op(Op::Join, &halves, Scalar::U64);
        self.op(if scalar == Scalar::F64 { Op::FromBits } else { Op::Cast }, &[bits], scalar)
    }

    /// `word | value << shift`, for a value of 8 or 16 bits.
    pub fn with_bits(&mut self, word: Value, value: Value, shift: Value) -> Value {
        let unsigned = if self.module.scalar(value).device_size() == 1 { Scalar::U8 } else { Scalar::U16 };
        let bits = self.op(Op::Cast, &[value], unsigned);
        let bits = self.op(Op::Cast, &[bits], Scalar::U32);
        let shifted = self.binary(BinaryOp::Shl, bits, shift);
        self.binary(BinaryOp::BitOr, word, shifted)
    }

    pub fn cast(&mut self, value: Value, to: Scalar) -> Value {
        self.op(Op::Cast, &[value], to)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Op::Select, &[condition, then, otherwise], self.module.scalar(then))
    }

    /// The block that `fill` builds.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Builder)) -> Block {
        let mut block = Block::new();
        fill(&mut Builder { module: self.module, block: &mut block });
        block
    }

    /// An `if` with no `else`.
    pub fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Builder)) {
        let then = self.nested(fill);
        self.block.push(Statement::If(condition, then, Block::new()));
    }

    pub fn variable(&mut self, name: &'static str, ty: impl Into<Ty>) -> Variable {
        self.module.variables.push(VariableData { ty: ty.into(), name, is_result: false });
        Variable(self.module.variables.len() - 1)
    }

    pub fn load(&mut self, variable: Variable) -> Value {
        self.define(Expr::Load(variable.into()), self.module.variables[variable.0].ty.clone())
    }

    pub fn store(&mut self, variable: Variable, value: Value) {
        self.block.push(Statement::Store(variable.into(), value));
    }
}
