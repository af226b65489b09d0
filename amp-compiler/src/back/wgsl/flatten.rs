//! If-conversion: turns a short branch into selects.
//!
//! A GPU waits for a load at the end of its branch, so guarded loads would each wait alone. A thread that fails the
//! guard loads from the start of the buffer instead, which always exists:
//!
//! ```text
//! v = 0; if i < n { v = a[i]; }   =>   ok = i < n; x = a[select(ok, i, 0)]; v = select(ok, x, 0);
//! ```

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::{mem, slice};

use amp_syntax::Scalar;

use crate::analysis::speculation::{cost, is_harmless};
use crate::ir::{
    Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, Variable, changed_variables, walk,
};
use crate::passes::tidy;

/// The most instructions that every thread runs so that loads may overlap.
const MAX_COST: usize = 48;
/// The same where there is no load. That leaves the operand of an `&&`, or the tag of an `Option`.
const MAX_COST_WITHOUT_LOADS: usize = 5;

/// If buffers `may_alias`, another thread might be writing any first word, so loads keep their branches.
pub(super) fn flatten(module: &mut Module, may_alias: bool) {
    module.rewrite_functions(|module, function| {
        let body = mem::take(&mut function.body);
        Flattener { may_alias, pending: HashSet::new() }.block(
            &mut Builder { module, block: &mut function.body },
            body,
            false,
        );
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

struct Flattener {
    may_alias: bool,
    /// The variables that have been stored to since they were last loaded.
    pending: HashSet<Variable>,
}

impl Flattener {
    /// If the block `is_speculated`, no branch is left in it.
    fn block(&mut self, out: &mut Builder, block: Block, is_speculated: bool) {
        for mut statement in block {
            match (&statement, statement.pointer(out.module).map(|pointer| pointer.root)) {
                (Statement::If(..), _) if is_speculated || pays(out.module, &statement, self.may_alias) => {
                    self.convert(out, statement);
                    continue;
                }
                (Statement::Store(..), Some(Root::Variable(variable))) => _ = self.pending.insert(variable),
                (_, Some(Root::Variable(variable))) => _ = self.pending.remove(&variable),
                _ => {}
            }
            for inner in statement.blocks_mut() {
                *inner = out.nested(|out| self.block(out, mem::take(inner), false));
            }
            out.block.push(statement);
        }
    }

    fn convert(&mut self, out: &mut Builder, branch: Statement) {
        // A result that has no value yet may take that of either way.
        let mut unset = changed_variables(slice::from_ref(&branch));
        unset.retain(|variable| out.module.is_scalar_result(*variable) && !self.pending.contains(variable));
        let Statement::If(condition, then, otherwise) = branch else { unreachable!("only a branch is converted") };
        let stored = [(then, true), (otherwise, false)].map(|(block, holds)| {
            let block = out.nested(|out| self.block(out, block, true));
            speculate(out, block, condition, holds)
        });
        for variable in BTreeSet::from_iter(stored.iter().flat_map(BTreeMap::keys)) {
            let chosen = match stored.each_ref().map(|way| way.get(variable).copied()) {
                [Some(only), None] | [None, Some(only)] if unset.contains(variable) => only,
                [Some(then), Some(otherwise)] => out.select(condition, then, otherwise),
                ways => {
                    // A result is loaded only once.
                    out.module.variables[variable.0].is_result = false;
                    let [then, otherwise] = ways.map(|way| way.unwrap_or_else(|| out.load(*variable)));
                    out.select(condition, then, otherwise)
                }
            };
            out.store(*variable, chosen);
        }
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
