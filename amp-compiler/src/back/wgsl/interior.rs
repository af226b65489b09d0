//! Gives the threads that are far from every edge a version of the code with no guards.
//!
//! A *stretch* is a run of statements with no loop, jump or barrier. If its addresses depend on many guards and clamps
//! of one index, a test of the index's extremes settles them all:
//!
//! ```text
//! if i < n { a[i] = 0 }  if i + 1 < n { a[i + 1] = 0 }  ..  if i + 7 < n { a[i + 7] = 0 }
//!     =>   if i <= i + 7 && i + 7 < n { a[i] = 0; a[i + 1] = 0; .. } else { as before }
//! ```
//!
//! Which side of a guard is the interior is a guess, but the test makes both versions exact.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::{mem, slice};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::bounds::Bounds;
use crate::analysis::linear::Linear;
use crate::analysis::proof::swapped;
use crate::analysis::speculation::is_harmless;
use crate::ir::{Block, Builder, Expr, Memory, Module, Op, Root, Statement, Value, walk};
use crate::passes::{Renaming, tidy};

/// A longer stretch is not worth compiling twice.
const MAX_STATEMENTS: usize = 4096;
/// Fewer guards than this cost less than the branch.
const MIN_GUARDS: usize = 4;
/// A comparison with a constant up to this is taken for a test of the lower edge.
const MAX_MARGIN: i128 = 16;
/// How far back an address is followed, beyond its stretch.
const MAX_DEPTH: usize = 12;

pub(super) fn version_interiors(module: &mut Module) {
    let size = module.size();
    let origins = origins(module);
    module.rewrite_functions(|module, function| version_block(module, &mut function.body, &origins));
    if module.size() > size {
        tidy(module);
    }
}

/// Which of the thread's indices a value is computed from.
#[derive(Clone, Copy, Default)]
struct Origin {
    /// One that differs within a tile.
    thread: bool,
    /// One that differs between tiles.
    tile: bool,
}

/// The origin of each value.
fn origins(module: &Module) -> Vec<Origin> {
    let own = |expr: &Expr| Origin {
        thread: matches!(expr, Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal),
        tile: matches!(expr, Expr::Thread(_) | Expr::Tile(_)),
    };
    let mut origins = Vec::from_iter(module.values.iter().map(|value| own(&value.expr)));
    for statement in module.statements() {
        if let Statement::Let(value) = statement
            && let Expr::Op(_, operands) = &module[*value].expr
        {
            let any = |test: fn(Origin) -> bool| operands.iter().any(|operand| test(origins[operand.0]));
            origins[value.0] = Origin { thread: any(|it| it.thread), tile: any(|it| it.tile) };
        }
    }
    origins
}

fn version_block(module: &mut Module, block: &mut Block, origins: &[Origin]) {
    let mut rest = mem::take(block).into_iter().peekable();
    while rest.peek().is_some() {
        let mut run = Vec::from_iter(std::iter::from_fn(|| rest.next_if(Statement::is_straight)));
        if let Some(first) = run.iter().position(|it| uses_arrays(module, it))
            && let Some(last) = run.iter().rposition(|it| uses_arrays(module, it))
        {
            // What follows the last access may have the same guards, but is not worth copying if it is long.
            let end = if size(&run[last + 1..]) <= size(&run[first..=last]) { run.len() } else { last + 1 };
            if let Some(versions) = versions(module, &run[first..end], origins) {
                block.extend(run.drain(..end).take(first));
                block.extend(versions);
            }
        }
        for mut statement in run.into_iter().chain(rest.next()) {
            statement.blocks_mut().for_each(|inner| version_block(module, inner, origins));
            block.push(statement);
        }
    }
}

fn uses_arrays(module: &Module, statement: &Statement) -> bool {
    let is_access =
        |it: &Statement| matches!(it.pointer(module).map(|it| it.root), Some(Root::Buffer(Memory::Array(_))));
    walk(slice::from_ref(statement)).any(is_access)
}

fn size(block: &[Statement]) -> usize {
    walk(block).count()
}

