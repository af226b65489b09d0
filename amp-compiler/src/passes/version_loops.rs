//! Loop versioning: takes the branches of checks out of a loop whose bounds or indices are read from arrays.
//!
//! A fast copy of the loop runs first, and the original does the trips that are left: none, unless one faults.
//!
//! - `check(k < n)` on the counter goes, since the copy ends at `n`.
//! - If the loop changes only locals, `check(c < n); x[c]` becomes `ok &= c < n; x[min(c, n - 1)]`. Unless `ok`, the
//!   locals are put back and the original does every trip.
//!
//! The copy's bounds may differ between threads. So in a kernel that waits, a loop that may jump past a wait stays whole.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::copy::Renaming;
use crate::ir::{
    Block, Builder, Expr, Label, Module, Op, Pointer, Range, Root, Statement, Value, Variable, changed_variables, walk,
};

/// In a longer body the checks cost little, and a copy much.
const MAX_STATEMENTS: usize = 128;
/// What may be kept aside while the copy runs.
const MAX_SAVED_SCALARS: usize = 16;

pub(crate) fn version_loops(module: &mut Module) {
    module.rewrite_functions(|module, function| {
        let waits = function.body.iter().any(Statement::waits);
        module.rewrite_block(&mut function.body, &mut |out, mut statement| {
            let leaves_outer = statement.leaves_outer();
            let may_skip_wait = waits && leaves_outer;
            if let Statement::Loop(label, Some(range), body) = &mut statement
                && !may_skip_wait
                && let Some(plan) = Plan::of(out.module, *label, *range, body, leaves_outer)
            {
                range.start = plan.write(out, *label, *range, body);
            }
            out.block.push(statement);
        });
    });
}

/// A check that `index < limit`, where the loop does not change the limit.
#[derive(Clone, Copy)]
struct Bound {
    condition: Value,
    index: Value,
    limit: Value,
}

struct Plan {
    of_counter: Vec<Bound>,
    deferred: Vec<Bound>,
    saved: BTreeSet<Variable>,
}

impl Plan {
    fn of(module: &Module, label: Label, range: Range, body: &[Statement], leaves_outer: bool) -> Option<Self> {
        let all = Vec::from_iter(walk(body));
        if range.inclusive || module.scalar(range.counter) != Scalar::Usize || all.len() > MAX_STATEMENTS {
            return None;
        }
        let defined: HashSet<_> = walk(body).flat_map(Statement::results).chain([&range.counter]).collect();
        let mut bounds = Vec::new();
        let mut can_repeat = !leaves_outer;
        for statement in &all {
            match statement {
                Statement::Loop(..) | Statement::Collective(..) | Statement::Call { .. } => return None,
                Statement::Break(to) if *to == label => return None,
                Statement::Check { condition, .. } => match &module[*condition].expr {
                    Expr::Op(Op::Binary(BinaryOp::Lt), pair)
                        if !defined.contains(&pair[1]) && module.scalar(pair[1]) == Scalar::Usize =>
                    {
                        bounds.push(Bound { condition: *condition, index: pair[0], limit: pair[1] });
                    }
                    _ => can_repeat = false,
                },
                Statement::Store(Pointer { root: Root::Buffer(_), .. }, _) => can_repeat = false,
                Statement::Atomic { .. } | Statement::Print(..) => can_repeat = false,
                _ => {}
            }
        }
        let (of_counter, mut deferred): (Vec<_>, Vec<_>) = bounds.into_iter().partition(|it| it.index == range.counter);
        // Only then is it harmless to go on with a bad one.
        let only_indexes = |bound: &Bound| {
            let is_fine = |statement: &Statement| match statement {
                Statement::Let(value) if let Expr::Op(Op::Element(_), operands) = &module[*value].expr => {
                    !operands[operands.len() / 2..].contains(&bound.index)
                }
                Statement::Let(value) if deferred.iter().any(|it| it.condition == *value) => true,
                _ => matches!(statement, Statement::Check { .. }) || !statement.operands(module).contains(&bound.index),
            };
            defined.contains(&bound.index) && all.iter().all(|statement| is_fine(statement))
        };
        let saved = BTreeSet::from_iter(changed_variables(body));
        let scalars: usize = saved.iter().map(|variable| module.variables[variable.0].ty.count()).sum();
        if !(can_repeat && scalars <= MAX_SAVED_SCALARS && deferred.iter().all(only_indexes)) {
            deferred.clear();
        }
        (of_counter.len() + deferred.len() > 0).then_some(Self { of_counter, deferred, saved })
    }

