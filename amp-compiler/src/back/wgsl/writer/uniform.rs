//! Finds where WGSL's rules can't see that all the threads of a tile go the same way.
//!
//! The barrier rule has shown that they do wherever a barrier depends on it. WGSL knows less: to it, whatever is loaded
//! from tile memory differs between threads. So such a condition is passed through `workgroupUniformLoad`.
//!
//! That gives all of them the first thread's value. So no pass may make such a condition differ between threads.

use std::collections::HashSet;
use std::ptr;

use super::Variant;
use crate::analysis::variance::{Threads, Variance, Variances};
use crate::ir::{Expr, Label, Memory, Module, Statement, Together, Value, walk};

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
    /// `runs_on` says whether loops have a way out after a fault.
    pub fn find(module: &Module, variant: Variant<'_>, runs_on: bool) -> Self {
        let mut found = Self::default();
        found.mark_deciding(&module.kernel().body, &mut Vec::new(), &mut 0, false);
        let workgroup = Workgroup { module, divergence: &found, is_shared: variant.shared, runs_on };
        found.collect(module, &Variances::find(module, &workgroup), &module.kernel().body, false);
        found
    }

    /// Whether all threads must take this branch or loop alike.
    pub fn decides(&self, statement: &Statement) -> bool {
        self.deciding.contains(&ptr::from_ref(statement))
    }

    /// `stays_apart` says that only some threads may leave an enclosing loop. After a `return` in it, WGSL joins none.
    fn collect(&mut self, module: &Module, variances: &Variances, block: &[Statement], stays_apart: bool) {
        for statement in block {
            match statement {
                Statement::Check { check, condition, .. }
                    if stays_apart
                        || variances.divergence(statement).is_some()
                        || !variances.is_uniform(*condition) =>
                {
                    self.checks.insert(*check);
                }
                Statement::If(..) | Statement::Loop(..) if self.decides(statement) => {
                    self.varying.extend(statement.operands(module).into_iter().filter(|it| !variances.is_uniform(*it)));
                }
                _ => {}
            }
            let stays_apart = stays_apart || variances.has_divergent_exit(statement);
            statement.blocks().for_each(|inner| self.collect(module, variances, inner, stays_apart));
        }
    }

    /// Goes through a block backwards. Returns whether it waits, or may jump past a wait.
    ///
    /// `open` has the enclosing labels. The first `awaited` of them have a wait between here and their ends.
    fn mark_deciding(
        &mut self,
        block: &[Statement],
        open: &mut Vec<Label>,
        awaited: &mut usize,
        in_loop: bool,
    ) -> bool {
        let mut any = false;
        for statement in block.iter().rev() {
            let in_loop = in_loop || matches!(statement, Statement::Loop(..));
            let skips_wait = |statement: &Statement| match statement {
                Statement::Break(label) | Statement::Continue(label) => open[..*awaited].contains(label),
                Statement::Together(_, what) => is_barrier(what, in_loop),
                _ => false,
            };
            let decides = match statement {
                Statement::If(_, then, otherwise) => {
                    self.mark_deciding(then, open, &mut awaited.clone(), in_loop)
                        | self.mark_deciding(otherwise, open, &mut awaited.clone(), in_loop)
                }
                Statement::Block(label, body) | Statement::Loop(label, _, body) => {
                    // What comes earlier in a loop's body follows too, in the next trip.
                    let mut repeats = false;
                    if matches!(statement, Statement::Loop(..)) {
                        walk(body, &mut |statement| repeats |= skips_wait(statement));
                    }
                    open.push(*label);
                    let decides =
                        self.mark_deciding(body, open, &mut if repeats { open.len() } else { *awaited }, in_loop);
                    open.pop();
                    decides
                }
                _ => skips_wait(statement),
            };
            if decides {
                self.deciding.insert(statement);
                (any, *awaited) = (true, open.len());
            }
        }
        any
    }
}

/// Whether the threads meet here. Memory that is declared only once is cleared before the kernel starts.
pub(super) fn is_barrier(what: &Together, in_loop: bool) -> bool {
    in_loop || !matches!(what, Together::Declare { .. })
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
