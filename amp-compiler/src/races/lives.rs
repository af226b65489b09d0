//! Finds the variables whose lives start with a store and end with its block.

use std::collections::HashMap;

use crate::ir::{Module, Pointer, Root, Statement, Value, Variable};

#[derive(Debug, Default)]
pub(super) struct Life {
    /// The numbers of the blocks that hold all its mentions, outermost first.
    blocks: Vec<usize>,
    /// How deep its first mention lies, if that is a store of all of it.
    starts_at: Option<usize>,
    /// What is stored in it, in order. `None` is a part, or what a callee stores.
    pub stored: Vec<Option<Value>>,
}

impl Life {
    /// How many blocks enclose the one that it lives in. `None` if its value may be left from an earlier run of that.
    pub fn depth(&self) -> Option<usize> {
        self.starts_at.filter(|depth| *depth == self.blocks.len())
    }
}

/// The life of each of the kernel's own variables.
pub(super) fn lives(module: &Module) -> HashMap<Variable, Life> {
    fn follow(
        module: &Module,
        block: &[Statement],
        path: &mut Vec<usize>,
        count: &mut usize,
        lives: &mut HashMap<Variable, Life>,
    ) {
        for statement in block {
            let (variables, stored) = match (statement, statement.pointer(module)) {
                (Statement::Call { variables, .. }, _) => (&variables[..], Some(None)),
                (_, Some(Pointer { root: Root::Variable(variable), indices })) => {
                    let stored = if let Statement::Store(_, value) = statement { Some(*value) } else { None };
                    (std::slice::from_ref(variable), stored.map(|value| indices.is_empty().then_some(value)))
                }
                _ => (&[][..], None),
            };
            for variable in variables {
                let first = || Life {
                    blocks: path.clone(),
                    starts_at: stored.flatten().map(|_| path.len()),
                    stored: Vec::new(),
                };
                let life = lives.entry(*variable).or_insert_with(first);
                life.blocks.truncate(life.blocks.iter().zip(&*path).take_while(|(a, b)| a == b).count());
                life.stored.extend(stored);
                // Nothing is carried in a result from one of its lives to the next.
                if module.variables[variable.0].is_result {
                    life.starts_at = Some(life.blocks.len());
                }
            }
            for inner in statement.blocks() {
                *count += 1;
                path.push(*count);
                follow(module, inner, path, count, lives);
                path.pop();
            }
        }
    }

    let mut lives = HashMap::new();
    follow(module, &module.kernel().body, &mut Vec::new(), &mut 0, &mut lives);
    lives
}