    /// Writes the fast copy, and returns the first trip that is left.
    fn write(&self, out: &mut Builder, label: Label, range: Range, body: &[Statement]) -> Value {
        let one = out.integer(1, Scalar::Usize);
        let mut end = range.end;
        for bound in &self.of_counter {
            end = out.op(Op::Min, &[end, bound.limit], Scalar::Usize);
        }
        let mut lasts = Vec::new();
        for bound in &self.deferred {
            // An empty array has no element to stand in, so the copy makes no trips.
            let any = out.op(Op::Min, &[bound.limit, one], Scalar::Usize);
            end = out.binary(BinaryOp::Mul, end, any);
            lasts.push(out.op(Op::SaturatingSub, &[bound.limit, one], Scalar::Usize));
        }
        let ok = out.variable("in_bounds", Scalar::Bool);
        let yes = out.integer(1, Scalar::Bool);
        out.store(ok, yes);
        let saved: Vec<_> =
            self.saved.iter().map(|variable| Statement::Store((*variable).into(), out.load(*variable))).collect();

        let mut renaming = Renaming::default();
        let mut fast =
            renaming.copy(out.module, &[Statement::Loop(label, Some(Range { end, ..range }), body.to_vec())]);
        let rename = |bound: &Bound| Bound {
            condition: renaming.value(bound.condition),
            index: renaming.value(bound.index),
            ..*bound
        };
        let deferred = self.deferred.iter().zip(lasts).map(|(bound, limit)| Bound { limit, ..rename(bound) });
        let remover =
            CheckRemover { dropped: self.of_counter.iter().map(rename).collect(), clamped: deferred.collect(), ok };
        remover.rewrite(out.module, &mut fast, Vec::new());
        out.block.append(&mut fast);

        let reached = out.op(Op::Max, &[range.start, end], Scalar::Usize);
        if self.deferred.is_empty() {
            return reached;
        }
        let rest = out.variable("rest", Scalar::Usize);
        let passed = out.load(ok);
        let undo = saved.into_iter().chain([Statement::Store(rest.into(), range.start)]).collect();
        out.block.push(Statement::If(passed, vec![Statement::Store(rest.into(), reached)], undo));
        out.load(rest)
    }
}

struct CheckRemover {
    dropped: Vec<Bound>,
    /// Each `limit` is the last good index.
    clamped: Vec<Bound>,
    ok: Variable,
}

impl CheckRemover {
    /// `checked` holds the bounds whose checks come before the block on every way to it.
    fn rewrite(&self, module: &mut Module, block: &mut Block, mut checked: Vec<Bound>) {
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.rewrite(module, inner, checked.clone()));
            let out = &mut Builder { module, block };
            match statement {
                Statement::Check { condition, .. } if self.dropped.iter().any(|it| it.condition == condition) => {
                    continue;
                }
                Statement::Check { condition, .. } if !self.clamped.is_empty() => {
                    checked.extend(self.clamped.iter().filter(|bound| bound.condition == condition));
                    let so_far = out.load(self.ok);
                    statement = Statement::Store(self.ok.into(), out.binary(BinaryOp::BitAnd, so_far, condition));
                }
                Statement::Let(value)
                    if let Expr::Op(op @ Op::Element(_), mut operands) = out.module[value].expr.clone() =>
                {
                    for index in &mut operands {
                        let bounds = checked.iter().filter(|bound| bound.index == *index);
                        *index = bounds.fold(*index, |at, bound| out.op(Op::Min, &[at, bound.limit], Scalar::Usize));
                    }
                    out.module.values[value.0].expr = Expr::Op(op, operands);
                }
                _ => {}
            }
            block.push(statement);
        }
    }
}
