//! Destructuring assignment, which Rust defines as a `let` and then one assignment for each place.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprAssign};

use super::ours;
use crate::spelling::{Callee, bare};

/// The block that the assignment stands for, if its left side is a pattern.
pub(super) fn take_apart(assignment: &ExprAssign) -> Option<Expr> {
    let (mut places, span, value) = (Vec::new(), ours(assignment.eq_token.span), &assignment.right);
    let pattern = pattern(&assignment.left, &mut places)?;
    let (names, places): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    let equals = assignment.eq_token;
    syn::parse2(quote_spanned!(span=> ({ let #pattern = #value; #(#places #equals #names;)* }))).ok()
}

fn pattern<'a>(target: &'a Expr, places: &mut Vec<(Ident, &'a Expr)>) -> Option<TokenStream> {
    let mut part = |part: &'a Expr| {
        pattern(part, places).unwrap_or_else(|| {
            let at = quote!(#part).into_iter().next().map_or(proc_macro2::Span::call_site(), |token| token.span());
            let name = format_ident!("restrict_amp_part{}", places.len(), span = ours(at));
            places.push((name.clone(), part));
            quote!(#name)
        })
    };
    Some(match bare(target) {
        Expr::Infer(_) | Expr::Range(syn::ExprRange { start: None, end: None, .. }) => quote!(#target),
        Expr::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(part);
            quote_spanned!(ours(tuple.paren_token.span.join())=> (#(#parts,)*))
        }
        Expr::Array(array) => {
            let parts = array.elems.iter().map(part);
            quote_spanned!(ours(array.bracket_token.span.join())=> [#(#parts),*])
        }
        Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if matches!(Callee::of(path), Callee::Constructor)) =>
        {
            let (path, parts) = (&call.func, call.args.iter().map(part));
            quote!(#path(#(#parts),*))
        }
        Expr::Struct(literal @ syn::ExprStruct { rest: None, .. }) => {
            let (path, rest) = (&literal.path, &literal.dot2_token);
            let (members, parts): (Vec<_>, Vec<_>) =
                literal.fields.iter().map(|it| (&it.member, part(&it.expr))).unzip();
            quote!(#path { #(#members: #parts,)* #rest })
        }
        _ => return None,
    })
}
