//! Finds where WGSL's rules can't see that all the threads of a tile go the same way.
//!
//! `tiles/` has shown that they do wherever a barrier depends on it. WGSL knows less: to it, whatever is loaded from
//! tile memory differs between threads. So such a condition is passed through `workgroupUniformLoad`.
//!
//! That gives all of them the first thread's value. So no pass may make such a condition differ between threads.

use std::collections::HashSet;
use std::ptr;

use super::Variant;
use crate::ir::{Expr, Label, Memory, Module, Pointer, Root, Statement, Together, Value, Variable, walk};

/// What WGSL takes to differ between threads. This ignores the order of stores, so it may have more.
#[derive(Default)]
pub(super) struct Divergence {
    /// The branches and loops on which it depends whether a thread waits.
    deciding: HashSet<*const Statement>,
    values: HashSet<Value>,
    variables: HashSet<Variable>,
    /// The blocks and loops that only some threads may leave early.
    labels: HashSet<Label>,
    /// The checks at which only some threads may stop, or after which they would not come together.
    pub checks: HashSet<usize>,
    /// Whether any condition must be passed through tile memory.
    pub needs_memory: bool,
}

impl Divergence {
    /// `runs_on` says whether loops have a way out after a fault.
    pub fn find(module: &Module, variant: Variant<'_>, runs_on: bool) -> Self {
        let (mut found, kernel) = (Self::default(), module.functions.last().expect("the kernel is the last function"));
        found.mark_deciding(&kernel.body, &mut Vec::new(), &mut 0, false);
        let is_own = |value: &Value| matches!(module[*value].expr, Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal);
        found.values.extend((0..module.values.len()).map(Value).filter(is_own));
        let mut follower = Follower { module, is_shared: variant.shared, runs_on, found, open: Vec::new() };
        let size = |found: &Self| found.values.len() + found.variables.len() + found.labels.len();
        loop {
            let known = size(&follower.found);
            follower.follow(&kernel.body, false, &mut HashSet::new());
            if size(&follower.found) == known {
                return follower.found;
            }
        }
    }

    /// Whether all threads must take this branch or loop alike.
    pub fn decides(&self, statement: &Statement) -> bool {
        self.deciding.contains(&ptr::from_ref(statement))
    }

    pub fn varies(&self, value: Value) -> bool {
        self.values.contains(&value)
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

struct Follower<'a> {
    module: &'a Module,
    /// Whether every array is bound as if it were written.
    is_shared: bool,
    runs_on: bool,
    found: Divergence,
    /// The enclosing labels.
    open: Vec<Label>,
}

impl Follower<'_> {
    /// `is_apart` says whether only some threads may enter the block. `escapes` has the labels that only some have left.
    fn follow(&mut self, block: &[Statement], is_apart: bool, escapes: &mut HashSet<Label>) {
        for statement in block {
            let is_apart = is_apart || !escapes.is_empty();
            let mut varies = statement.operands(self.module).iter().any(|operand| self.found.varies(*operand));
            let decides = self.found.decides(statement);
            if decides && matches!(statement, Statement::If(..) | Statement::Loop(..)) {
                self.found.needs_memory |= std::mem::take(&mut varies);
            }
            match statement {
                Statement::Let(value) if varies || self.loads_apart(statement) => _ = self.found.values.insert(*value),
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) if varies || is_apart => {
                    self.found.variables.insert(*variable);
                }
                Statement::Atomic { result, .. } | Statement::Together(_, Together::Shuffle { result, .. }) => {
                    self.found.values.insert(*result);
                }
                Statement::Call { variables, results, .. } => {
                    self.found.values.extend(results);
                    self.found.variables.extend(variables);
                }
                Statement::Check { check, condition, .. } => {
                    // WGSL does not join the threads that leave a loop, if it holds a `return`.
                    let stays_apart = self.open.iter().any(|label| self.found.labels.contains(label));
                    if is_apart || stays_apart || self.found.varies(*condition) {
                        self.found.checks.insert(*check);
                    }
                }
                Statement::If(_, then, otherwise) => {
                    let mut others = escapes.clone();
                    self.follow(then, is_apart || varies, escapes);
                    self.follow(otherwise, is_apart || varies, &mut others);
                    escapes.extend(others);
                }
                Statement::Block(label, body) => self.enclose(*label, body, is_apart, escapes),
                Statement::Loop(label, range, body) => {
                    let leaves_alone = self.runs_on && !decides && !self.module.is_short(*range);
                    let is_apart = is_apart || varies || leaves_alone || self.found.labels.contains(label);
                    self.found.values.extend(range.filter(|_| is_apart).map(|range| range.counter));
                    self.enclose(*label, body, is_apart, escapes);
                }
                Statement::Break(label) | Statement::Continue(label) if is_apart => _ = escapes.insert(*label),
                _ => {}
            }
        }
    }

    fn enclose(&mut self, label: Label, body: &[Statement], is_apart: bool, escapes: &mut HashSet<Label>) {
        self.open.push(label);
        self.follow(body, is_apart, escapes);
        self.open.pop();
        self.found.labels.extend((!escapes.is_empty()).then_some(label));
        escapes.remove(&label);
    }

    /// Whether the statement loads what may differ between threads, even at one index.
    fn loads_apart(&self, statement: &Statement) -> bool {
        statement.pointer(self.module).is_some_and(|pointer| match pointer.root {
            Root::Variable(variable) => self.found.variables.contains(&variable),
            Root::Buffer(Memory::Tile(_)) => true,
            Root::Buffer(memory) => self.is_shared || self.module[memory].written || self.module[memory].is_atomic(),
            Root::Words => false,
        })
    }
}
