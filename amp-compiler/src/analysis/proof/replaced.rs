//! What follows from threads using the elements at their own indices.

use std::collections::HashSet;

use crate::Program;
use crate::ir::{Address, Expr, Memory, Op, Pointer, Root, Statement, Value, ends_in_jump};

pub(crate) fn mark_replaced_buffers(program: &mut Program) {
    let kernel = program.module.functions.last().expect("the kernel is the last function");
    let stored = surely_stored(program, &kernel.body);
    for (index, buffer) in program.buffers.iter_mut().enumerate() {
        let mut whole = true;
        buffer.element.for_each_scalar(0, &mut |offset, scalar| {
            let is_byte = buffer.has_bytes && scalar.device_size() < 4;
            whole &= stored.contains(&(index, if is_byte { offset } else { offset / 4 * 4 }));
        });
        buffer.replaced = buffer.written && !buffer.read && whole;
    }
}

/// The offsets of the buffers in which one thread may rewrite a word while another uses other bytes of it.
pub(crate) fn buffers_with_shared_words(program: &Program) -> Vec<usize> {
    let is_shared = |place: usize| {
        program.module.any(|statement| {
            let pointer = statement.pointer(&program.module);
            pointer.is_some_and(|it| it.root == Root::Buffer(Memory::Array(place)) && !is_own(program, it.indices[0]))
        })
    };
    let buffers = program.buffers.iter().enumerate();
    buffers.filter(|(place, buffer)| buffer.rewrites_words && is_shared(*place)).map(|(_, it)| it.offset).collect()
}

/// The buffer and first byte of each store to the thread's own element that every path makes.
fn surely_stored(program: &Program, block: &[Statement]) -> HashSet<(usize, usize)> {
    let mut stored = HashSet::new();
    for statement in block {
        match statement {
            Statement::Store(Pointer { root: Root::Buffer(Memory::Array(buffer)), indices }, value)
                if is_own(program, indices[0]) =>
            {
                let unit = if program.module.scalar(*value).device_size() < 4 { 1 } else { 4 };
                stored.extend(program.module.constant(indices[1]).map(|at| (*buffer, at as usize * unit)));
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
