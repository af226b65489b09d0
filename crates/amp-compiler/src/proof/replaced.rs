//! Finds the buffers of which every thread overwrites its own element.

use std::collections::HashSet;

use crate::Program;
use crate::ir::{Address, Expr, Memory, Op, Pointer, Root, Statement, Value, ends_in_jump};

pub(crate) fn mark_replaced_buffers(program: &mut Program) {
    let kernel = program.module.functions.last().expect("the kernel is the last function");
    let stored = surely_stored(program, &kernel.body);
    for (index, buffer) in program.buffers.iter_mut().enumerate() {
        let (unit, mut whole) = (if buffer.element.shares_words() { 1 } else { 4 }, true);
        buffer.element.for_each_scalar(0, &mut |offset, _| whole &= stored.contains(&(index, (offset / unit) as u64)));
        buffer.replaced = buffer.written && !buffer.read && whole;
    }
}

/// The buffer and word of each store to the thread's own element that every path makes.
fn surely_stored(program: &Program, block: &[Statement]) -> HashSet<(usize, u64)> {
    let mut stored = HashSet::new();
    for statement in block {
        match statement {
            Statement::Store(Pointer { root: Root::Buffer(Memory::Array(buffer)), indices }, _)
                if is_own(program, indices[0]) =>
            {
                stored.extend(program.module.constant(indices[1]).map(|word| (*buffer, word)));
            }
            Statement::If(_, faults, rest) | Statement::If(_, rest, faults) if ends_in_jump(faults) => {
                stored.extend(surely_stored(program, rest));
            }
            Statement::If(_, then, otherwise) => {
                stored.extend(surely_stored(program, then).intersection(&surely_stored(program, otherwise)));
            }
            _ => {}
        }
    }
    stored
}

/// Whether `position` is that of the element at the thread's own index, in the array or the view that was captured.
pub(crate) fn is_own(program: &Program, position: Value) -> bool {
    let (module, rank) = (&program.module, program.rank);
    let Expr::Op(Op::Element(buffer), operands) = &module[position].expr else { return false };
    let indices = Address::of(operands).indices;
    let is_thread = |(index, axis): (&Value, usize)| module[*index].expr == Expr::Thread(axis);
    !program[*buffer].relaid && indices.len() == rank && indices.iter().zip((0..rank).rev()).all(is_thread)
}
