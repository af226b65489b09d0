//! Removes the operations that only the borrow check reads.

use crate::ir::{Block, Expr, Module, Op, Statement, ValueData};

/// Each becomes the constant `false`. The variables that carried them are left for `prune`.
pub(crate) fn erase_points(module: &mut Module) {
    fn erase(block: &mut Block, values: &[ValueData]) {
        block.retain(|statement| !matches!(statement, Statement::Let(value) if values[value.0].expr.is_global()));
        block.iter_mut().flat_map(Statement::blocks_mut).for_each(|inner| erase(inner, values));
    }
    for value in &mut module.values {
        if let Expr::Op(Op::ProgramPoint | Op::BorrowedSince(_), _) = value.expr {
            value.expr = Expr::Constant(0);
        }
    }
    module.functions.iter_mut().for_each(|function| erase(&mut function.body, &module.values));
}
