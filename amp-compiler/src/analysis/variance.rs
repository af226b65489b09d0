//! Finds which of a kernel's values differ between some of its threads: a tile's, or neighbours along an axis.
//!
//! ```text
//! let n = launch.len;       uniform
//! let k = 2 * x + 1;        varying along `x`
//! if a[k] > 0 { s = n; }    the condition is varying, so the branch is divergent, and `s` is varying after it
//! ```
//!
//! A worklist solves the [flow graph](super::flow). A point changes at most three times, so the time is about linear in
//! the size of the graph. Calls are not entered: what one returns or may change is varying.

use std::collections::BTreeSet;

use amp_syntax::{AtomicOp, Location};

use self::Variance::{Uniform, Varying};
use super::flow::Point;
use crate::ir::{Expr, Memory, Module, Root, Statement, Value, Variable};

/// Whether a value differs between the threads that compute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variance {
    Uniform,
    Varying,
}

/// The threads to compare, and what may be assumed of them.
pub(crate) trait Threads {
    /// Whether a load from a variable sees only the stores that can reach it, and not all of the variable's.
    const IS_FLOW_SENSITIVE: bool = true;

    /// The variance of an [`Expr::Thread`], an [`Expr::Local`] or [`Expr::FlatLocal`].
    fn index(&self, index: &Expr) -> Variance;

    /// Whether threads that make this load at one address may get different values.
    fn is_volatile(&self, memory: Memory, load: Value) -> bool;

    /// Whether a branch or a loop is divergent, if that does not follow from its condition or its bounds.
    fn diverges(&self, _statement: &Statement) -> Option<bool> {
        None
    }

    /// Whether a divergent jump in this loop or block makes all of its body divergent, and not only what may follow.
    fn diverges_whole(&self, _statement: &Statement) -> bool {
        false
    }
}

pub(crate) struct Variances {
    /// For each point, the variance of what it computes, stores or branches on. `None` until that is solved.
    points: Vec<Option<Variance>>,
    /// For each point that only some threads may run, the line of a condition that parts them.
    pub divergence: Vec<Option<Location>>,
    /// The point that defines each value, or else its variance.
    values: Vec<Result<usize, Variance>>,
}

impl Variances {
    /// `points` is the module's [flow graph](super::flow::graph).
    pub fn find<T: Threads>(module: &Module, points: &[Point<'_>], threads: &T) -> Self {
        let values = module.values.iter().map(|value| match &value.expr {
            Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal => Err(threads.index(&value.expr)),
            expr => Err(if expr.is_global() { Uniform } else { Varying }),
        });
        let mut found =
            Self { points: vec![None; points.len()], divergence: vec![None; points.len()], values: values.collect() };
        let mut users = vec![Vec::new(); points.len()];
        for (at, point) in points.iter().enumerate() {
            let operands = point.statement.into_iter().flat_map(|statement| statement.operands(module));
            let inputs = operands.filter_map(|operand| found.values[operand.0].ok());
            let inputs = inputs.chain(versions::<T>(module, point)).chain(controls(points, point, threads));
            inputs.for_each(|input| users[input].push(at));
            match point.statement {
                Some(Statement::Loop(_, Some(range), _)) => found.values[range.counter.0] = Ok(at),
                Some(statement) => statement.results().iter().for_each(|value| found.values[value.0] = Ok(at)),
                None => {}
            }
        }
        // The earliest point goes first, so that the outermost of two divergent branches is blamed.
        let mut pending: BTreeSet<_> = (0..points.len()).collect();
        while let Some(at) = pending.pop_first() {
            let old = (found.points[at], found.divergence[at].is_some());
            let inherited = controls(points, &points[at], threads).find_map(|control| found.divergence[control]);
            let own = points[at].parent.filter(|parent| found.differs(*parent)).and_then(|parent| points[parent].line);
            found.divergence[at] = found.divergence[at].or(inherited).or(own);
            found.points[at] = found.evaluate(module, &points[at], at, threads).into_iter().chain(old.0).reduce(join);
            if old != (found.points[at], found.divergence[at].is_some()) {
                pending.extend(&users[at]);
            }
        }
        found
    }

    pub fn of(&self, value: Value) -> Variance {
        self.solved(value).unwrap_or(Varying)
    }

    /// Whether threads may differ in what this point computes, stores or branches on.
    pub fn differs(&self, at: usize) -> bool {
        self.points[at].is_some_and(|variance| variance != Uniform)
    }

    /// Whether threads may ever hold different values in the variable.
    pub fn variable_differs(&self, variable: Variable) -> bool {
        self.differs(variable.0)
    }

    /// Whether only some threads may take one of the exits of this loop or block.
    pub fn has_divergent_exit(&self, point: &Point<'_>) -> bool {
        point.exits.iter().any(|exit| self.divergence[*exit].is_some())
    }

    fn solved(&self, value: Value) -> Option<Variance> {
        self.values[value.0].map_or_else(Some, |at| self.points[at])
    }

    fn evaluate<T: Threads>(&self, module: &Module, point: &Point<'_>, at: usize, threads: &T) -> Option<Variance> {
        let versions = versions::<T>(module, point);
        let contents = versions.iter().filter_map(|version| self.points[*version]).reduce(join);
        let contents = contents.or(versions.is_empty().then_some(Uniform));
        let Some(statement) = point.statement else { return contents };
        let operands: Vec<_> = statement.operands(module).iter().map(|it| self.solved(*it)).collect::<Option<_>>()?;
        let are_uniform = operands.iter().all(|operand| *operand == Uniform);
        match (statement, statement.pointer(module).map(|pointer| pointer.root)) {
            _ if let Some(diverges) = threads.diverges(statement) => Some(if diverges { Varying } else { Uniform }),
            (Statement::Store(..), _) if self.divergence[at].is_some() => Some(Varying),
            (Statement::Store(pointer, _), _) if pointer.indices.is_empty() => Some(operands[0]),
            _ if !are_uniform => Some(Varying),
            (
                Statement::Let(load) | Statement::Atomic { op: AtomicOp::Load, result: load, .. },
                Some(Root::Buffer(it)),
            ) => Some(if threads.is_volatile(it, *load) { Varying } else { Uniform }),
            (Statement::Atomic { .. } | Statement::Collective(..) | Statement::Call { .. }, _) => Some(Varying),
            _ => contents,
        }
    }
}

/// The points that give the contents of this one's variable.
fn versions<T: Threads>(module: &Module, point: &Point<'_>) -> Vec<usize> {
    match point.statement.and_then(|statement| statement.pointer(module)).map(|pointer| pointer.root) {
        Some(Root::Variable(variable)) if !T::IS_FLOW_SENSITIVE => vec![variable.0],
        _ => point.versions.clone(),
    }
}

/// The points whose divergence makes this one divergent.
fn controls<'a>(points: &'a [Point<'a>], point: &'a Point<'a>, threads: &impl Threads) -> impl Iterator<Item = usize> {
    let whole =
        point.parent.map(|at| &points[at]).filter(|it| it.statement.is_some_and(|it| threads.diverges_whole(it)));
    let exits = whole.into_iter().flat_map(|parent| &parent.exits);
    point.parent.iter().chain(&point.controls).chain(exits).copied()
}

/// The variance of what is either `a` in all threads or `b` in all.
fn join(a: Variance, b: Variance) -> Variance {
    if a == b { a } else { Varying }
}

#[cfg(test)]
mod tests;
