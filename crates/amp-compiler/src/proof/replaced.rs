//! Finds the buffers of which every thread overwrites its own element.

use std::collections::HashSet;

use crate::Program;
use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value, ends_in_jump};

pub(crate) fn mark_replaced_buffers(program: &mut Program) {
    let kernel = program.module.functions.last().expect("the kernel is the last function");
    let stored = surely_stored(&program.module, &kernel.body, program.rank);
    for (index, buffer) in program.buffers.iter_mut().enumerate() {
        let (unit, mut whole) = (if buffer.element.shares_words() { 1 } else { 4 }, true);
        buffer.element.for_each_scalar(0, &mut |offset, _| whole &= stored.contains(&(index, (offset / unit) as u64)));
        buffer.replaced = buffer.written && !buffer.read && whole;
    }
}

/// The buffer and word of each store to the thread's own element that every path makes.
fn surely_stored(module: &Module, block: &[Statement], rank: usize) -> HashSet<(usize, u64)> {
    let mut stored = HashSet::new();
    for statement in block {
        match statement {
            Statement::Store(Pointer { root: Root::Buffer(buffer), indices }, _)
                if is_own(module, indices[0], rank) =>
            {
                stored.extend(module.constant(indices[1]).map(|word| (*buffer, word)));
            }
            Statement::If(_, faults, rest) | Statement::If(_, rest, faults) if ends_in_jump(faults) => {
                stored.extend(surely_stored(module, rest, rank));
            }
            Statement::If(_, then, otherwise) => {
                stored.extend(surely_stored(module, then, rank).intersection(&surely_stored(module, otherwise, rank)));
            }
            _ => {}
        }
    }
    stored
}

/// Whether `position` is that of the element at the thread's own index.
pub(crate) fn is_own(module: &Module, position: Value, rank: usize) -> bool {
    let Expr::Op(Op::Element(_), operands) = &module[position].expr else { return false };
    let is_thread = |(index, axis): (&Value, usize)| module[*index].expr == Expr::Thread(axis);
    operands.len() == 2 * rank - 1 && operands.iter().zip((0..rank).rev()).all(is_thread)
}
