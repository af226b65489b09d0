//! What follows from threads using the elements at their own indices.

use std::collections::HashSet;

use crate::ir::{Address, Buffer, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, ends_in_jump};

/// The offsets of the buffers that are never read, and in which each thread stores the whole of its own element.
pub(crate) fn overwritten(module: &Module) -> Vec<usize> {
    assert!(!module.is_packed, "this counts offsets in bytes");
    let stored = surely_stored(module, &module.kernel().body);
    let is_overwritten = |&(index, buffer): &(usize, &Buffer)| {
        let mut whole = true;
        buffer.element.for_each_scalar(0, &mut |offset, _| whole &= stored.contains(&(index, offset)));
        buffer.written && !buffer.read && whole
    };
    module.buffers.iter().enumerate().filter(is_overwritten).map(|(_, buffer)| buffer.offset).collect()
}

/// The buffer and first byte of each store to the thread's own element that every path makes.
fn surely_stored(module: &Module, block: &[Statement]) -> HashSet<(usize, usize)> {
    let mut stored = HashSet::new();
    for statement in block {
        match statement {
            Statement::Store(Pointer { root: Root::Buffer(Memory::Array(buffer)), indices }, _)
                if is_own(module, indices[0]) =>
            {
                stored.extend(module.constant(indices[1]).map(|offset| (*buffer, offset as usize)));
            }
            Statement::If(_, faults, rest) | Statement::If(_, rest, faults) if ends_in_jump(faults) => {
                stored.extend(surely_stored(module, rest));
            }
            Statement::If(_, then, otherwise) => {
                stored.extend(surely_stored(module, then).intersection(&surely_stored(module, otherwise)));
            }
            _ => {}
        }
    }
    stored
}

/// Whether `position` is that of the element at the thread's own index, in the array or the view that was captured.
pub(crate) fn is_own(module: &Module, position: Value) -> bool {
    let rank = module.rank;
    let Expr::Op(Op::Element(buffer), operands) = &module[position].expr else { return false };
    let indices = Address::of(operands).indices;
    let is_thread = |(index, axis): (&Value, usize)| module[*index].expr == Expr::Thread(axis);
    !module[*buffer].is_reshaped && indices.len() == rank && indices.iter().zip((0..rank).rev()).all(is_thread)
}
