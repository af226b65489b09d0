//! Puts off a race's fault until its thread ends, in a kernel whose threads may wait for each other on atomics.
//!
//! A thread that stopped while it held a lock would leave the others to wait for ever.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{BitAnd, Eq, Ne};

use super::record::found_race;
use crate::ir::{Builder, Check, Expr, Module, Op, Pointer, Root, Statement, Ty, Value, Variable};

/// Defers the checks that are numbered from `first`. Their first operand is the mark that the thread found.
pub(super) fn defer(module: &mut Module, first: usize) {
    // One more than the number of the check that failed, and its operands.
    let ty = Ty::from(Scalar::Usize).array(1 + Check::MAX_WORDS);
    let (mut callees, mut kept) = (1..module.functions.len(), None);
    module.rewrite_functions(|module, function| {
        let pending = *kept.insert(Builder { module, block: &mut Vec::new() }.variable("race", ty.clone()));
        function.variables.extend(callees.next().map(|_| pending));
        module.rewrite_block(&mut function.body, &mut |out, statement| match statement {
            Statement::Check { check, condition, operands } if check >= first => {
                // Whoever made the mark a race knows more of it.
                let (fails, is_known) = (out.op(Op::Not, &[condition], Scalar::Bool), found_race(out, operands[0]));
                let is_new = out.op(Op::Not, &[is_known], Scalar::Bool);
                let is_ours = out.binary(BitAnd, fails, is_new);
                out.when(is_ours, |out| {
                    let (earlier, number) = (load(out, pending, 0), out.integer(check as i128 + 1, Scalar::Usize));
                    let is_first = out.with_constant(Eq, earlier, 0);
                    out.when(is_first, |out| {
                        for (index, value) in [number].into_iter().chain(operands).enumerate() {
                            let (pointer, value) = (item(out, pending, index), out.cast(value, Scalar::Usize));
                            out.block.push(Statement::Store(pointer, value));
                        }
                    });
                });
            }
            Statement::Call { function, values, mut variables, results } => {
                variables.push(pending);
                out.block.push(Statement::Call { function, values, variables, results });
            }
            statement => out.block.push(statement),
        });
    });

    let (pending, mut work) = (kept.expect("it has a kernel"), std::mem::take(&mut module.kernel_mut().body));
    let mut body = Vec::new();
    let out = &mut Builder { module, block: &mut body };
    let zero = out.integer(0, Scalar::Usize);
    let zeros = out.op(Op::Splat, &[zero], ty);
    out.store(pending, zeros);
    out.block.append(&mut work);
    let failed = load(out, pending, 0);
    for check in first..out.module.checks.len() {
        let condition = out.with_constant(Ne, failed, check as i128 + 1);
        let operands = (1..=out.module.checks[check].message.words()).map(|index| load(out, pending, index)).collect();
        out.block.push(Statement::Check { check, condition, operands });
    }
    module.kernel_mut().body = body;
}

fn item(out: &mut Builder, array: Variable, index: usize) -> Pointer {
    Pointer { root: Root::Variable(array), indices: vec![out.integer(index as i128, Scalar::Usize)] }
}

fn load(out: &mut Builder, array: Variable, index: usize) -> Value {
    let pointer = item(out, array, index);
    out.define(Expr::Load(pointer), Scalar::Usize)
}
