//! What each name in a body refers to.

use std::collections::HashMap;

use syn::{Expr, Ident, Member, PatIdent};

/// The resolved names of one body. Nodes are found by address, so the syntax must stay in place.
#[derive(Default)]
pub struct Analysis {
    /// The body's own variables, `self` first if it has one.
    pub locals: Vec<Ident>,
    /// What an `amp!` closure takes from outside, in order of first use.
    pub captures: Vec<Capture>,
    /// The resolutions that rustc must confirm.
    pub doubts: Vec<Doubt>,
    pub(crate) names: HashMap<*const Expr, Name>,
    pub(crate) binders: HashMap<*const PatIdent, usize>,
    pub(crate) labels: HashMap<*const Expr, u32>,
    pub(crate) closures: HashMap<*const Expr, Vec<NestedCapture>>,
}

/// A place in [`Analysis::locals`] or [`Analysis::captures`].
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
    /// Whether it is an operand of arithmetic or a cast, or an index, and so is read by value.
    pub is_operand: bool,
}

/// Something from outside an `amp!` closure. Only rustc knows if it is a variable or an item.
pub struct Capture {
    /// Its first name.
    pub root: Ident,
    /// The fields after that.
    pub fields: Vec<Member>,
    /// If it is called, the number of arguments.
    pub arity: Option<usize>,
}

/// A variable that a closure in amp code uses.
pub struct NestedCapture {
    /// Which one.
    pub variable: Variable,
    /// The field paths that it shares with its parent, as `amp_syntax::tree::Capture` has them.
    pub shared: Vec<Vec<String>>,
}

/// A use of a name that several variables are spelt like.
pub struct Doubt {
    /// The use.
    pub name: Ident,
    /// The variables in scope with that spelling, outermost first.
    pub candidates: Vec<Ident>,
    /// The candidate that it was taken for; none if it was taken for something outside.
    pub chosen: Option<usize>,
}

impl Analysis {
    /// The variable that an expression is, if it is one.
    pub fn name(&self, expr: &Expr) -> Option<Name> {
        self.names.get(&std::ptr::from_ref(expr)).copied()
    }

    /// The local that a pattern declares.
    pub fn binder(&self, pattern: &PatIdent) -> Variable {
        Variable::Local(self.binders[&std::ptr::from_ref(pattern)])
    }

    /// The number of a loop or a labelled block, or of the one that a jump names.
    /// A jump with no target has none, and rustc rejects it.
    pub fn label(&self, expr: &Expr) -> Option<u32> {
        self.labels.get(&std::ptr::from_ref(expr)).copied()
    }

    /// What a nested closure captures.
    pub fn nested_captures(&self, closure: &Expr) -> &[NestedCapture] {
        &self.closures[&std::ptr::from_ref(closure)]
    }
}
