//! If-conversion: turns a short branch into selects.
//!
//! A GPU waits for a load at the end of its branch, so guarded loads would each wait alone. A thread that fails the
//! guard loads the buffer's first word instead, which always exists:
//!
//! ```text
//! v = 0; if i < n { v = a[i]; }   =>   ok = i < n; x = a[select(ok, i, 0)]; v = select(ok, x, 0);
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use amp_syntax::Scalar;

use crate::analysis::speculation::{cost, is_harmless};
use crate::ir::{Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, Variable, walk};
use crate::passes::tidy;

/// The most instructions that every thread runs so that loads may overlap.
const MAX_COST: usize = 48;
/// The same where there is no load. That leaves the operand of an `&&`, or the tag of an `Option`.
const MAX_COST_WITHOUT_LOADS: usize = 5;

/// If buffers `may_alias`, another thread might be writing any first word, so loads keep their branches.
pub(super) fn flatten(module: &mut Module, may_alias: bool) {
    module.rewrite_statements(|out, statement| match statement {
        Statement::If(..) if pays(out.module, &statement, may_alias) => convert(out, statement),
        _ => out.block.push(statement),
    });
    tidy(module);
    // Later passes may copy a result's load without its stores.
    module.variables.iter_mut().for_each(|variable| variable.is_result = false);
}

fn pays(module: &Module, branch: &Statement, may_alias: bool) -> bool {
    let all = slice::from_ref(branch);
    let mut max_cost = MAX_COST_WITHOUT_LOADS;
    for (count, statement) in walk(all).enumerate() {
        match (statement, statement.pointer(module).map(|pointer| pointer.root)) {
            // Lines and variables cost nothing, but bound the time all the same.
            _ if count > 4 * MAX_COST => return false,
            (Statement::Let(_), Some(Root::Buffer(memory @ Memory::Array(_))))
                if !(may_alias || module[memory].written || module[memory].has_vectors) =>
            {
                max_cost = MAX_COST;
            }
            (Statement::Let(value), _) if is_harmless(module, *value) => {}
            (Statement::Store(..), Some(Root::Variable(it))) if module.variables[it.0].ty.lengths.is_empty() => {}
            (Statement::Line(_) | Statement::If(..), _) => {}
            _ => return false,
        }
    }
    cost(module, all) <= max_cost
}

/// Adds a statement, with no branch left in it.
fn convert(out: &mut Builder, statement: Statement) {
    let Statement::If(condition, then, otherwise) = statement else { return out.block.push(statement) };
    let stored = [(then, true), (otherwise, false)].map(|(block, holds)| {
        let block = out.nested(|out| block.into_iter().for_each(|inner| convert(out, inner)));
        speculate(out, block, condition, holds)
    });
    for variable in BTreeSet::from_iter(stored.iter().flat_map(BTreeMap::keys)) {
        let chosen = match stored.each_ref().map(|way| way.get(variable).copied()) {
            [Some(only), None] | [None, Some(only)] if out.module.is_scalar_result(*variable) => only,
            ways => {
                let [then, otherwise] = ways.map(|way| way.unwrap_or_else(|| out.load(*variable)));
                out.select(condition, then, otherwise)
            }
        };
        out.store(*variable, chosen);
    }
}

/// Runs the branch for `condition == holds` in every thread. Returns what it would have stored.
fn speculate(out: &mut Builder, block: Block, condition: Value, holds: bool) -> BTreeMap<Variable, Value> {
    let mut stored = BTreeMap::new();
    for statement in block {
        match (&statement, statement.pointer(out.module).cloned()) {
            (Statement::Store(_, value), Some(Pointer { root: Root::Variable(variable), .. })) => {
                stored.insert(variable, *value);
                continue;
            }
            (Statement::Let(value), Some(Pointer { root: Root::Variable(variable), .. })) => {
                if let Some(newer) = stored.get(&variable) {
                    out.module.values[value.0].expr = Expr::Op(Op::Cast, vec![*newer]);
                }
            }
            (Statement::Let(value), Some(mut pointer @ Pointer { root: Root::Buffer(memory), .. })) => {
                // An `Array` has room for one element even if it is empty. A view's elements may be larger than those.
                let is_whole = out.module[memory].rank == 0;
                let keeps_offset = is_whole && out.module.constant(pointer.indices[1]).is_some();
                let zero = out.integer(0, Scalar::Usize);
                for index in &mut pointer.indices[..if keeps_offset { 1 } else { 2 }] {
                    *index =
                        if holds { out.select(condition, *index, zero) } else { out.select(condition, zero, *index) };
                }
                out.module.values[value.0].expr = Expr::Load(pointer);
            }
            _ => {}
        }
        out.block.push(statement);
    }
    stored
}

#[cfg(test)]
mod tests;