/// What replaces a stretch, if it has guards enough.
fn versions(module: &mut Module, stretch: &[Statement], origins: &[Origin]) -> Option<Block> {
    if size(stretch) > MAX_STATEMENTS {
        return None;
    }
    let slice = AddressSlice::of(module, stretch);
    let guards = Vec::from_iter(slice.order.iter().filter_map(|value| Guard::of(module, *value, origins)));
    if guards.len() < MIN_GUARDS {
        return None;
    }

    // The interior version starts by computing the slice, with each guard settled.
    let (mut addresses, renaming) = slice.copy(module);
    let mut bounds = Bounds::default();
    guards.iter().for_each(|guard| guard.renamed(&renaming).settle(module, &mut bounds));
    if guards.len() < 2 * bounds.groups() {
        return None;
    }
    let is_interior = bounds.test(&mut Builder { module, block: &mut addresses });

    let mut rest = stretch.to_vec();
    remove_lets(&mut rest, &slice.order.iter().copied().collect());
    let mut copies = [(rest, renaming), (stretch.to_vec(), Renaming::default())]
        .map(|(block, mut renaming)| (renaming.copy(module, &block), renaming));

    // Later code keeps its values. An index is computed again, so that the next stretch can see into it.
    let mut after = Block::new();
    for value in stretch.iter().flat_map(Statement::results) {
        if !slice.fixed.contains(value) {
            let (name, ty) = (module[*value].name.unwrap_or("t"), module[*value].ty.clone());
            let variable = Builder { module, block: &mut after }.variable(name, ty);
            for (block, renaming) in &mut copies {
                block.push(Statement::Store(variable.into(), renaming.value(*value)));
            }
            module.values[value.0].expr = Expr::Load(variable.into());
        }
        after.push(Statement::Let(*value));
    }
    let [(interior, _), (edge, _)] = copies;
    Some([addresses, vec![Statement::If(is_interior, interior, edge)], after].concat())
}

fn remove_lets(block: &mut Block, values: &HashSet<Value>) {
    block.retain(|statement| !matches!(statement, Statement::Let(value) if values.contains(value)));
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|inner| remove_lets(inner, values));
}

/// The operations that decide which elements a stretch uses, as far as they can be computed before it.
#[derive(Default)]
struct AddressSlice {
    /// Operands come before their users.
    order: Vec<Value>,
    /// The stretch's integers and conditions that can be computed before it.
    fixed: HashSet<Value>,
}

impl AddressSlice {
    fn of(module: &Module, stretch: &[Statement]) -> Self {
        let defined = Vec::from_iter(walk(stretch).flat_map(Statement::results).copied());
        let mut inside = HashSet::new();
        let mut slice = Self::default();
        for value in &defined {
            let is_known = |operand: &Value| slice.fixed.contains(operand) || !inside.contains(operand);
            let is_fixed = is_arithmetic(module, *value) && module[*value].expr.operands().iter().all(is_known);
            slice.fixed.extend(is_fixed.then_some(*value));
            inside.insert(*value);
        }
        let mut wanted = BTreeSet::new();
        for statement in walk(stretch).filter(|it| uses_arrays(module, it)) {
            wanted.extend(match statement {
                Statement::If(condition, ..) => slice::from_ref(condition),
                _ => statement.pointer(module).map_or(&[][..], |pointer| &pointer.indices),
            });
        }
        for value in defined.iter().rev() {
            if wanted.contains(value) && is_arithmetic(module, *value) {
                wanted.extend(module[*value].expr.operands());
            }
        }
        let mut seen = inside;
        wanted.iter().for_each(|value| slice.follow(module, *value, MAX_DEPTH, &mut seen));
        slice.order.extend(defined.into_iter().filter(|it| wanted.contains(it) && slice.fixed.contains(it)));
        slice
    }

    /// Computes it in one block. What several branches each computed, such as a limit, is then one value.
    fn copy(&self, module: &mut Module) -> (Block, Renaming) {
        let (mut block, mut renaming) = (Block::new(), Renaming::default());
        let mut known = HashMap::new();
        for value in &self.order {
            let statement = renaming.copy(module, &[Statement::Let(*value)]);
            let copy = renaming.value(*value);
            let first = *known.entry((module[copy].expr.clone(), module[copy].ty.clone())).or_insert(copy);
            renaming.values.insert(*value, first);
            block.extend(statement.into_iter().filter(|_| first == copy));
        }
        (block, renaming)
    }

