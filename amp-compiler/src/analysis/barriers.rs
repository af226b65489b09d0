//! The barrier rule: all the threads of a tile reach each barrier, or none does.
//!
//! naga accepts a barrier that only some threads reach, and a driver then does anything.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::AtomicOp;

use super::flow::Point;
use super::variance::{Threads, Variance, Variances};
use crate::error::{Code, CompileError};
use crate::ir::{Expr, Memory, Module, Root, Statement, Together, Value, walk};

/// Returns the checks that all the threads of a tile pass or fail as one.
pub(super) fn check(module: &Module, points: &[Point<'_>]) -> Result<HashSet<usize>, CompileError> {
    let variances = Variances::find(module, &Tile { module, racing: racing_loads(module, points) });
    let mut uniform_checks = HashSet::new();
    for point in points {
        match (point.statement, variances.divergence(point.statement)) {
            (Statement::Check { check, condition, .. }, None) if variances.is_uniform(*condition) => {
                uniform_checks.insert(*check);
            }
            (Statement::Together(location, what), Some(cause)) => {
                let what = if matches!(what, Together::Declare { .. }) { "tile memory" } else { "barrier" };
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
        let mut written = BTreeSet::new();
        walk(&function.body, &mut |statement| written.extend(written_by(statement, &callees)));
        callees.push(written);
    }
    let mut racing = HashSet::new();
    for is_forward in [true, false] {
        let writes = |at: usize| written_by(points[at].statement, &callees).into_iter().map(move |memory| (at, memory));
        let mut pending: Vec<_> = (0..points.len()).flat_map(writes).collect();
        let mut seen = HashSet::new();
        while let Some((at, memory)) = pending.pop() {
            let point = &points[at];
            let root = point.statement.pointer(module).map(|pointer| pointer.root);
            match *point.statement {
                Statement::Together(_, Together::Barrier { .. }) => continue,
                Statement::Together(_, Together::Declare { memory: declared, .. }) if declared == memory => continue,
                Statement::Let(load) | Statement::Atomic { result: load, .. } => {
                    racing.extend((root == Some(Root::Buffer(Memory::Tile(memory)))).then_some(load));
                }
                _ => {}
            }
            let neighbours = if is_forward { &point.successors } else { &point.predecessors };
            pending.extend(neighbours.iter().map(|next| (*next, memory)).filter(|next| seen.insert(*next)));
        }
    }
    racing
}

/// The tile memory that the statement itself may write, given what each function may.
fn written_by(statement: &Statement, callees: &[BTreeSet<usize>]) -> BTreeSet<usize> {
    match statement {
        Statement::Atomic { op: AtomicOp::Load, .. } => BTreeSet::new(),
        Statement::Store(pointer, _) | Statement::Atomic { pointer, .. }
            if let Root::Buffer(Memory::Tile(memory)) = pointer.root =>
        {
            [memory].into()
        }
        Statement::Call { function, .. } => callees[*function].clone(),
        _ => BTreeSet::new(),
    }
}
