//! Cuts the mistakes out of a rejected body, so that rustc can find its other mistakes in the same build.
//!
//! Each faulty expression becomes a `const` block that holds its error. rustc gives that a type which
//! causes no more errors, and shows equal errors once.

use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Item, Stmt, parse_quote};

use crate::Restriction;
use crate::catalogue::TOO_DEEP;
use crate::desugar::Format;
use crate::rules::{check_expression, check_statement};

/// A copy of the body without its faulty expressions. Mistakes in its own `let`s and items remain.
pub fn mended_block(body: &Block, mistakes: &syn::Error) -> Option<Block> {
    let mut body = is_shallow(mistakes).then(|| body.clone())?;
    Mender.visit_block_mut(&mut body);
    Some(body)
}

/// As [`mended_block`], for the body of a closure.
pub fn mended_expression(body: &Expr, mistakes: &syn::Error) -> Option<Expr> {
    let mut body = is_shallow(mistakes).then(|| body.clone())?;
    Mender.visit_expr_mut(&mut body);
    Some(body)
}

fn is_shallow(mistakes: &syn::Error) -> bool {
    mistakes.into_iter().all(|mistake| !mistake.to_string().starts_with(&TOO_DEEP.to_string()))
}

fn stand_in(mistakes: syn::Error) -> Expr {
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

struct Mender;

impl VisitMut for Mender {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Closure(closure) if Restriction::written(&closure.attrs) == Some(Restriction::Cpu) => return,
            // These are refused whole or not at all.
            Expr::Const(_) | Expr::Unsafe(_) | Expr::Async(_) => {}
            Expr::Call(call) if Format::of_call(call).is_some() => {
                call.args.iter_mut().filter(|it| !Format::is_text(it)).for_each(|it| self.visit_expr_mut(it));
            }
            Expr::MethodCall(call) if crate::spelling::message(call).is_some() => {
                self.visit_expr_mut(&mut call.receiver)
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let (Err(mistakes), false) = (check_expression(expr), binds(expr)) {
            *expr = stand_in(mistakes);
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match (&*statement, check_statement(statement)) {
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
