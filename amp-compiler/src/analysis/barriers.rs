//! The barrier rule: all the threads of a tile reach each barrier, or none does.
//!
//! naga accepts a barrier that only some threads reach, and a driver then does anything.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::AtomicOp;

use super::flow::{Point, search};
use super::variance::{Threads, Variance, Variances};
use crate::error::{Code, CompileError};
use crate::ir::{Collective, Expr, Memory, Module, Root, Statement, Value, walk};

/// Returns the checks that all the threads of a tile pass or fail as one.
pub(super) fn check(module: &Module, points: &[Point<'_>]) -> Result<HashSet<usize>, CompileError> {
    let variances = variances(module, points);
    let mut uniform_checks = HashSet::new();
    for (point, divergence) in points.iter().zip(&variances.divergence) {
        match (point.statement, divergence) {
            (Some(Statement::Check { check, condition, .. }), None)
                if variances.of(*condition) == Variance::Uniform =>
            {
                uniform_checks.insert(*check);
            }
            (Some(Statement::Collective(location, what)), Some(cause)) => {
                let what = if matches!(what, Collective::Declare { .. }) { "tile memory" } else { "barrier" };
                let message = format!(
                    "some threads of a tile could miss this {what}: whether they reach it depends on {}:{}, \
                     which may differ between them; guard only the work with that condition, and leave the {what} outside it",
                    cause.file, cause.line
                );
                return Err(CompileError::coded(Code::MissedBarrier, *location, message));
            }
            _ => {}
        }
    }
    Ok(uniform_checks)
}

/// How values differ between the threads of one tile.
pub(super) fn variances(module: &Module, points: &[Point<'_>]) -> Variances {
    Variances::find(module, points, &Tile { module, racing: racing_loads(module, points) })
}

/// The threads of one tile.
struct Tile<'a> {
    module: &'a Module,
    racing: HashSet<Value>,
}

impl Threads for Tile<'_> {
    fn index(&self, index: &Expr) -> Variance {
        match (index, self.module.tile) {
            (Expr::Thread(axis) | Expr::Local(axis), Some(tile)) if tile[*axis] == 1 => Variance::Uniform,
            _ => Variance::Varying,
        }
    }

    fn is_volatile(&self, memory: Memory, load: Value) -> bool {
        match memory {
            // Another tile may write it at any time.
            Memory::Array(_) => self.module[memory].written,
            Memory::Tile(_) => self.racing.contains(&load),
        }
    }
}

/// The loads from tile memory that a write to that memory may precede or follow, with no barrier between.
fn racing_loads(module: &Module, points: &[Point<'_>]) -> HashSet<Value> {
    let mut callees: Vec<BTreeSet<usize>> = Vec::new();
    for function in &module.functions {
        callees.push(walk(&function.body).flat_map(|statement| written_by(statement, &callees)).collect());
    }
    let mut writes = Vec::new();
    for (at, point) in points.iter().enumerate() {
        writes.extend(point.statement.into_iter().flat_map(|it| written_by(it, &callees)).map(|memory| (at, memory)));
    }
    let mut racing = HashSet::new();
    let mut step = |statement: &Statement, memory: usize| match statement {
        Statement::Collective(_, Collective::Barrier { .. }) => Vec::new(),
        Statement::Collective(_, Collective::Declare { memory: declared, .. }) if *declared == memory => Vec::new(),
        _ => {
            if statement.pointer(module).is_some_and(|pointer| pointer.root == Root::Buffer(Memory::Tile(memory))) {
                racing.extend(statement.results());
            }
            vec![memory]
        }
    };
    search(points, |point| point.successors.clone(), writes.clone(), &mut HashSet::new(), &mut step);
    search(points, |point| point.predecessors.clone(), writes, &mut HashSet::new(), &mut step);
    racing
}

/// The tile memory that the statement itself may write, given what each function may.
fn written_by(statement: &Statement, callees: &[BTreeSet<usize>]) -> BTreeSet<usize> {
    match statement {
        Statement::Atomic { op: AtomicOp::Load, .. } => BTreeSet::new(),
        _ if let Some(Root::Buffer(Memory::Tile(memory))) = statement.written_root() => [memory].into(),
        Statement::Call { function, .. } => callees[*function].clone(),
        _ => BTreeSet::new(),
    }
}
