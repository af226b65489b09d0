//! Error recovery: cuts the mistakes out of a rejected body, so that rustc can find its other mistakes in the same build.
//!
//! `let s = "text";` becomes `let s = const { (compile_error!(..)) };`. rustc gives that block a type which causes no
//! more errors, and shows equal errors once.

use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Item, Stmt, parse_quote};

use crate::catalogue::TOO_DEEP;
use crate::desugar::visit_operands;
use crate::restriction::Restriction;
use crate::rules::check;

/// Replaces each faulty expression in the body that `walk` visits.
///
/// Mistakes in the body's own `let`s and items remain, as do all in one that is too deep.
pub(crate) fn cut_out(walk: impl FnOnce(&mut dyn VisitMut), mistakes: &syn::Error) {
    if !mistakes.into_iter().any(|mistake| mistake.to_string().starts_with(&TOO_DEEP.to_string())) {
        walk(&mut Recovery);
    }
}

pub(crate) fn stand_in(mistakes: syn::Error) -> Expr {
    let first = mistakes.into_iter().next().map(syn::Error::into_compile_error);
    parse_quote!(const { (#first) })
}

/// Whether a condition binds names, so that the `if` or `while` which uses them must go with it.
fn binds(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(syn::ExprBinary { op: BinOp::And(_), left, right, .. }) => binds(left) || binds(right),
        _ => matches!(expr, Expr::Let(_)),
    }
}

struct Recovery;

impl VisitMut for Recovery {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            _ if Restriction::is_host_code(expr) || check(|rules| rules.visit_expr(expr)).is_ok() => return,
            // These are refused whole or not at all.
            Expr::Async(_) => {}
            Expr::Unsafe(block) if crate::statics::mutable_static(&block.block).is_some() => {}
            Expr::MethodCall(call) if crate::spelling::takes_message(call) => self.visit_expr_mut(&mut call.receiver),
            _ => visit_operands(self, expr),
        }
        if let Err(mistakes) = check(|rules| rules.visit_expr(expr))
            && !binds(expr)
        {
            *expr = stand_in(mistakes);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match (&*statement, check(|rules| rules.visit_stmt(statement))) {
            (_, Ok(())) => {}
            (Stmt::Macro(call), Err(mistakes)) => *statement = Stmt::Expr(stand_in(mistakes), call.semi_token),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
