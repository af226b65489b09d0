//! Finds a `static mut` from its `unsafe` block, since no type tells it from a constant.

use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident, UnOp};

use crate::spelling::{is_capitalised, is_primitive, is_variant};
use crate::syntax::{bare, is_compound_assignment, last_name, parent_name};

/// The name in an `unsafe` block that must be a `static mut`: one that the block assigns, or else its first constant
/// if nothing else needs the keyword. rustc refuses any other use, since the twin's block is safe.
pub(crate) fn mutable_static(block: &Block) -> Option<Ident> {
    let mut search = Search::default();
    search.visit_block(block);
    search.assigned.or(search.read.filter(|_| !search.has_other_reason))
}

#[derive(Default)]
struct Search {
    assigned: Option<Ident>,
    read: Option<Ident>,
    has_other_reason: bool,
}

/// The last name of a path that is spelt as a static's.
fn static_name(expr: &Expr) -> Option<Ident> {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = bare(expr) else { return None };
    let is_associated = parent_name(path).is_some_and(|parent| is_capitalised(parent) || is_primitive(parent));
    (is_capitalised(last_name(path)) && !is_variant(path) && !is_associated).then(|| last_name(path).clone())
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(it) if self.assigned.is_none() => self.assigned = static_name(&it.left),
            Expr::Binary(it) if self.assigned.is_none() && is_compound_assignment(it.op) => {
                self.assigned = static_name(&it.left);
            }
            Expr::Path(_) if self.read.is_none() => self.read = static_name(expr),
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => self.has_other_reason = true,
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => self.has_other_reason = true,
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
