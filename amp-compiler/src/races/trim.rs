//! Removes from a [slice](super::slice) the work that decides no address.

use std::collections::HashSet;

use crate::ir::{Block, Label, Module, Pointer, Root, Statement, Value, Variable};

/// Keeps only what the statements of the slice's visitor need. Unlike `prune`, it removes loops.
///
/// The visitor's checks are numbered from `own_checks`. One of the kernel's stays if it is in no loop that goes, and
/// either tests a value that stays, or the caller `keeps_checks`.
pub(super) fn trim(module: &mut Module, own_checks: usize, keeps_checks: bool) {
    let mut body = std::mem::take(&mut module.kernel_mut().body);
    let (values, variables, labels) = Default::default();
    let mut needs = Needs { module, own_checks, keeps_checks, values, variables, labels };
    let mut known = None;
    while known.replace(needs.len()) != Some(needs.len()) {
        needs.follow(&mut body, true, false);
    }
    needs.follow(&mut body, true, true);
    module.kernel_mut().body = body;
}

struct Needs<'a> {
    module: &'a Module,
    own_checks: usize,
    keeps_checks: bool,
    values: HashSet<Value>,
    variables: HashSet<Variable>,
    labels: HashSet<Label>,
}

impl Needs<'_> {
    /// How many operations lie between a check's condition and the value that it protects.
    const CHECK_DEPTH: usize = 3;

    fn len(&self) -> usize {
        self.values.len() + self.variables.len() + self.labels.len()
    }

    fn mentions(&self, value: Value, depth: usize) -> bool {
        self.module.constant(value).is_none() && self.values.contains(&value)
            || depth > 0 && self.module[value].expr.operands().iter().any(|operand| self.mentions(*operand, depth - 1))
    }

    /// Returns whether any of the block is needed. `runs` is false in a loop that is not.
    fn follow(&mut self, block: &mut Block, runs: bool, removes: bool) -> bool {
        let mut needed =
            Vec::from_iter(block.iter_mut().rev().map(|statement| self.statement(statement, runs, removes)));
        let any = needed.contains(&true);
        block.retain(|_| needed.pop() == Some(true) || !removes);
        any
    }

    fn statement(&mut self, statement: &mut Statement, runs: bool, removes: bool) -> bool {
        let is_needed = match statement {
            Statement::Let(value) => self.values.contains(value),
            Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => self.variables.contains(variable),
            Statement::Check { check, condition, .. } if *check < self.own_checks => {
                runs && (self.keeps_checks || self.mentions(*condition, Self::CHECK_DEPTH))
            }
            Statement::Break(label) | Statement::Continue(label) => self.labels.contains(label),
            Statement::If(_, then, otherwise) => {
                self.follow(then, runs, removes) | self.follow(otherwise, runs, removes)
            }
            Statement::Block(label, body) => {
                let is_needed = self.follow(body, runs, removes);
                self.labels.extend(is_needed.then_some(*label));
                is_needed
            }
            Statement::Loop(label, _, body) => {
                let is_needed = self.follow(body, self.labels.contains(label), removes);
                self.labels.extend(is_needed.then_some(*label));
                is_needed
            }
            _ => true,
        };
        if is_needed {
            self.values.extend(statement.operands(self.module));
            if let (Statement::Let(_), Some(&Pointer { root: Root::Variable(variable), .. })) =
                (&*statement, statement.pointer(self.module))
            {
                self.variables.insert(variable);
            }
        }
        is_needed
    }
}
