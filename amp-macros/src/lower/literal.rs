//! Numbers, and arithmetic on nothing else.
//!
//! All of `(3 + 4) % 25` has one type, and operators that are built in. So it needs one fact, and no slot at all if it
//! has a suffix or is an operand, whose type is in a slot already.

use amp_check::syntax::bare;
use proc_macro2::Ident;
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::{BinOp, Expr, Lit, UnOp};

use super::operator::operator_name;
use super::{Lowered, Lowering, Tree, tree};
use crate::tokens::Spans;

impl Lowering<'_> {
    pub(super) fn literals(&mut self, expr: &Expr) -> Lowered {
        if let Some(suffix) = suffix(expr) {
            let ty = format_ident!("{suffix}");
            let fact = self.shared_fact(&suffix, || quote!(__amp::number(__amp::slot::<::core::primitive::#ty, ()>())));
            return self.of_type(expr, fact);
        }
        let (fact, slot) = self.simple_fact("number");
        let Lowered { tree, twin } = self.of_type(expr, fact);
        Lowered { tree, twin: Spans::of(expr).call("tie", quote!(#slot, #twin)) }
    }

    /// An expression whose type the caller ties to one side of the slot.
    pub(super) fn operand(&mut self, expr: &Expr, side: &str, slot: &Ident) -> Lowered {
        if !is_arithmetic(expr) || suffix(expr).is_some() {
            return self.expr(expr);
        }
        let reader = format_ident!("{side}_number");
        let fact = self.add_fact(quote!(__amp::#reader(#slot)));
        self.of_type(expr, fact)
    }

    fn of_type(&mut self, expr: &Expr, ty: u32) -> Lowered {
        self.has_untyped_literals |= holds_untyped(expr);
        Lowered { tree: self.arithmetic(expr, ty), twin: expr.to_token_stream() }
    }

    fn arithmetic(&mut self, expr: &Expr, ty: u32) -> Tree {
        match bare(expr) {
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                let line = self.line(Spans::of(left).first);
                let [left, right] = [left, right].map(|operand| self.arithmetic(operand, ty));
                tree!(Binary, operator_name(*op).unwrap_or_default(), left, right, self.plain_fact(), line)
            }
            literal => tree!(Number, literal_text(literal).unwrap_or_default(), ty),
        }
    }
}

/// Whether an expression is a number, or numbers and operators that keep their type. A float's `%` is not built in.
pub(super) fn is_arithmetic(expr: &Expr) -> bool {
    use BinOp::*;
    fn is_integer(expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Binary(binary) => is_integer(&binary.right),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => !literal.suffix().starts_with('f'),
            _ => false,
        }
    }
    match bare(expr) {
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            let keeps_type = matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_) | BitAnd(_) | BitOr(_) | BitXor(_));
            (keeps_type || matches!(op, Rem(_)) && is_integer(right)) && is_arithmetic(right) && is_arithmetic(left)
        }
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(_), .. }) => false,
        literal => literal_text(literal).is_some(),
    }
}

/// The type that a lone literal names.
fn suffix(expr: &Expr) -> Option<String> {
    let Expr::Lit(syn::ExprLit { lit, .. }) = bare(expr) else { return None };
    Some(lit.suffix().to_owned()).filter(|suffix| amp_check::spelling::SCALARS.contains(&&**suffix))
}

/// Whether any number in it has no suffix.
pub(super) fn holds_untyped(expr: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_lit(&mut self, literal: &Lit) {
            self.0 |= matches!(literal, Lit::Int(_) | Lit::Float(_)) && literal.suffix().is_empty();
        }

        // A cast types its literal.
        fn visit_expr_cast(&mut self, _: &syn::ExprCast) {}
        fn visit_path(&mut self, _: &syn::Path) {}
    }
    let mut search = Search(false);
    search.visit_expr(expr);
    search.0
}

/// The decimal text of a literal that is not a string. A sign belongs to it: `2147483648` alone is no `i32`.
pub(super) fn literal_text(expr: &Expr) -> Option<String> {
    let digits = |expr: &Expr| match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => Some(literal.base10_digits().to_owned()),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(literal), .. }) => Some(literal.base10_digits().to_owned()),
        _ => None,
    };
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Char(literal), .. }) => Some(u32::from(literal.value()).to_string()),
        Expr::Lit(syn::ExprLit { lit: Lit::Byte(literal), .. }) => Some(literal.value().to_string()),
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(literal), .. }) => Some(u8::from(literal.value).to_string()),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            digits(bare(expr)).filter(|digits| !digits.starts_with('-')).map(|digits| format!("-{digits}"))
        }
        _ => digits(expr),
    }
}
