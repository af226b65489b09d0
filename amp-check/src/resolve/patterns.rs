//! The variables that a pattern declares.

use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::Resolver;
use super::scopes::Resolution;
use crate::spelling::is_capitalised;

impl Resolver {
    /// In a pattern that may fail, a capitalised name is taken for a constant or a variant.
    pub(super) fn pattern(&mut self, pattern: &Pat, may_fail: bool) {
        Binders { first_local: self.analysis.locals.len(), resolver: self, may_fail }.visit_pat(pattern);
    }
}

struct Binders<'a> {
    resolver: &'a mut Resolver,
    may_fail: bool,
    /// Locals from this one on are the pattern's own.
    first_local: usize,
}

impl Visit<'_> for Binders<'_> {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let known = self.resolver.scopes.resolve(&pattern.ident, &mut Vec::new());
        let is_plain = pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        let local = match known {
            // Each alternative of a `|` binds the same variables.
            Some(Resolution::Local(local)) if local >= self.first_local => local,
            None | Some(Resolution::Item) if self.may_fail && is_plain && is_capitalised(&pattern.ident) => return,
            _ => self.resolver.declare(&pattern.ident),
        };
        self.resolver.analysis.binders.insert(pattern, local);
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_pat_or(&mut self, alternatives: &syn::PatOr) {
        let outer = std::mem::replace(&mut self.may_fail, true);
        visit::visit_pat_or(self, alternatives);
        self.may_fail = outer;
    }

    fn visit_pat_guard(&mut self, guarded: &syn::PatGuard) {
        self.visit_pat(&guarded.pat);
        self.resolver.visit_expr(&guarded.guard);
    }

    // Any other expression in a pattern is a constant.
    fn visit_expr(&mut self, _: &Expr) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
}
