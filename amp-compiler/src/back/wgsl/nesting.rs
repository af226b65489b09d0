//! How deeply a shader may nest its branches and loops.
//!
//! Mesa has no early return, so a driver of its own may count more levels than the text has:
//!
//! ```text
//! if a { return; } if b { return; } work   =>   if !a { if !b { work } }
//! ```
//!
//! In a loop it makes them breaks, which don't nest. So a function's body can go in a loop of one trip, whose end
//! tests a value that the driver can't know. Otherwise it would remove the loop.

use super::rejoin::needs_rejoining;
use crate::error::CompileError;
use crate::ir::{Block, Module, Statement, walk};

/// WGSL allows 127 nested braces, and the writer adds a few of its own.
const MAX_NESTING: usize = 100;

pub(crate) fn check_limits(module: &Module) -> Result<(), CompileError> {
    let deepest = module.functions.iter().map(|function| depth(module, &function.body, &[])).max();
    check(module, deepest.unwrap_or(0), MAX_NESTING, "")
}

/// Whether each function's body must go in a loop, for a driver that can only nest so deeply.
pub(super) fn needs_wrapping(module: &Module, limit: usize) -> Result<bool, CompileError> {
    let advice = " on this adapter. Flatten them, or set AMP_ACCELERATOR=cpu";
    check(module, inlined_depth(module, 1), limit, advice)?;
    Ok(inlined_depth(module, usize::MAX) > limit)
}

/// The first statement to go in the loop. It follows the last barrier, which WGSL forbids in a loop that some threads leave.
pub(super) fn wrapped_from(body: &Block) -> usize {
    body.iter().rposition(Statement::waits).map_or(0, |last| last + 1)
}

fn check(module: &Module, depth: usize, limit: usize, advice: &str) -> Result<(), CompileError> {
    if depth <= limit {
        return Ok(());
    }
    let message = format!("branches and loops nest {depth} deep in this kernel and its callees; the limit is {limit}");
    Err(CompileError::new(module.location, message + advice))
}

/// A bound on the kernel's depth with its calls inlined, where up to `max_returns` of each function's returns nest.
fn inlined_depth(module: &Module, max_returns: usize) -> usize {
    let faulting = module.faulting();
    let may_return = |statement: &&Statement| match statement {
        Statement::Call { function, .. } => faulting[*function],
        // A tile's threads leave its loops after a fault.
        Statement::Loop(..) => module.tile.is_some(),
        _ => matches!(statement, Statement::Check { .. }),
    };
    let mut depths = Vec::new();
    for function in &module.functions {
        let returns = walk(&function.body).filter(may_return).count();
        depths.push(depth(module, &function.body, &depths) + returns.min(max_returns));
    }
    depths.pop().unwrap_or(0)
}

/// `callees` has the depth of each function that a call adds.
fn depth(module: &Module, block: &Block, callees: &[usize]) -> usize {
    let of_statement = |statement: &Statement| {
        if let Statement::Call { function, .. } = statement {
            return callees.get(*function).copied().unwrap_or(0);
        }
        let Some(inner) = statement.blocks().map(|inner| depth(module, inner, callees)).max() else { return 0 };
        let is_inclusive = matches!(statement, Statement::Loop(_, Some(range), _) if range.inclusive);
        inner + 1 + usize::from(is_inclusive) + usize::from(module.tile.is_some() && needs_rejoining(statement))
    };
    block.iter().map(of_statement).max().unwrap_or(0)
}
