//! What closures take from the code around them.

use syn::{Expr, Ident, Member};

use crate::hygiene::Hygienic;
use crate::spelling::is_capitalised;
use crate::{Analysis, Capture, LocalPath, Name, Usage, Variable};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Copied or moved whole.
    Value,
    /// As `Value`, where a function could be named: an argument, a field, or the value of a `let`.
    Passed,
    /// Copied or moved into an operator, a cast or an index.
    Operand,
    /// After `&`.
    Shared,
    /// The receiver of a method, which may do anything with it.
    Receiver,
    /// A name that is called with this many arguments.
    Call(usize),
    /// Anything else that is called.
    Callee,
    /// Overwritten by `=`.
    Assign,
    /// Indexed, compared, changed, or matched against a pattern.
    Other,
}

/// One mention of something outside an `amp!` closure.
struct OuterUse {
    root: Ident,
    key: (Hygienic, bool),
    fields: Vec<Member>,
    /// The root's expression, then each field's.
    nodes: Vec<*const Expr>,
    access: Access,
    is_moved: bool,
}

struct Closure {
    node: *const Expr,
    moves: bool,
    /// Locals from this one on are the closure's own.
    first_local: usize,
    paths: Vec<LocalPath>,
}

#[derive(Default)]
pub(super) struct Captures {
    outer_uses: Vec<OuterUse>,
    open: Vec<Closure>,
}

fn fields(chain: &[&Expr]) -> Vec<Member> {
    chain
        .iter()
        .filter_map(|node| if let Expr::Field(field) = node { Some(field.member.clone()) } else { None })
        .collect()
}

fn add_new(paths: &mut Vec<LocalPath>, path: LocalPath) {
    if !paths.contains(&path) {
        paths.push(path);
    }
}

impl Captures {
    pub fn open(&mut self, node: &Expr, moves: bool, analysis: &Analysis) {
        self.open.push(Closure { node, moves, first_local: analysis.locals.len(), paths: Vec::new() });
    }

    pub fn close(&mut self, analysis: &mut Analysis) {
        analysis.closures.extend(self.open.pop().map(|closure| (closure.node, closure.paths)));
    }

    pub fn use_local(&mut self, local: usize, name: &Ident, chain: &[&Expr], access: Access, analysis: &mut Analysis) {
        analysis.names.insert(chain[0], Name { variable: Variable::Local(local), usage: Usage::Other });
        let fields = fields(chain);
        let prefix = |len: usize| LocalPath { local, name: name.clone(), fields: fields[..len].to_vec() };
        let (mut is_captured, mut moves) = (false, false);
        for closure in self.open.iter_mut().filter(|closure| local < closure.first_local) {
            (0..=fields.len()).for_each(|len| add_new(&mut closure.paths, prefix(len)));
            (is_captured, moves) = (true, moves || closure.moves);
        }
        if is_captured || !fields.is_empty() || matches!(access, Access::Call(_) | Access::Callee) {
            analysis.probed.insert(local);
        }
        match access {
            _ if !is_captured => {}
            // `move` checks the whole variable, even where rustc captures one field.
            _ if moves => add_new(&mut analysis.moved, prefix(0)),
            Access::Value | Access::Passed | Access::Operand => add_new(&mut analysis.moved, prefix(fields.len())),
            Access::Receiver => drop(analysis.captured_receivers.insert(chain[fields.len()])),
            _ => {}
        }
    }

    pub fn use_outer(&mut self, root: &Ident, chain: &[&Expr], access: Access) {
        let key = (Hygienic::of(root), matches!(access, Access::Call(_)));
        let nodes = chain.iter().map(|node| std::ptr::from_ref(*node)).collect();
        let is_moved = self.open.iter().any(|closure| closure.moves);
        self.outer_uses.push(OuterUse { root: root.clone(), key, fields: fields(chain), nodes, access, is_moved });
    }

    /// Captures the shortest of the paths that overlap, so that an array is never captured twice.
    pub fn finish(mut self, moves: bool, analysis: &mut Analysis) {
        // A name that is called, and also used otherwise, is a variable.
        let values: Vec<_> = self.outer_uses.iter().filter(|used| !used.key.1).map(|used| used.key.0.clone()).collect();
        for called in self.outer_uses.iter_mut().filter(|used| used.key.1 && values.contains(&used.key.0)) {
            (called.key.1, called.access) = (false, Access::Callee);
        }
        let covers =
            |short: &OuterUse, long: &OuterUse| short.key == long.key && long.fields.starts_with(&short.fields);
        let mut shortest: Vec<&OuterUse> = Vec::new();
        for used in &self.outer_uses {
            if !shortest.iter().any(|known| covers(known, used)) {
                shortest.retain(|known| !covers(used, known));
                shortest.push(used);
            }
        }
        let capture = |used: &&OuterUse| Capture {
            root: used.root.clone(),
            fields: used.fields.clone(),
            arity: if let Access::Call(arity) = used.access { Some(arity) } else { None },
            is_moved: moves,
            may_be_closure: true,
            may_be_function: false,
        };
        analysis.captures = shortest.iter().map(capture).collect();
        for used in &self.outer_uses {
            let index = shortest.iter().position(|known| covers(known, used)).expect("every use was covered above");
            let capture = &mut analysis.captures[index];
            let is_whole = used.fields.len() == capture.fields.len();
            let usage = match used.access {
                Access::Operand if is_whole => Usage::Operand,
                Access::Value | Access::Passed if is_whole => Usage::Value,
                Access::Shared | Access::Callee if is_whole => Usage::Shared,
                _ => Usage::Other,
            };
            capture.is_moved |= used.is_moved;
            capture.may_be_closure &=
                matches!(usage, Usage::Value | Usage::Shared) || is_whole && used.access == Access::Receiver;
            capture.may_be_function |=
                used.access == Access::Passed && used.fields.is_empty() && !is_capitalised(&used.root);
            analysis.names.insert(used.nodes[capture.fields.len()], Name { variable: Variable::Capture(index), usage });
        }
    }
}
