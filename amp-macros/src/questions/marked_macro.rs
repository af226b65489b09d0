//! A marked `macro_rules!`. It gets rules that hand over the others and their fingerprint, and a marker that shows it to have those.

use amp_check::expand::{Answer, fingerprint};
use amp_check::syntax::{attributes_named, is_among};
use amp_check::{Restriction, rustc};
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{ItemMacro, LitInt, LitStr};

use super::{braced, define, probe};
use crate::compilation;
use crate::tokens::{self, HIDDEN, SUPPORT, Spans};

/// Stands for a `$` in the rules that are handed over, which rustc would otherwise transcribe.
const DOLLAR: &str = "restrict_amp_dollar";

pub fn marker_name(name: &Ident) -> Ident {
    format_ident!("restrict_amp_marks_{}", name.unraw(), span = proc_macro2::Span::call_site())
}

/// The name of a second marker, which only an exported macro has.
pub fn export_marker_name(name: &Ident) -> Ident {
    format_ident!("restrict_amp_exports_{}", name.unraw(), span = proc_macro2::Span::call_site())
}

/// A call that makes a marked macro define `answer`.
pub fn request(path: impl ToTokens, answer: &Ident, dollar: Punct) -> TokenStream {
    let at = quote_spanned!(Spans::of(&path).last=> @);
    quote!(#path! { #at restrict_amp #answer #dollar })
}

/// `is_explicit` says that the specifier is the macro's own, so that the items which it makes inherit that anywhere.
pub fn mark(item: &ItemMacro, restriction: Restriction, is_explicit: bool) -> TokenStream {
    let ItemMacro { attrs, ident: Some(name), mac, .. } = item else { return item.to_token_stream() };
    let (path, bang) = (&mac.path, mac.bang_token);
    let (edition, home) = (rustc::edition(), compilation::crate_identity());
    let hidden = map_trees(mac.tokens.clone(), &|tree| match tree {
        TokenTree::Punct(it) if it.as_char() == '$' => Ident::new(DOLLAR, it.span()).into(),
        other => other,
    });
    let answer = define(quote!($answer), quote!($dollar), quote!(marked #edition #home $crate { #hidden }));
    let rules = if is_explicit && restriction.has_amp() {
        marking_items(mac.tokens.clone(), restriction)
    } else {
        mac.tokens.clone()
    };
    let export = attributes_named(attrs, "macro_export").next().map(|_| quote!(#[macro_export]));
    let marker = probe::marker(&marker_name(name));
    let export_marker = export.as_ref().map(|_| probe::marker(&export_marker_name(name))).map(|it| quote!(#HIDDEN #it));
    let number = fingerprint(mac.tokens.clone());
    quote! {
        #(#attrs)*
        #[allow(unused_macro_rules, clippy::crate_in_macro_def)]
        #path #bang #name {
            (@restrict_amp $answer:ident $dollar:tt) => { #answer };
            (@restrict_amp) => { #number };
            #rules
        }
        #HIDDEN #export #marker
        #export_marker
    }
}

pub fn read(answer: ParseStream) -> syn::Result<Answer> {
    let edition = answer.parse::<LitInt>()?.base10_parse()?;
    let is_own = answer.parse::<LitStr>()?.value() == compilation::crate_identity();
    let dependency = Some(Ident::parse_any(answer)?).filter(|_| !is_own);
    let rules = map_trees(braced(answer)?, &|tree| match tree {
        TokenTree::Ident(name) if name == DOLLAR => {
            let mut dollar = Punct::new('$', Spacing::Alone);
            dollar.set_span(name.span());
            dollar.into()
        }
        other => other,
    });
    Ok(Answer::Rules { rules, edition, dependency })
}

fn map_trees(tokens: TokenStream, change: &impl Fn(TokenTree) -> TokenTree) -> TokenStream {
    let each = |tree| match tree {
        TokenTree::Group(group) => refilled(&group, map_trees(group.stream(), change)),
        other => change(other),
    };
    tokens.into_iter().map(each).collect()
}

fn refilled(group: &Group, inside: TokenStream) -> TokenTree {
    let mut changed = Group::new(group.delimiter(), inside);
    changed.set_span(group.span());
    changed.into()
}

/// Has us mark the right side of each rule that seems to make the items of a module.
fn marking_items(rules: TokenStream, restriction: Restriction) -> TokenStream {
    let mut follows_arrow = false;
    let each = |tree: TokenTree| {
        let is_arrow = matches!(&tree, TokenTree::Punct(it) if it.as_char() == '>');
        match (std::mem::replace(&mut follows_arrow, is_arrow), &tree) {
            (true, TokenTree::Group(right)) if makes_items(right.stream()) => {
                let items = right.stream();
                refilled(right, quote!(#SUPPORT::resume! { made {#restriction} {#items} }))
            }
            _ => tree,
        }
    };
    rules.into_iter().map(each).collect()
}

/// Whether tokens look like whole items, and not statements or methods.
fn makes_items(template: TokenStream) -> bool {
    fn outermost(tokens: TokenStream, all: &mut Vec<TokenTree>) {
        for tree in tokens {
            match (&tree, all.last()) {
                (TokenTree::Group(inside), Some(TokenTree::Punct(last))) if last.as_char() == '$' => {
                    all.pop();
                    outermost(inside.stream(), all);
                }
                _ => all.push(tree),
            }
        }
    }
    let mut trees = Vec::new();
    outermost(template, &mut trees);
    let has = |words: &[&str]| trees.iter().any(|tree| matches!(tree, TokenTree::Ident(word) if is_among(word, words)));
    let is_operator = |tree: &&TokenTree| matches!(tree, TokenTree::Punct(it) if "*+?".contains(it.as_char()));
    let is_whole = match trees.iter().rfind(|tree| !is_operator(tree)) {
        Some(TokenTree::Group(last)) => last.delimiter() == Delimiter::Brace,
        last => matches!(last, Some(TokenTree::Punct(it)) if it.as_char() == ';'),
    };
    let own = [&format_ident!("self"), &format_ident!("Self")];
    let is_free_function = has(&["fn"]) && !tokens::mentions(trees.iter().cloned().collect(), &own);
    let is_type = has(&["impl", "struct", "enum", "trait", "mod"]) && !has(&["fn"]);
    let has_both = has(&["fn"]) && has(&["struct", "enum", "trait", "mod"]);
    is_whole && !has(&["let", "if", "match", "while", "loop"]) && (is_free_function || is_type || has_both)
}
