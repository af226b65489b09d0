//! `#[restrict]` on each kind of item.

mod blankets;
mod default_numbers;
mod derives;
mod device_type;
mod function;
mod hiding;
mod inherent;
mod instances;
pub mod library;
mod mirror;
mod mirror_bounds;
pub mod module;
pub mod overload;
mod parameter_types;
mod proxy;
mod rewrite;
mod sibling;
pub mod signature;
mod sizes;
mod stub;
mod trait_definition;
pub mod trait_impl;

use amp_check::catalogue::{Errors, SPECIFIER};
use amp_check::input::{self, KeepPrecedence};
use amp_check::syntax::{attributes_named, markable_attributes};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Item;
use syn::visit_mut::VisitMut;

use crate::nested::renames;

pub fn restrict(specifier: TokenStream, source: TokenStream) -> TokenStream {
    let parsed = input::parse(<Item as syn::parse::Parse>::parse, source.clone());
    let mut errors = Errors::default();
    // A rejected item stays defined, so that its uses add no errors.
    let output = match errors.keep(parsed) {
        Some(mut item) => {
            KeepPrecedence.visit_item_mut(&mut item);
            let written = errors.keep(Restriction::parse(specifier, quote!(restrict))).unwrap_or(Restriction::Dual);
            expand(item, written, &mut errors)
        }
        None => source,
    };
    let errors = errors.into_tokens();
    quote!(#output #errors)
}

fn expand(mut item: Item, written: Restriction, errors: &mut Errors) -> TokenStream {
    let stacked = markable_attributes(&mut item).and_then(|attributes| errors.keep(Restriction::take(attributes)));
    let restriction = written.union(stacked.flatten());
    match item {
        Item::Fn(item) => function::expand(item, restriction, None, Author::User, errors),
        Item::Struct(_) | Item::Enum(_) => {
            let impls = restriction.has_amp().then(|| device_type::expand(&item, Author::User, None, errors));
            quote!(#item #impls)
        }
        Item::Impl(item) if item.trait_.is_some() => trait_impl::expand(item, restriction, errors),
        Item::Impl(item) => inherent::expand(item, restriction, errors),
        Item::Trait(item) => trait_definition::expand(item, restriction, errors),
        Item::Use(import) if !renames::companions(&import).is_empty() => {
            let companions = renames::companions(&import);
            // Amp code may use only the companion.
            quote!(#[allow(unused_imports)] #import #companions)
        }
        Item::Mod(mut module) if module.content.is_some() => {
            module
                .content
                .iter_mut()
                .for_each(|(_, items)| module::mark_module(items, Some(&module.ident), restriction));
            module.into_token_stream()
        }
        Item::Mod(module) => {
            let fix = "put its items inside `amp::restricted! { #![restrict(cpu, amp)] .. }`, in its own file";
            errors.push(SPECIFIER.error(&module.ident, "`#[restrict]` can't see into another file", fix));
            module.into_token_stream()
        }
        item => {
            let start: TokenStream = item.to_token_stream().into_iter().take(2).collect();
            let fix = "put it on a function, a struct, an enum, an impl, a trait, an inline module or a macro; a `const` needs none";
            errors.push(SPECIFIER.error(start, "`#[restrict]` can't go here", fix));
            item.into_token_stream()
        }
    }
}

/// The `#[cfg]` attributes of a method, which all that is made from it must share.
fn conditions(attributes: &[syn::Attribute]) -> TokenStream {
    attributes_named(attributes, "cfg").map(ToTokens::to_token_stream).collect()
}

fn methods(item: &syn::ItemImpl) -> impl Iterator<Item = &syn::ImplItemFn> {
    item.items.iter().filter_map(|member| if let syn::ImplItem::Fn(method) = member { Some(method) } else { None })
}
