//! Reading Rust source, including what stands inside restrict-amp's macros.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ItemFn, Macro, Token};

/// How many tokens may be open at once. The parser can recurse once for each.
const MAX_OPEN_TOKENS: usize = 3_000;

pub fn parse(text: &str) -> syn::Result<syn::File> {
    // The first line may be a shebang. syn reports any other text that does not split into tokens.
    let tokens = text.parse().or_else(|_| text.split_once('\n').unwrap_or_default().1.parse()).unwrap_or_default();
    check_depth(tokens).and_then(|()| syn::parse_file(text))
}

/// Counts the tokens since the last `;` or `,` at each level of brackets, which bounds the depth of the tree.
fn check_depth(tokens: TokenStream) -> syn::Result<()> {
    let mut levels = vec![(tokens.into_iter(), 0, 0)];
    while let Some((tokens, outer, own)) = levels.last_mut() {
        let Some(token) = tokens.next() else {
            levels.pop();
            continue;
        };
        *own += 1;
        let open = *outer + *own;
        match token {
            _ if open > MAX_OPEN_TOKENS => return Err(syn::Error::new(token.span(), "this nests too deep to read")),
            TokenTree::Punct(mark) if matches!(mark.as_char(), ';' | ',' | '#') => *own = 0,
            TokenTree::Group(group) => levels.push((group.stream().into_iter(), open, 0)),
            _ => {}
        }
    }
    Ok(())
}

/// The last name in a path.
pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// A macro's input as a list of expressions, if it is one. `vec![x; n]` counts.
pub fn arguments(call: &Macro) -> Option<Vec<Expr>> {
    let commas = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
    commas.or_else(|_| call.parse_body_with(Punctuated::<Expr, Token![;]>::parse_terminated).map(Vec::from_iter)).ok()
}

/// The functions in an `overload!`.
pub fn overloads(call: &Macro) -> Option<Vec<ItemFn>> {
    let functions = |input: ParseStream| std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect();
    (last_name(&call.path) == "overload").then(|| functions.parse2(call.tokens.clone()).ok())?
}

/// Some syntax as it was written, on one line.
pub fn text(syntax: &impl Spanned) -> String {
    syntax.span().source_text().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}
