//! Splits a `restricted!` that has a `mod name;` in it.
//!
//! Items wait while rustc answers their questions, which may be about the macros in such a module. So each such module,
//! and each macro before it that it may need, goes first.

use amp_check::syntax::{has_attribute, mentions};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Item;

use crate::tokens::LIBRARY;

/// The pieces, if there is such a module. `header` is the specifier.
pub fn split(items: &mut Vec<Item>, header: &TokenStream) -> Option<TokenStream> {
    let is_file = |item: &Item| matches!(item, Item::Mod(module) if module.content.is_none());
    let is_for_tests = |item: &Item| matches!(item, Item::Mod(module) if amp_check::is_for_tests(&module.attrs));
    let last = items.iter().rposition(|item| is_file(item) && !is_for_tests(item))?;
    // No definition may pass a call that means an earlier one.
    let in_order = (0..=last).rfind(|at| may_hide(&items[*at], &items[..*at])).unwrap_or(0);
    let mut first: Vec<_> = items.drain(..in_order).collect();
    first.extend(items.extract_if(..=last - in_order, |item| is_file(item) || has_macros(item)));
    let marked = |run: &[Item]| quote!(#LIBRARY::restricted! { #header #(#run)* });
    let runs = first.chunk_by(|a, b| is_file(a) == is_file(b));
    let pieces = runs.map(|run| if is_file(&run[0]) { quote!(#(#run)*) } else { marked(run) });
    Some(pieces.chain([marked(items)]).collect())
}

fn has_macros(item: &Item) -> bool {
    matches!(item, Item::Macro(_)) || matches!(item, Item::Mod(module) if has_attribute(&module.attrs, "macro_use"))
}

/// Whether an item may define a macro whose name means another in these.
fn may_hide(item: &Item, earlier: &[Item]) -> bool {
    match item {
        Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => earlier.iter().any(|other| match other {
            // What a macro's rules name is looked up where it is called.
            Item::Macro(other @ syn::ItemMacro { ident: Some(_), .. }) => other.ident == Some(name.clone()),
            other => mentions(other.to_token_stream(), &[name]),
        }),
        Item::Macro(_) => {
            earlier.iter().any(|it| matches!(it, Item::Macro(it) if mentions(it.mac.tokens.clone(), &["macro_rules"])))
        }
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) if has_macros(item) => {
            items.iter().any(|item| may_hide(item, earlier))
        }
        _ => false,
    }
}
