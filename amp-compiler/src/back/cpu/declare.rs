//! Marks where each variable's life starts, with a store of [`Expr::Undefined`].
//!
//! The life ends with that block. So a variable that lives within one branch needs no mask there, and may stay uniform,
//! and one that lives within a region need not be kept across barriers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Sharings;
use crate::ir::{Block, Expr, Module, Pointer, Root, Statement, Variable, walk};

pub(super) fn declare(module: &mut Module, sharings: &Sharings) {
    module.rewrite_functions(|module, function| {
        let mut lives = Lives::default();
        lives.follow(module, &function.body);
        let (results, others): (Vec<_>, Vec<_>) =
            lives.escaping.iter().partition(|variable| module.variables[variable.0].is_result);

        let mut mentions: HashMap<_, _> = results.into_iter().map(|variable| (variable, 0)).collect();
        let mentioned = walk(&function.body).filter_map(|statement| variable_of(module, statement));
        mentioned.for_each(|variable| _ = mentions.entry(variable).and_modify(|count| *count += 1));
        // What is shared has no life of its own.
        let is_own = |variable: &Variable| sharings.get(variable) != Some(&super::Sharing::Calls);
        mentions.retain(|variable, _| is_own(variable));
        lives.escaping.extend(sharings.keys().filter(|variable| !is_own(variable)));

        lives.mark(module, &mut function.body, &mentions);
        function.body.splice(..0, others.into_iter().filter(is_own).map(|variable| declaration(module, variable)));
    });
}

pub(super) fn declaration(module: &mut Module, variable: Variable) -> Statement {
    Statement::Store(variable.into(), module.add(Expr::Undefined, module.variables[variable.0].ty.clone()))
}

/// The variable that the statement declares, if it is a declaration.
pub(super) fn declared(module: &Module, statement: &Statement) -> Option<Variable> {
    let is_declaration = matches!(statement, Statement::Store(_, value) if module[*value].expr == Expr::Undefined);
    variable_of(module, statement).filter(|_| is_declaration)
}

/// The variable that the statement itself loads or stores.
pub(super) fn variable_of(module: &Module, statement: &Statement) -> Option<Variable> {
    if let Root::Variable(variable) = statement.pointer(module)?.root { Some(variable) } else { None }
}

#[derive(Default)]
struct Lives {
    /// The variables that an enclosing block has stored whole.
    stored: HashSet<Variable>,
    /// Those that are used where none has. They live through the whole function, unless they are results.
    escaping: BTreeSet<Variable>,
}

impl Lives {
    /// The variable whose life the statement starts, if nothing escapes.
    fn open(&mut self, statement: &Statement) -> Option<Variable> {
        let Statement::Store(Pointer { root: Root::Variable(variable), indices }, _) = statement else { return None };
        (indices.is_empty() && self.stored.insert(*variable)).then_some(*variable)
    }

    fn close(&mut self, opened: Vec<Variable>) {
        opened.iter().for_each(|variable| _ = self.stored.remove(variable));
    }

    fn follow(&mut self, module: &Module, block: &[Statement]) {
        let mut opened = Vec::new();
        for statement in block {
            opened.extend(self.open(statement));
            self.escaping.extend(variable_of(module, statement).filter(|variable| !self.stored.contains(variable)));
            statement.blocks().for_each(|inner| self.follow(module, inner));
        }
        self.close(opened);
    }

    /// Declares a result in the least block that has all its `mentions`. Returns how many of the others it has met.
    fn mark(
        &mut self,
        module: &mut Module,
        block: &mut Block,
        mentions: &HashMap<Variable, usize>,
    ) -> BTreeMap<Variable, usize> {
        let mut opened = Vec::new();
        let mut starts = vec![Vec::new(); block.len()];
        // For each result, the first statement that mentions it, and the mentions so far.
        let mut met: BTreeMap<Variable, (usize, usize)> = BTreeMap::new();
        for (at, statement) in block.iter_mut().enumerate() {
            let variable = self.open(statement);
            opened.extend(variable);
            starts[at].extend(variable.filter(|variable| !self.escaping.contains(variable)));
            let own = variable_of(module, statement).filter(|it| mentions.contains_key(it)).map(|it| (it, 1));
            let inner = statement.blocks_mut().flat_map(|inner| self.mark(module, inner, mentions));
            inner.chain(own).for_each(|(variable, count)| met.entry(variable).or_insert((at, 0)).1 += count);
        }
        self.close(opened);
        met.extract_if(.., |variable, (_, count)| mentions[variable] == *count)
            .for_each(|(it, (at, _))| starts[at].push(it));
        for (statement, starts) in std::mem::take(block).into_iter().zip(starts) {
            block.extend(starts.into_iter().map(|variable| declaration(module, variable)));
            // Those that were here already stood for stores of whole arrays.
            block.extend(declared(module, &statement).is_none().then_some(statement));
        }
        met.into_iter().map(|(variable, (_, count))| (variable, count)).collect()
    }
}
