//! Finds the buffers and the launch words that decide how long a kernel runs.
//!
//! In `while position < 100 { position += steps[i] }`, the number of trips depends on `steps`. If an earlier kernel has faulted and
//! left `steps` unwritten, the loop may never end, so the runtime must not let it start.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ir::{Collective, Expr, Label, Memory, Module, Root, Statement, Value};

/// Something that may depend on others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Value(Value),
    Contents(Root),
    /// Whether threads leave this loop or block early.
    Exits(Label),
    /// Whether threads run a block, which is known by its address.
    Block(*const Statement),
    /// The time that a thread takes.
    Time,
}

/// What may decide how many trips a loop makes.
#[derive(Debug)]
pub(crate) struct TripCounts {
    /// Indices into [`Module::buffers`].
    pub buffers: Vec<usize>,
    /// Indices into [`Module::words`], of integers.
    pub words: BTreeSet<usize>,
}

pub(crate) fn trip_counts(module: &Module) -> TripCounts {
    let mut graph = Graph { module, sources: HashMap::new() };
    module.functions.iter().for_each(|function| graph.block(&function.body, Vec::new()));
    let mut reached = HashSet::new();
    let mut next = vec![Item::Time];
    while let Some(item) = next.pop() {
        if reached.insert(item) {
            next.extend(graph.sources.remove(&item).unwrap_or_default());
        }
    }
    let is_reached = |index: &usize| reached.contains(&Item::Contents(Root::Buffer(Memory::Array(*index))));
    let buffers = (0..module.buffers.len()).filter(is_reached).collect();
    let word = |item| match item {
        Item::Value(value) if let Expr::Word(word) = module[value].expr => Some(word),
        _ => None,
    };
    let integers = reached.into_iter().filter_map(word).filter(|word| !module.words[*word].scalar.is_float());
    TripCounts { buffers, words: integers.collect() }
}

struct Graph<'a> {
    module: &'a Module,
    /// What each item depends on.
    sources: HashMap<Item, Vec<Item>>,
}

impl Graph<'_> {
    fn depend(&mut self, item: Item, sources: impl IntoIterator<Item = Item>) {
        self.sources.entry(item).or_default().extend(sources);
    }

    /// `conditions` decide whether threads run it.
    fn block(&mut self, block: &[Statement], conditions: Vec<Item>) {
        let here = Item::Block(block.as_ptr());
        self.depend(here, conditions);
        block.iter().for_each(|statement| self.statement(statement, here));
    }

    fn statement(&mut self, statement: &Statement, here: Item) {
        let operands = Vec::from_iter(statement.operands(self.module).into_iter().map(Item::Value));
        let controlled = [&operands[..], &[here]].concat();
        let contents = statement.pointer(self.module).map(|pointer| Item::Contents(pointer.root));
        match *statement {
            Statement::Let(value)
            | Statement::Collective(
                _,
                Collective::Shuffle { result: value, .. } | Collective::Ballot { result: value, .. },
            ) => {
                self.depend(Item::Value(value), operands.into_iter().chain(contents));
            }
            Statement::Store(ref pointer, _) => self.depend(Item::Contents(pointer.root), controlled),
            Statement::Atomic { ref pointer, result, .. } => {
                self.depend(Item::Contents(pointer.root), controlled);
                self.depend(Item::Value(result), contents);
            }
            Statement::If(..) => statement.blocks().for_each(|branch| self.block(branch, controlled.clone())),
            Statement::Break(label) | Statement::Continue(label) => self.depend(Item::Exits(label), [here]),
            Statement::Block(label, ref body) => self.block(body, vec![here, Item::Exits(label)]),
            Statement::Loop(label, range, ref body) => {
                if let Some(range) = range {
                    self.depend(Item::Value(range.counter), operands.clone());
                    self.depend(Item::Time, operands);
                }
                // Only a `break` may keep `0..u64::MAX` short.
                if !self.module.is_short(range) {
                    self.depend(Item::Time, [here, Item::Exits(label)]);
                }
                self.block(body, [controlled, vec![Item::Exits(label)]].concat());
            }
            Statement::Call { function, ref values, ref variables, ref results } => {
                let callee = &self.module.functions[function];
                self.depend(Item::Block(callee.body.as_ptr()), [here]);
                for (to, from) in callee.values.iter().zip(values).chain(results.iter().zip(&callee.results)) {
                    self.depend(Item::Value(*to), [Item::Value(*from)]);
                }
                for (parameter, argument) in callee.variables.iter().zip(variables) {
                    let [inner, outer] = [parameter, argument].map(|it| Item::Contents(Root::Variable(*it)));
                    self.depend(inner, [outer]);
                    self.depend(outer, [inner]);
                }
            }
            _ => {}
        }
    }
}
