//! What closures take from the code around them.

use syn::{Expr, Ident, Member};

use super::Resolver;
use crate::analysis::{Capture, LocalPath, Name, Usage, Variable};
use crate::hygiene::Hygienic;
use crate::spelling::is_capitalised;

/// What the code around a place does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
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
pub(super) struct OuterUse {
    pub root: Ident,
    name: Hygienic,
    fields: Vec<Member>,
    /// The root's expression, then each field's.
    nodes: Vec<*const Expr>,
    context: Context,
    is_moved: bool,
}

impl OuterUse {
    fn is_call(&self) -> bool {
        matches!(self.context, Context::Call(_))
    }

    /// Whether a capture of this path would serve the other use too.
    fn covers(&self, other: &Self) -> bool {
        self.name == other.name && self.is_call() == other.is_call() && other.fields.starts_with(&self.fields)
    }
}

/// A closure whose body is being visited.
pub(super) struct Closure {
    node: *const Expr,
    moves: bool,
    /// Locals from this one on are the closure's own.
    first_local: usize,
    paths: Vec<LocalPath>,
}

fn fields(chain: &[&Expr]) -> Vec<Member> {
    let member = |node: &&Expr| if let Expr::Field(field) = node { Some(field.member.clone()) } else { None };
    chain.iter().filter_map(member).collect()
}

fn add_new(paths: &mut Vec<LocalPath>, path: LocalPath) {
    if !paths.contains(&path) {
        paths.push(path);
    }
}

impl Resolver {
    /// Records what a closure captures while `inside` visits it.
    pub(super) fn capturing(&mut self, node: &Expr, moves: bool, inside: impl FnOnce(&mut Self)) {
        self.open_closures.push(Closure { node, moves, first_local: self.analysis.locals.len(), paths: Vec::new() });
        self.scoped(inside);
        self.analysis.closures.extend(self.open_closures.pop().map(|closure| (closure.node, closure.paths)));
    }

    /// `chain` is the variable's expression, then each field's: `[a, a.b, a.b.c]`.
    pub(super) fn use_local(&mut self, local: usize, name: &Ident, chain: &[&Expr], context: Context) {
        self.note_local(local, name);
        let analysis = &mut self.analysis;
        analysis.names.insert(chain[0], Name { variable: Variable::Local(local), usage: Usage::Other });
        let fields = fields(chain);
        let prefix = |len: usize| LocalPath { local, name: name.clone(), fields: fields[..len].to_vec() };
        let mut is_captured = false;
        let mut moves = false;
        for closure in self.open_closures.iter_mut().filter(|closure| local < closure.first_local) {
            (0..=fields.len()).for_each(|len| add_new(&mut closure.paths, prefix(len)));
            is_captured = true;
            moves |= closure.moves;
        }
        if is_captured || !fields.is_empty() || matches!(context, Context::Call(_) | Context::Callee) {
            analysis.typed_locals.insert(local);
        }
        match context {
            _ if !is_captured => {}
            // `move` checks the whole variable, even where rustc captures one field.
            _ if moves => add_new(&mut analysis.moved, prefix(0)),
            Context::Value | Context::Passed | Context::Operand => add_new(&mut analysis.moved, prefix(fields.len())),
            Context::Receiver => drop(analysis.captured_receivers.insert(chain[fields.len()])),
            _ => {}
        }
    }

    pub(super) fn use_outer(&mut self, root: &Ident, chain: &[&Expr], context: Context) {
        self.note_capture(root);
        let name = Hygienic::of(root);
        let nodes = chain.iter().map(|node| std::ptr::from_ref(*node)).collect();
        let is_moved = self.open_closures.iter().any(|closure| closure.moves);
        self.outer_uses.push(OuterUse { root: root.clone(), name, fields: fields(chain), nodes, context, is_moved });
    }

    /// Captures the shortest of the paths that overlap, so that an array is never captured twice.
    pub(super) fn settle_captures(&mut self, moves: bool) {
        // A name that is called, and also used otherwise, is a variable.
        let values: Vec<_> = self.outer_uses.iter().filter(|it| !it.is_call()).map(|it| it.name.clone()).collect();
        for called in self.outer_uses.iter_mut().filter(|used| used.is_call() && values.contains(&used.name)) {
            called.context = Context::Callee;
        }
        let mut shortest: Vec<&OuterUse> = Vec::new();
        for used in &self.outer_uses {
            if !shortest.iter().any(|known| known.covers(used)) {
                shortest.retain(|known| !used.covers(known));
                shortest.push(used);
            }
        }
        let capture = |used: &&OuterUse| Capture {
            root: used.root.clone(),
            fields: used.fields.clone(),
            arity: if let Context::Call(arity) = used.context { Some(arity) } else { None },
            is_moved: moves,
            may_be_closure: true,
            may_be_function: false,
        };
        self.analysis.captures = shortest.iter().map(capture).collect();
        for used in &self.outer_uses {
            let index = shortest.iter().position(|known| known.covers(used)).expect("every use was covered above");
            let capture = &mut self.analysis.captures[index];
            let is_whole = used.fields.len() == capture.fields.len();
            let usage = match used.context {
                Context::Operand if is_whole => Usage::Operand,
                Context::Value | Context::Passed if is_whole => Usage::Value,
                Context::Shared | Context::Callee if is_whole => Usage::Shared,
                _ => Usage::Other,
            };
            capture.is_moved |= used.is_moved;
            capture.may_be_closure &=
                matches!(usage, Usage::Value | Usage::Shared) || is_whole && used.context == Context::Receiver;
            capture.may_be_function |=
                used.context == Context::Passed && used.fields.is_empty() && !is_capitalised(&used.root);
            let node = used.nodes[capture.fields.len()];
            self.analysis.names.insert(node, Name { variable: Variable::Capture(index), usage });
        }
    }
}
