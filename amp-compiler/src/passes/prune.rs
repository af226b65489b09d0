//! Removes what has no effect on a buffer, a check or the flow of control.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, Expr, Function, Module, Pointer, Root, Statement, Value, Variable, walk};

/// An emptied `if` frees its condition for the next round. Whatever is left after these is harmless.
const MAX_ROUNDS: usize = 8;

pub(crate) fn prune(module: &mut Module) {
    module.rewrite_functions(|module, function| {
        for _ in 0..MAX_ROUNDS {
            if !Live::find(module, function).sweep(&mut function.body) {
                break;
            }
        }
    });
}

struct Live {
    values: HashSet<Value>,
    variables: HashSet<Variable>,
}

impl Live {
    fn find(module: &Module, function: &Function) -> Self {
        let (mut values, mut variables) = (function.results.clone(), function.variables.clone());
        let mut stored: HashMap<Variable, Vec<Value>> = HashMap::new();
        for statement in walk(&function.body) {
            match statement {
                Statement::Let(_) => {}
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => {
                    stored.entry(*variable).or_default().extend(statement.operands(module));
                }
                Statement::Call { values: passed, variables: lent, .. } => {
                    values.extend(passed);
                    variables.extend(lent);
                }
                _ => values.extend(statement.operands(module)),
            }
        }
        let mut live = Self { values: HashSet::new(), variables: HashSet::new() };
        loop {
            for variable in variables.drain(..) {
                live.variables.insert(variable);
                values.extend(stored.remove(&variable).unwrap_or_default());
            }
            let Some(value) = values.pop() else { return live };
            if live.values.insert(value) {
                values.extend(module[value].expr.operands());
                if let Expr::Load(Pointer { root: Root::Variable(variable), .. }) = module[value].expr {
                    variables.push(variable);
                }
            }
        }
    }

    /// Returns whether any control flow was removed.
    fn sweep(&self, block: &mut Block) -> bool {
        let mut again = false;
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| again |= self.sweep(inner));
            let is_hollow = statement.blocks().all(Vec::is_empty);
            match &statement {
                Statement::Let(value) if !self.values.contains(value) => {}
                Statement::Unreachable => {}
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, _)
                    if !self.variables.contains(variable) => {}
                Statement::If(..) | Statement::Block(..) | Statement::Loop(_, Some(_), _) if is_hollow => again = true,
                Statement::Line(_) if let Some(line @ Statement::Line(_)) = block.last_mut() => *line = statement,
                _ => block.push(statement),
            }
        }
        block.pop_if(|last| matches!(last, Statement::Line(_)));
        again
    }
}
