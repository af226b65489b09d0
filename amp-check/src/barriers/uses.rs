//! What a body does to its locals, wherever it does so.

use std::collections::HashSet;

use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::varying::is_arithmetic;
use super::{DECLARATIONS, WAITS};
use crate::analysis::Analysis;
use crate::syntax::{bare, is_among, is_compound_assignment};

/// Sets of locals.
#[derive(Default)]
pub(super) struct Uses {
    /// Those that have a method called on them which is named like one of a tiled index's.
    pub may_be_threads: HashSet<usize>,
    /// Those that are assigned whole.
    pub assigned: HashSet<usize>,
    /// Those through which something is written.
    pub stored: HashSet<usize>,
    /// Those that, if they are `mut`, may come to hold a value which does not depend on their first.
    pub replaced: HashSet<usize>,
    /// Those that a method may replace, if they are `mut`.
    pub receivers: HashSet<usize>,
}

impl Uses {
    pub fn of<'a>(analysis: &'a Analysis, walk: impl Fn(&mut dyn Visit<'a>)) -> Self {
        let mut finder = Finder { analysis, uses: Self::default() };
        walk(&mut finder);
        finder.uses
    }
}

struct Finder<'a> {
    analysis: &'a Analysis,
    uses: Uses,
}

impl Finder<'_> {
    fn root(&self, place: &Expr) -> Option<usize> {
        root_of(self.analysis, place).map(|(root, _)| root)
    }

    fn write(&mut self, place: &Expr) {
        self.uses.stored.extend(root_of(self.analysis, place).filter(|(_, steps)| *steps > 0).map(|(root, _)| root));
    }

    fn destructure(&mut self, pattern: &Pat, value: &Expr) {
        struct BorrowsMutably(bool);
        impl Visit<'_> for BorrowsMutably {
            fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
                self.0 |= name.by_ref.is_some() && name.mutability.is_some();
                visit::visit_pat_ident(self, name);
            }
        }
        let mut borrows = BorrowsMutably(false);
        borrows.visit_pat(pattern);
        self.uses.replaced.extend(self.root(value).filter(|_| borrows.0));
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::MethodCall(call) => {
                let is_tile_method = is_among(&call.method, &[&WAITS[..], &DECLARATIONS, &["subgroup"]].concat());
                let receiver = local_of(self.analysis, &call.receiver);
                self.uses.may_be_threads.extend(receiver.filter(|_| is_tile_method));
                self.uses.receivers.extend(self.root(&call.receiver).filter(|_| !is_arithmetic(&call.method)));
            }
            Expr::Assign(assignment) => {
                self.write(&assignment.left);
                self.uses.assigned.extend(local_of(self.analysis, &assignment.left));
                self.uses.replaced.extend(self.root(&assignment.left));
            }
            Expr::Binary(binary) if is_compound_assignment(binary.op) => self.write(&binary.left),
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                self.uses.replaced.extend(self.root(&borrow.expr))
            }
            Expr::Let(test) => self.destructure(&test.pat, &test.expr),
            Expr::Match(choice) => choice.arms.iter().for_each(|arm| self.destructure(&arm.pat, &choice.expr)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        local.init.iter().for_each(|init| self.destructure(&local.pat, &init.expr));
        visit::visit_local(self, local);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// The local that an expression is.
pub(super) fn local_of(analysis: &Analysis, expr: &Expr) -> Option<usize> {
    analysis.local_path(expr).filter(|path| path.fields.is_empty()).map(|path| path.local)
}

/// The local that a place lies in or behind, and how many `*`s lead from there. A field or an index counts as any number.
pub(super) fn root_of(analysis: &Analysis, place: &Expr) -> Option<(usize, usize)> {
    match bare(place) {
        Expr::Field(syn::ExprField { base: inner, .. }) | Expr::Index(syn::ExprIndex { expr: inner, .. }) => {
            root_of(analysis, inner).map(|(root, _)| (root, usize::MAX))
        }
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => {
            root_of(analysis, expr).map(|(root, steps)| (root, steps.saturating_add(1)))
        }
        _ => local_of(analysis, place).map(|root| (root, 0)),
    }
}
