//! Decides which thread coarsenings a kernel gains by on a GPU. It tries each, and weighs the code that is left.

use std::collections::HashMap;

use super::{Options, Variant};
use crate::analysis::overwrites::is_own;
use crate::analysis::speculation;
use crate::ir::{Buffer, Expr, Memory, Module, Pointer, Root, Statement, Value, inlined_size, walk};
use crate::passes::{self, Coarsening};

/// The most statements that all of an invocation's threads may have, which bounds the time to compile them.
const MAX_STATEMENTS: usize = 2048;
/// With more registers, fewer invocations fit on a GPU's core than it takes to hide their loads.
const MAX_REGISTERS: usize = 96;

/// See [`crate::Program::coarsenings`].
pub(crate) fn coarsenings(module: &Module, aligned: u64) -> Vec<Coarsening> {
    if module.tile.is_some() || !module.prints.is_empty() {
        return Vec::new();
    }
    let mut plain = module.clone();
    super::pack::pack(&mut plain);
    passes::drop_checks(&mut plain, &|_| false);
    passes::prune(&mut plain);
    if is_elementwise(&plain) {
        return vec![Coarsening::Flat];
    }
    let size = size(&plain);
    if module.functions.len() > 1 || size > MAX_STATEMENTS / 2 {
        return Vec::new();
    }
    let cost_of = |factors: [usize; 3]| {
        let fits = size.saturating_mul(factors.iter().product()) <= MAX_STATEMENTS;
        fits.then(|| cost_for_a_thread(module, factors, aligned)).flatten()
    };

    // Each step widens one axis of the best so far, and must save a tenth.
    let axes = if module.rank > 3 { 2 } else { module.rank };
    let mut found = Vec::new();
    let mut best = cost_of([1; 3]).map(|cost| ([1; 3], cost));
    while let Some((factors, cost)) = best {
        // Along `x`, a whole vector or nothing.
        let steps = (0..axes).flat_map(|axis| [(axis, 2), (axis, 4)]).filter(|step| *step != (0, 2));
        let widened = steps.filter(|(axis, factor)| factors[*axis] < *factor).filter_map(|(axis, factor)| {
            let mut wider = factors;
            wider[axis] = factor;
            cost_of(wider).filter(|less| *less < 0.9 * cost).map(|less| (wider, less))
        });
        let widened = Vec::from_iter(widened);
        best = widened.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
        found.extend(widened);
    }
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    found.dedup();
    found.into_iter().map(|(factors, _)| Coarsening::Block(factors)).collect()
}

/// The work for each thread, unless the invocation needs too many registers.
fn cost_for_a_thread(module: &Module, factors: [usize; 3], aligned: u64) -> Option<f64> {
    let checks = &vec![false; module.checks.len()];
    let coarsening = Some(Coarsening::Block(factors));
    // Unrolling would change how many trips a loop counts as.
    let variant = Variant { checks, coarsening, rolled: true, aligned, ..Variant::default() };
    let mut module = module.clone();
    for (_, pass) in super::passes() {
        pass(&mut module, Options { variant, overwritten: &[] });
    }
    // Between invocations that take four neighbours, single words lie apart, which a GPU serves worse.
    let word_cost = if factors[0] > 1 { 2.0 } else { 1.0 };
    let threads = factors.iter().product::<usize>() as f64;
    (registers(&module) <= MAX_REGISTERS).then(|| work(&module, &module.kernel().body, word_cost) / threads)
}

/// Whether the kernel is short, and each thread touches only the elements at its own index.
fn is_elementwise(module: &Module) -> bool {
    /// Beyond this, arithmetic outweighs memory, and four copies only slow compiling.
    const MAX_SIZE: usize = 128;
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
        && size(module) <= MAX_SIZE
}

/// How many statements the kernel would have with its calls inlined.
fn size(module: &Module) -> usize {
    let mut sizes = Vec::new();
    module.functions.iter().for_each(|function| sizes.push(inlined_size(&function.body, &sizes)));
    sizes[sizes.len() - 1]
}

/// The work on the likely way through a block, where an access to a vector counts as 1.
fn work(module: &Module, block: &[Statement], word_cost: f64) -> f64 {
    /// A loop's body counts this many times.
    const USUAL_TRIPS: f64 = 8.0;
    /// A GPU runs about this many instructions in the time of one access.
    const INSTRUCTIONS: f64 = 16.0;

    let inner = |block: &[Statement]| work(module, block, word_cost);
    let cost = |statement: &Statement| match (statement, statement.pointer(module)) {
        (_, Some(Pointer { root: Root::Buffer(_), indices })) if indices.len() == 1 => 1.0,
        (_, Some(Pointer { root: Root::Buffer(_), .. })) => word_cost,
        (Statement::Loop(_, _, body), _) => USUAL_TRIPS * inner(body),
        (Statement::Block(_, body), _) => inner(body),
        // An interior comes first, and has most of the work of the edge after it. An early return has little.
        (Statement::If(_, then, otherwise), _) => {
            let (then, otherwise) = (inner(then), inner(otherwise));
            if 8.0 * then < otherwise { otherwise } else { then }
        }
        _ => speculation::cost(module, std::slice::from_ref(statement)) as f64 / INSTRUCTIONS,
    };
    block.iter().map(cost).sum()
}

/// The most words that are alive at once, if a driver keeps the statements in order.
fn registers(module: &Module) -> usize {
    // For each value and variable: its words, and the first and the last statement that names it.
    let mut lives = HashMap::new();
    for (at, statement) in walk(&module.kernel().body).enumerate() {
        let values = statement.operands(module).into_iter().chain(statement.results().iter().copied());
        let values = values.filter(|value| !module[*value].expr.is_global()).map(|it| (Ok(it), &module[it].ty));
        let variable = match statement.pointer(module) {
            Some(Pointer { root: Root::Variable(it), .. }) => Some((Err(*it), &module.variables[it.0].ty)),
            _ => None,
        };
        for (name, ty) in values.chain(variable) {
            lives.entry(name).or_insert((ty.count() * ty.scalar().device_size().div_ceil(4), at, at)).2 = at;
        }
    }
    let mut changes = Vec::from_iter(
        lives.values().flat_map(|&(words, first, last)| [(first, words as isize), (last, -(words as isize))]),
    );
    changes.sort_unstable();
    let step = |(alive, most): (isize, isize), (_, change): (usize, isize)| (alive + change, most.max(alive + change));
    changes.into_iter().fold((0, 0), step).1 as usize
}
