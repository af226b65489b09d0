//! Splits a `restricted!` that has a `mod name;` in it.
//!
//! Items wait while rustc answers their questions, which may be about the macros in such a module. So each such module,
//! and each macro before it that it may need, goes first.

use amp_check::expand::{is_needed, may_name_macros};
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
    let names = items.iter().filter_map(|item| if let Item::Macro(it) = item { it.ident.clone() } else { None });
    let names: Vec<_> = names.collect();
    let uses_macros = |tokens: TokenStream| is_needed(tokens.clone()) || mentions(tokens, &Vec::from_iter(&names));
    let last_unseen = items[..=last].iter().rposition(has_unseen_macros).unwrap_or(0);
    let mut positions = 0..;
    let goes_first = |item: &mut Item| {
        let at = positions.next();
        at < Some(in_order) && uses_macros(item.to_token_stream())
            || at < Some(last_unseen) && may_name_macros(item.to_token_stream())
            || is_file(item)
            || has_macros(item)
    };
    let first: Vec<_> = items.extract_if(..=last, goes_first).collect();
    let marked = |run: &[Item]| quote!(#LIBRARY::restricted! { #header #(#run)* });
    let runs = first.chunk_by(|a, b| is_file(a) == is_file(b));
    let pieces = runs.map(|run| if is_file(&run[0]) { quote!(#(#run)*) } else { marked(run) });
    Some(pieces.chain([marked(items)]).collect())
}

fn has_macros(item: &Item) -> bool {
    matches!(item, Item::Macro(_)) || matches!(item, Item::Mod(module) if has_attribute(&module.attrs, "macro_use"))
}

/// Whether an item brings in the macros of a file, which may have any names.
fn has_unseen_macros(item: &Item) -> bool {
    let Item::Mod(module) = item else { return false };
    has_macros(item) && module.content.as_ref().is_none_or(|(_, items)| items.iter().any(has_unseen_macros))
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
