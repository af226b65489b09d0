//! Makes plain what the variable of a short-circuit condition holds where the second operand is skipped.
//!
//! Before: `c = a; if a { c = b }`. After: `c = false; if a { c = b }`, so only that branch can make `c` true.

use amp_syntax::Scalar;

use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value, walk};

pub(crate) fn settle_conditions(module: &mut Module) {
    module.rewrite_statements(|out, statement| {
        if let Statement::If(condition, then, _) = &statement
            && let Some((Statement::Store(last, _), rest)) = then.split_last()
            && let Some(Statement::Store(first @ Pointer { root: Root::Variable(_), .. }, value)) = out.block.last_mut()
            && first == last
            && first.indices.is_empty()
            && let Some(skipped) = when_false(out.module, *condition, *value)
            && !walk(rest).any(|it| {
                it.jump_target().is_some()
                    || matches!(it, Statement::Call { .. })
                    || it.pointer(out.module) == Some(last)
            })
        {
            *value = out.module.add(Expr::Constant(skipped.into()), Scalar::Bool);
        }
        out.block.push(statement);
    });
}

/// What `value` is if `condition` is false.
fn when_false(module: &Module, condition: Value, value: Value) -> Option<bool> {
    let negates = |a: Value, b: Value| matches!(&module[a].expr, Expr::Op(Op::Not, inner) if inner[0] == b);
    (condition == value).then_some(false).or((negates(condition, value) || negates(value, condition)).then_some(true))
}
