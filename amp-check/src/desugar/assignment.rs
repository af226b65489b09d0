//! Destructuring assignment, which Rust defines as a `let` and then one assignment for each place.
//!
//! `(a, b.c) = value` becomes `{ let (part0, part1) = value; a = part0; b.c = part1; }`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprAssign};

use crate::hygiene::generated_at;
use crate::spelling::Callee;
use crate::syntax::bare;

/// The block that the assignment stands for, if its left side is a pattern.
pub(super) fn take_apart(assignment: &ExprAssign) -> Option<Expr> {
    let ExprAssign { left, eq_token, right, .. } = assignment;
    let mut places = Vec::new();
    let pattern = pattern(left, &mut places)?;
    let (names, places): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    let span = generated_at(eq_token.span);
    syn::parse2(quote_spanned!(span=> ({ let #pattern = #right; #(#places #eq_token #names;)* }))).ok()
}

fn pattern<'a>(target: &'a Expr, places: &mut Vec<(Ident, &'a Expr)>) -> Option<TokenStream> {
    let mut part = |part: &'a Expr| {
        pattern(part, places).unwrap_or_else(|| {
            let at = quote!(#part).into_iter().next().map_or(proc_macro2::Span::call_site(), |token| token.span());
            let name = format_ident!("restrict_amp_part{}", places.len(), span = generated_at(at));
            places.push((name.clone(), part));
            quote!(#name)
        })
    };
    let is_constructor =
        |func: &Expr| matches!(func, Expr::Path(path) if matches!(Callee::of(path), Callee::Constructor));
    Some(match bare(target) {
        Expr::Infer(_) | Expr::Range(syn::ExprRange { start: None, end: None, .. }) => quote!(#target),
        Expr::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(part);
            quote_spanned!(generated_at(tuple.paren_token.span.join())=> (#(#parts,)*))
        }
        Expr::Array(array) => {
            let parts = array.elems.iter().map(part);
            quote_spanned!(generated_at(array.bracket_token.span.join())=> [#(#parts),*])
        }
        Expr::Call(syn::ExprCall { func, args, .. }) if is_constructor(func) => {
            let parts = args.iter().map(part);
            quote!(#func(#(#parts),*))
        }
        Expr::Struct(syn::ExprStruct { path, fields, dot2_token, rest: None, .. }) => {
            let members = fields.iter().map(|field| &field.member);
            let parts = fields.iter().map(|field| part(&field.expr));
            quote!(#path { #(#members: #parts,)* #dot2_token })
        }
        _ => return None,
    })
}
