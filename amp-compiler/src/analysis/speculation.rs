//! What it costs a device to compute a value that may not be wanted, and whether that is harmless.

use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value, walk};

/// What a load from memory counts as.
const LOAD: usize = 4;
/// An operation that a driver may lack or round wrongly, so that it is a function with branches.
const REPAIRED: usize = 64;

/// Whether a value may be computed with any operands. That leaves out loads from memory.
pub(crate) fn is_harmless(module: &Module, value: Value) -> bool {
    match &module[value].expr {
        Expr::Op(Op::Binary(BinaryOp::Div | BinaryOp::Rem), pair) if !module.scalar(value).is_float() => {
            module.constant(pair[1]).is_some_and(|bits| module.scalar(value).integer(bits) > 0)
        }
        Expr::Load(Pointer { root: Root::Variable(_), indices }) => indices.is_empty(),
        expr => matches!(expr, Expr::Op(..)),
    }
}

/// Roughly how many instructions a block has.
pub(crate) fn cost(module: &Module, block: &[Statement]) -> usize {
    let of_statement = |statement: &Statement| match (statement, statement.pointer(module)) {
        (Statement::Line(_), _) | (_, Some(Pointer { root: Root::Variable(_), .. })) => 0,
        (_, Some(_)) => LOAD,
        (Statement::Let(value), _) if let Expr::Op(op, operands) = &module[*value].expr => {
            let scalar = module.scalar(operands[0]);
            match op {
                Op::Binary(BinaryOp::Div) | Op::Sqrt if scalar.is_float() && !module.fast_math => REPAIRED,
                Op::Binary(BinaryOp::Div | BinaryOp::Rem) if scalar.device_size() == 8 => REPAIRED,
                Op::Cast | Op::ToBits | Op::FromBits | Op::Extract(_) | Op::Compose => 0,
                _ => scalar.device_size().div_ceil(4),
            }
        }
        _ => 1,
    };
    walk(block).map(of_statement).sum()
}
