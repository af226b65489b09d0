//! Finds where WGSL's rules can't see that all the threads of a tile go the same way.
//!
//! The barrier rule has shown that they do wherever a barrier depends on it. WGSL knows less: to it, whatever is loaded
//! from tile memory differs between threads. So such a condition is passed through `workgroupUniformLoad`.
//!
//! That gives all of them the first thread's value. So no pass may make such a condition differ between threads.

use std::collections::HashSet;
use std::ptr;

use super::Variant;
use crate::analysis::flow;
use crate::analysis::variance::{Threads, Variance, Variances};
use crate::ir::{Collective, Expr, Memory, Module, Statement, Value, walk};

/// Where WGSL takes a tile's threads to part.
#[derive(Default)]
pub(super) struct Divergence {
    /// The branches and loops on which it depends whether a thread waits.
    deciding: HashSet<*const Statement>,
    /// Their conditions and bounds that must be passed through tile memory.
    pub varying: HashSet<Value>,
    /// The checks at which only some threads may stop, or after which they would not come together.
    pub checks: HashSet<usize>,
}

impl Divergence {
    /// `renewed` is the tile memory declared in a loop. `runs_on` says whether loops have a way out after a fault.
    pub fn find(module: &Module, variant: Variant<'_>, renewed: &HashSet<usize>, runs_on: bool) -> Self {
        let points = flow::graph(module);
        let waits =
            |at: &usize| matches!(points[*at].statement, Some(Statement::Collective(_, it)) if is_barrier(it, renewed));
        let waits = (0..points.len()).filter(waits).map(|at| (at, ())).collect();
        let mut controlling = HashSet::new();
        let controls = |point: &flow::Point<'_>| point.controls.iter().copied().chain(point.parent).collect();
        flow::search(&points, controls, waits, &mut controlling, |_, ()| vec![()]);
        let deciding: Vec<_> =
            controlling.iter().filter_map(|(at, ())| points[points[*at].parent?].statement).collect();

        let mut found = Self { deciding: deciding.iter().copied().map(ptr::from_ref).collect(), ..Self::default() };
        let workgroup = Workgroup { module, divergence: &found, is_shared: variant.shared, runs_on };
        let variances = Variances::find(module, &points, &workgroup);
        let varies = |value: &Value| variances.of(*value) != Variance::Uniform;
        found.varying = deciding.iter().flat_map(|statement| statement.operands(module)).filter(varies).collect();
        for (point, divergence) in points.iter().zip(&variances.divergence) {
            // WGSL does not join the threads that leave a loop apart, if it holds a `return`.
            let stay_apart = variances.has_divergent_exit(point);
            match point.statement {
                Some(Statement::Check { check, condition, .. }) if divergence.is_some() || varies(condition) => {
                    found.checks.insert(*check);
                }
                Some(Statement::Block(_, body) | Statement::Loop(_, _, body)) if stay_apart => {
                    found.checks.extend(walk(body).filter_map(Statement::check));
                }
                _ => {}
            }
        }
        found
    }

    /// Whether all threads must take this branch or loop alike.
    pub fn decides(&self, statement: &Statement) -> bool {
        self.deciding.contains(&ptr::from_ref(statement))
    }
}

/// Whether the threads meet here. Memory that is not `renewed` is cleared before the kernel starts.
pub(super) fn is_barrier(what: &Collective, renewed: &HashSet<usize>) -> bool {
    !matches!(what, Collective::Declare { memory, .. } if !renewed.contains(memory))
}

/// A tile's threads, as WGSL sees them in the text that we write.
struct Workgroup<'a> {
    module: &'a Module,
    divergence: &'a Divergence,
    /// Whether every array is bound as if it were written.
    is_shared: bool,
    runs_on: bool,
}

impl Threads for Workgroup<'_> {
    /// A jump out of several loops is written with a flag, so WGSL sees paths that the IR lacks.
    const IS_FLOW_SENSITIVE: bool = false;

    fn index(&self, _: &Expr) -> Variance {
        Variance::Varying
    }

    fn is_volatile(&self, memory: Memory, _: Value) -> bool {
        let buffer = &self.module[memory];
        matches!(memory, Memory::Tile(_)) || self.is_shared || buffer.written || buffer.is_atomic()
    }

    fn diverges(&self, statement: &Statement) -> Option<bool> {
        match statement {
            _ if self.divergence.decides(statement) => Some(false),
            // Each thread tests for a fault by itself.
            Statement::Loop(_, range, _) if self.runs_on && !self.module.is_short(*range) => Some(true),
            _ => None,
        }
    }

    /// To WGSL, threads that part at a `continue` are still apart in the next trip.
    fn diverges_whole(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Loop(..))
    }
}