    /// Adds a value from before the stretch, after its operands.
    fn follow(&mut self, module: &Module, value: Value, depth: usize, seen: &mut HashSet<Value>) {
        if seen.insert(value) && depth > 0 && is_arithmetic(module, value) {
            module[value].expr.operands().iter().for_each(|operand| self.follow(module, *operand, depth - 1, seen));
            self.order.push(value);
        }
    }
}

/// Whether it is a harmless operation that gives an integer or a `bool`.
fn is_arithmetic(module: &Module, value: Value) -> bool {
    let ty = &module[value].ty;
    matches!(module[value].expr, Expr::Op(..))
        && is_harmless(module, value)
        && ty.lengths.is_empty()
        && (*ty == Scalar::Bool.into() || Linear::suits(module, value))
}

/// A comparison or a clamp, whose result is plain where `index relation limit` holds.
#[derive(Clone, Copy)]
struct Guard {
    value: Value,
    index: Value,
    relation: BinaryOp,
    limit: Value,
    outcome: Outcome,
}

#[derive(Clone, Copy)]
enum Outcome {
    Is(bool),
    Index,
    Difference,
}

impl Guard {
    fn of(module: &Module, value: Value, origins: &[Origin]) -> Option<Self> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let Expr::Op(op, operands) = &module[value].expr else { return None };
        let (op, index, limit) = match (*op, &operands[..]) {
            (_, &[a, b]) if origins[a.0].thread == origins[b.0].thread || !Linear::suits(module, a) => return None,
            (op, &[a, b]) if origins[a.0].thread => (op, a, b),
            (Op::Binary(op), &[a, b]) if op.compares() => (Op::Binary(swapped(op)), b, a),
            (op @ (Op::Min | Op::Max), &[a, b]) => (op, b, a),
            _ => return None,
        };
        let constant = module.constant(limit).map(|bits| module.scalar(limit).integer(bits));
        // The edges of a tile are too near each other to have an interior.
        if constant.is_some() && !origins[index.0].tile {
            return None;
        }
        let is_lower = constant.is_some_and(|margin| margin <= MAX_MARGIN);
        let (relation, outcome) = match op {
            Op::Min if !is_lower => (Le, Outcome::Index),
            Op::Max => (Ge, Outcome::Index),
            Op::SaturatingSub => (Ge, Outcome::Difference),
            Op::Binary(op @ (Eq | Ne)) => (if is_lower { Gt } else { Lt }, Outcome::Is(op == Ne)),
            Op::Binary(op @ (Lt | Ge)) if is_lower => (Ge, Outcome::Is(op == Ge)),
            Op::Binary(op @ (Le | Gt)) if is_lower => (Gt, Outcome::Is(op == Gt)),
            // `i >= n` could be a test of either edge.
            Op::Binary(op @ (Lt | Le)) => (op, Outcome::Is(true)),
            _ => return None,
        };
        Some(Self { value, index, relation, limit, outcome })
    }

    fn renamed(self, renaming: &Renaming) -> Self {
        let [value, index, limit] = [self.value, self.index, self.limit].map(|it| renaming.value(it));
        Self { value, index, limit, ..self }
    }

    /// Gives it its result for the interior, and notes what that takes. A later index may depend on that result.
    fn settle(self, module: &mut Module, bounds: &mut Bounds) {
        bounds.add(module, self.index, self.relation, self.limit);
        module.values[self.value.0].expr = match self.outcome {
            Outcome::Is(holds) => Expr::Op(Op::Cast, vec![module.add(Expr::Constant(holds.into()), Scalar::Bool)]),
            Outcome::Index => Expr::Op(Op::Cast, vec![self.index]),
            Outcome::Difference => Expr::Op(Op::Binary(BinaryOp::Sub), vec![self.index, self.limit]),
        };
    }
}

#[cfg(test)]
mod tests;
