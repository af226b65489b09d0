//! What each name in a body refers to.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Ident, Member, PatIdent};

use crate::catalogue::Code;
use crate::syntax::{bare, lone_name};

/// The resolved names of one body. Nodes are found by address, so the syntax must stay in place.
#[derive(Default)]
pub struct Analysis {
    /// The body's own variables, `self` first if it has one.
    pub locals: Vec<Ident>,
    /// How many of those its parameters declare.
    pub parameters: usize,
    /// What an `amp!` closure takes from outside, in order of first use.
    pub captures: Vec<Capture>,
    /// The names whose resolution rustc must confirm.
    pub ambiguities: Vec<Ambiguity>,
    /// The names that were taken for std's macros, which rustc must confirm too.
    pub std_macros: Vec<Ident>,
    /// The glob imports in the body.
    pub globs: Vec<Glob>,
    /// The calls and references that break a rule on barriers.
    pub barrier_misuses: Vec<BarrierMisuse>,
    /// What the closures inside the body capture by value, each place once.
    pub moved: Vec<LocalPath>,
    pub(crate) names: HashMap<*const Expr, Name>,
    pub(crate) binders: HashMap<*const PatIdent, usize>,
    pub(crate) labels: HashMap<*const Expr, u32>,
    pub(crate) closures: HashMap<*const Expr, Vec<LocalPath>>,
    /// The locals that are captured or called, or whose fields are used.
    pub(crate) typed_locals: HashSet<usize>,
    pub(crate) captured_receivers: HashSet<*const Expr>,
    pub(crate) functions: HashSet<*const Expr>,
}

/// An index into [`Analysis::locals`] or [`Analysis::captures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Variable {
    Local(usize),
    Capture(usize),
}

/// An expression that is a variable, or a captured path of fields.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// Which one.
    pub variable: Variable,
    /// What is done with it.
    pub usage: Usage,
}

/// What is done with a variable, where that decides how a copy of the body may spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is an operand of arithmetic or a cast, or an index.
    Operand,
    /// It is copied or moved whole.
    Value,
    /// It is called, or follows `&`.
    Shared,
    /// Anything else.
    Other,
}

/// Something from outside an `amp!` closure. Only rustc knows if it is a variable or an item.
pub struct Capture {
    /// Its first name.
    pub root: Ident,
    /// The fields after that.
    pub fields: Vec<Member>,
    /// If it is called, the number of arguments.
    pub arity: Option<usize>,
    /// Whether a `move` closure uses it: the `amp!` itself, or one inside.
    pub is_moved: bool,
    /// Whether each use is one that an `amp!` closure could have.
    pub may_be_closure: bool,
    /// Whether it may be a function that is passed by name.
    pub may_be_function: bool,
}

/// Gives its path.
impl ToTokens for Capture {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, fields, .. } = self;
        tokens.extend(quote_spanned!(root.span()=> #root #(.#fields)*));
    }
}

/// A local, and fields after it.
#[derive(Clone)]
pub struct LocalPath {
    /// Which local.
    pub local: usize,
    /// Its name, where the path is written.
    pub name: Ident,
    /// The fields after that.
    pub fields: Vec<Member>,
}

impl PartialEq for LocalPath {
    fn eq(&self, other: &Self) -> bool {
        self.local == other.local && self.fields == other.fields
    }
}

/// A use of a name that macro hygiene may resolve to another variable than the innermost of that spelling.
pub struct Ambiguity {
    /// The use.
    pub name: Ident,
    /// The variables in scope with that spelling, outermost first.
    pub candidates: Vec<Ident>,
    /// The candidate that it was taken for; none if it was taken for something outside.
    pub chosen: Option<usize>,
}

/// A `use path::*` in a body. Only rustc knows which names it imports.
pub struct Glob {
    /// What stands before the `*`.
    pub path: syn::Path,
    /// Whether an `amp!` closure looks its captures up with this import in force.
    pub is_for_captures: bool,
    /// The names that were taken not to be among its own, which rustc must confirm.
    pub excluded: Vec<Ident>,
    pub(crate) item: *const syn::ItemUse,
}

impl Glob {
    /// Whether it is part of this import.
    pub fn is_in(&self, item: &syn::ItemUse) -> bool {
        std::ptr::eq(self.item, item)
    }
}

/// A broken rule on barriers, provided that rustc finds `thread` to be a tiled index.
pub struct BarrierMisuse {
    /// The parameter that was taken for the tiled index.
    pub thread: Ident,
    /// Where the mistake is.
    pub token: Ident,
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub problem: String,
    /// What to say at the token.
    pub label: String,
    /// What to do.
    pub fix: &'static str,
}

impl Analysis {
    /// The variable that an expression is, if it is one.
    pub fn name(&self, expr: &Expr) -> Option<Name> {
        self.names.get(&std::ptr::from_ref(expr)).copied()
    }

    /// The local that a pattern declares; none if it names a constant or a variant.
    pub fn binder(&self, pattern: &PatIdent) -> Option<usize> {
        self.binders.get(&std::ptr::from_ref(pattern)).copied()
    }

    /// The number of a loop or a labelled block, or of the one that a jump names.
    /// A jump with no target has none, and rustc rejects it.
    pub fn label(&self, expr: &Expr) -> Option<u32> {
        self.labels.get(&std::ptr::from_ref(expr)).copied()
    }

    /// The paths in a nested closure that start at a local outside it, with their prefixes: `a.b` gives `a` and `a.b`.
    pub fn captured_paths(&self, closure: &Expr) -> &[LocalPath] {
        &self.closures[&std::ptr::from_ref(closure)]
    }

    /// Whether a path is spelt like a function's, and is passed or bound but not called.
    pub fn is_function(&self, path: &Expr) -> bool {
        self.functions.contains(&std::ptr::from_ref(path))
    }

    /// Whether the compiler needs this local's type as a fact.
    pub fn needs_type(&self, local: usize) -> bool {
        self.typed_locals.contains(&local)
    }

    /// Whether a method that takes `self` would move this receiver into a closure.
    pub fn is_captured_receiver(&self, receiver: &Expr) -> bool {
        self.captured_receivers.contains(&std::ptr::from_ref(bare(receiver)))
    }

    /// The path that an expression is, if it starts at a local.
    pub fn local_path(&self, expr: &Expr) -> Option<LocalPath> {
        let expr = bare(expr);
        if let Expr::Field(field) = expr {
            let mut path = self.local_path(&field.base)?;
            path.fields.push(field.member.clone());
            return Some(path);
        }
        let Variable::Local(local) = self.name(expr)?.variable else { return None };
        Some(LocalPath { local, name: lone_name(expr)?.clone(), fields: Vec::new() })
    }
}
