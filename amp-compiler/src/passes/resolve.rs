//! Passes that remove what a later stage has settled: checks, tests for subgroups, roundings, doubts about
//! layouts, and the borrow check's input.

use std::collections::HashSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::ir::{Address, Base, Expr, Memory, Module, Op, Statement};

/// Removes each check that is not `needed`.
pub(crate) fn drop_checks(module: &mut Module, needed: &dyn Fn(usize) -> bool) {
    module.rewrite_statements(|out, statement| match statement {
        Statement::Check { check, .. } if !needed(check) => {}
        _ => out.block.push(statement),
    });
}

/// Clears `is_reshaped` where the kernel's own view was only a copy of the captured one, kept in a variable.
pub(crate) fn confirm_reshapes(module: &mut Module) {
    let reshaped = |statement: &Statement| {
        let Statement::Let(value) = statement else { return None };
        let Expr::Op(Op::Element(memory), operands) = &module[*value].expr else { return None };
        let Address { base, sides, .. } = Address::of(operands);
        (!module.is_captured_layout(*memory, base, sides)).then_some(*memory)
    };
    let reshaped: HashSet<_> = module.statements().filter_map(reshaped).collect();
    for (index, buffer) in module.buffers.iter_mut().enumerate() {
        buffer.is_reshaped &= reshaped.contains(&Memory::Array(index));
    }
}

/// Keeps only the code for a device whose subgroups have `size` lanes.
pub(crate) fn choose_subgroups(module: &mut Module, size: usize) {
    for value in &mut module.values {
        if let Expr::HasSubgroups(width) = value.expr {
            value.expr = Expr::Constant((width <= size).into());
        }
    }
    module.rewrite_statements(|out, statement| match statement {
        Statement::If(condition, then, otherwise) if let Some(holds) = out.module.constant(condition) => {
            out.block.extend(if holds == 1 { then } else { otherwise });
        }
        _ => out.block.push(statement),
    });
}

/// Writes each [`Op::Contracted`] as a product and a sum, unless the driver `fuses` those of its type.
pub(crate) fn split_contractions(module: &mut Module, fuses: &dyn Fn(Scalar) -> bool) {
    module.rewrite_statements(|out, statement| {
        if let Statement::Let(value) = statement
            && let Expr::Op(Op::Contracted, operands) = out.module[value].expr.clone()
            && !fuses(out.module.scalar(value))
        {
            let product = out.binary(BinaryOp::Mul, operands[0], operands[1]);
            out.module.values[value.0].expr = Expr::Op(Op::Binary(BinaryOp::Add), vec![product, operands[2]]);
        }
        out.block.push(statement);
    });
}

/// Makes each program point the constant `false`. The variables that carried them are left for `prune`.
pub(crate) fn erase_points(module: &mut Module) {
    let types = module.values.iter_mut().map(|it| &mut it.ty).chain(module.variables.iter_mut().map(|it| &mut it.ty));
    types.filter(|ty| ty.base == Base::POINT).for_each(|ty| ty.base = Base::Scalar(Scalar::Bool));
    module.rewrite_statements(|out, statement| match statement {
        Statement::Let(value) if let Expr::Op(Op::ProgramPoint | Op::BorrowedSince(_), _) = out.module[value].expr => {
            out.module.values[value.0].expr = Expr::Constant(0);
        }
        _ => out.block.push(statement),
    });
}
