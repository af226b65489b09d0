//! Reading Rust source, including what stands inside restrict-amp's macros.

use amp_check::syntax::{self, parse_all, type_name};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ItemFn, Macro, Token};

/// Parses a file, unless it nests so deep that the parser could overflow the stack.
pub fn parse(text: &str) -> syn::Result<syn::File> {
    // syn reports text that does not split into tokens.
    let text = without_shebang(text.trim_start_matches('\u{feff}'));
    amp_check::input::check_nesting(text.parse().unwrap_or_default()).and_then(|()| syn::parse_str(&text))
}

/// The text with spaces for a `#!/bin/..` line, so that every other byte keeps its position.
pub fn without_shebang(text: &str) -> String {
    let is_shebang = text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let code = if is_shebang { &text[text.find('\n').unwrap_or(text.len())..] } else { text };
    " ".repeat(text.len() - code.len()) + code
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
