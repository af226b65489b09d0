//! Decides whether a kernel gains on a GPU by thread coarsening, and along which axis.

use crate::analysis::overwrites::is_own;
use crate::ir::{Buffer, Expr, Memory, Module, Pointer, Root, Statement, Value, walk};
use crate::passes::{self, Coarsening};

/// Neighbours in row-major order load and store whole vectors. A stencil or a gather must not be coarsened so: its
/// scalar loads would be four elements apart, which a GPU serves worse.
const FLAT: Coarsening = Coarsening { axis: None, factor: 4 };
/// Neighbours in a column share loads, and neighbouring invocations still load neighbouring elements.
const ROWS: Coarsening = Coarsening { axis: Some(1), factor: 4 };

/// The coarsening that pays in a large launch with no checks, if any does.
pub(crate) fn best_coarsening(module: &Module) -> Option<Coarsening> {
    if module.tile.is_some() || !module.prints.is_empty() {
        return None;
    }
    let mut module = module.clone();
    super::pack::pack(&mut module);
    passes::drop_checks(&mut module, &|_| false);
    passes::prune(&mut module);
    if is_elementwise(&module) { Some(FLAT) } else { rows_share_loads(module).then_some(ROWS) }
}

/// Whether the kernel is short, and each thread touches only the elements at its own index.
fn is_elementwise(module: &Module) -> bool {
    /// Beyond this, arithmetic outweighs memory, and four copies only slow compiling.
    const MAX_STATEMENTS: usize = 128;
    /// Four elements of each buffer must fit in registers.
    const MAX_WORDS: usize = 16;

    let is_awkward = |it: &Buffer| it.poisons || it.is_atomic() || it.element.words() == 0 || it.has_bytes;
    let is_index = |value: &Value| matches!(module[*value].expr, Expr::Thread(_));
    let is_own_word = |memory: Memory, indices: &[Value]| {
        let words = module[memory].element.words() as u64;
        is_own(module, indices[0]) && module.constant(indices[1]).is_some_and(|word| word < words)
    };
    let prevents = |statement: &Statement| match (statement, statement.pointer(module)) {
        (_, Some(Pointer { root: Root::Buffer(memory), indices })) if !is_own_word(*memory, indices) => true,
        (Statement::Loop(..), _) => true,
        (Statement::Let(value), _) if is_own(module, *value) => false,
        // Recovering a thread's axes from its row-major index would take divisions.
        _ => module.rank > 1 && statement.operands(module).iter().any(is_index),
    };
    (1..=MAX_WORDS).contains(&module.buffers.iter().map(|buffer| buffer.element.words()).sum())
        && !module.buffers.iter().any(is_awkward)
        && !module.statements().any(prevents)
        && size(module) <= MAX_STATEMENTS
}

/// Whether coarsening along a column saves at least a tenth of the loads.
fn rows_share_loads(mut module: Module) -> bool {
    /// A longer kernel needs its registers for one thread.
    const MAX_STATEMENTS: usize = 256;

    let alone = loads(&module, &module.kernel().body);
    if module.rank < 2 || module.functions.len() > 1 || size(&module) > MAX_STATEMENTS || alone == 0 {
        return false;
    }
    passes::coarsen(&mut module, ROWS);
    loads(&module, &module.kernel().body) as f64 <= 0.9 * ROWS.factor as f64 * alone as f64
}

/// How many statements the kernel would have with its calls inlined.
fn size(module: &Module) -> usize {
    let mut sizes = Vec::new();
    for function in &module.functions {
        let size = |statement: &Statement| match statement {
            Statement::Call { function, .. } => sizes[*function],
            _ => usize::from(!matches!(statement, Statement::Line(_))),
        };
        sizes.push(walk(&function.body).map(size).fold(0, usize::saturating_add));
    }
    sizes[sizes.len() - 1]
}

fn loads(module: &Module, block: &[Statement]) -> usize {
    /// A load in a loop counts as this many.
    const USUAL_TRIPS: usize = 8;

    let cost = |statement: &Statement| match (statement, statement.pointer(module)) {
        (Statement::Let(_), Some(Pointer { root: Root::Buffer(_), .. })) => 1,
        (Statement::Loop(_, _, body), _) => USUAL_TRIPS.saturating_mul(loads(module, body)),
        _ => statement.blocks().map(|inner| loads(module, inner)).fold(0, usize::saturating_add),
    };
    block.iter().map(cost).fold(0, usize::saturating_add)
}
