//! The rules that only tiled kernels have, and what they leave for the shader's writer.

use std::collections::HashSet;

use amp_syntax::Location;

use super::{barriers, borrows, flow};
use crate::error::CompileError;
use crate::ir::{Collective, Memory, Module, Statement, Value};

/// Far more than any device has. It keeps sizes within a word.
const MAX_TILE_BYTES: u128 = 64 << 20;

/// What the front end saw of references into shared memory, which leave no trace in the IR.
#[derive(Debug, Default)]
pub(crate) struct Loans {
    /// Memory that a call with a barrier in it was given a reference into, and the line of that call.
    pub across_barriers: Vec<(Memory, Location)>,
    /// Memory that a `&mut` is taken into.
    pub mutable: HashSet<Memory>,
    /// Each [`BorrowedSince`](crate::ir::Op::BorrowedSince) that is for a slice.
    pub slice_uses: HashSet<Value>,
}

/// Refuses a barrier that some threads could miss, and a reference into shared memory that lives across one.
///
/// Returns the checks that all the threads of a tile pass or fail as one.
pub(crate) fn check(module: &Module, loans: &Loans) -> Result<HashSet<usize>, CompileError> {
    if module.tile.is_none() {
        return Ok(HashSet::new());
    }
    let points = flow::graph(module);
    borrows::check(module, loans, &points)?;
    barriers::check(module, &points)
}

/// What is the same in all the threads of a tile.
#[cfg(has_jit)]
pub(crate) struct Uniformity {
    /// Those that all of them compute, or none.
    pub values: HashSet<Value>,
    pub variables: HashSet<crate::ir::Variable>,
}

#[cfg(has_jit)]
pub(crate) fn uniformity(module: &Module) -> Uniformity {
    let points = flow::graph(module);
    let variances = barriers::variances(module, &points);
    let in_all = points.iter().zip(&variances.divergence).filter(|(_, divergence)| divergence.is_none());
    let defined = in_all.filter_map(|(point, _)| point.statement).flat_map(|statement| match statement {
        Statement::Loop(_, Some(range), _) => std::slice::from_ref(&range.counter),
        _ => statement.results(),
    });
    let globals = (0..module.values.len()).map(Value).filter(|value| module[*value].expr.is_global());
    let values = defined.copied().chain(globals).filter(|it| variances.of(*it) == super::variance::Variance::Uniform);
    let variables = (0..module.variables.len()).map(crate::ir::Variable).filter(|it| !variances.variable_differs(*it));
    Uniformity { values: values.collect(), variables: variables.collect() }
}

/// The index and the length of each piece of tile memory that the simplified kernel declares.
pub(crate) fn lengths(module: &Module) -> Result<Vec<(usize, usize)>, CompileError> {
    let declared = module.statements().filter_map(|statement| {
        let &Statement::Collective(location, Collective::Declare { memory, len }) = statement else { return None };
        Some(length(module, memory, len).map(|len| (memory, len)).map_err(|text| CompileError::new(location, text)))
    });
    declared.collect()
}

fn length(module: &Module, memory: usize, len: Value) -> Result<usize, String> {
    let len = module.constant(len).ok_or(
        "the extent of tile memory must be known when the kernel is compiled; \
         make it of numbers, constants and const generics",
    )?;
    match u128::from(len) * module[Memory::Tile(memory)].element.size as u128 {
        ..=MAX_TILE_BYTES => Ok(len as usize),
        bytes => {
            Err(format!("this tile memory has {bytes} bytes, and the limit is {MAX_TILE_BYTES}; most GPUs have 32768"))
        }
    }
}

#[cfg(test)]
mod tests;
