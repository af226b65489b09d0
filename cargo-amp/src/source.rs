//! Reading Rust source, including what stands inside restrict-amp's macros.

use amp_check::syntax::{self, parse_all, type_name};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ItemFn, Macro, Token};

/// Parses a file, unless it nests so deep that the parser could overflow the stack.
pub fn parse(text: &str) -> syn::Result<syn::File> {
    // The first line may be a shebang. syn reports any other text that does not split into tokens.
    let tokens = text.parse().or_else(|_| text.split_once('\n').unwrap_or_default().1.parse()).unwrap_or_default();
    amp_check::input::check_nesting(tokens).and_then(|()| syn::parse_file(text))
}

/// The last name in a path.
pub fn last_name(path: &syn::Path) -> String {
    syntax::last_name(path).to_string()
}

/// The name of the type that an impl is for.
pub fn owner(item: &syn::ItemImpl) -> String {
    type_name(&item.self_ty).map_or_else(|| text(&item.self_ty), ToString::to_string)
}

/// A macro's input as a list of expressions, if it is one. `vec![x; n]` counts.
pub fn arguments(call: &Macro) -> Option<Vec<Expr>> {
    let commas = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
    commas.or_else(|_| call.parse_body_with(Punctuated::<Expr, Token![;]>::parse_terminated).map(Vec::from_iter)).ok()
}

/// The functions in an `overload!`.
pub fn overloads(call: &Macro) -> Option<Vec<ItemFn>> {
    (last_name(&call.path) == "overload").then(|| call.parse_body_with(parse_all).ok())?
}

/// Some syntax as it was written, on one line.
pub fn text(syntax: &impl Spanned) -> String {
    syntax.span().source_text().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}
