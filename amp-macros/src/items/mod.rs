//! `#[restrict]` on each kind of item.

mod default_numbers;
mod derives;
mod device_type;
mod float_bound;
mod function;
mod hiding;
mod inherent;
pub mod library;
pub mod mirror;
pub mod overload;
mod parameter_types;
mod sibling;
mod stub;
mod trait_definition;
pub mod trait_impl;

use amp_check::catalogue::{Errors, SPECIFIER};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Item;
use syn::visit_mut::VisitMut;

use crate::nested::inherit;
use crate::tokens::{KeepPrecedence, unwrap_blocks};

pub fn restrict(specifier: TokenStream, source: TokenStream) -> TokenStream {
    let parsed =
        amp_check::check_nesting(source.clone()).and_then(|()| syn::parse2::<Item>(unwrap_blocks(source.clone())));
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
    let errors = errors.finish().err().map(syn::Error::into_compile_error);
    quote!(#output #errors)
}

fn expand(item: Item, written: Restriction, errors: &mut Errors) -> TokenStream {
    let mut stacked = |attributes: &mut _| written.union(errors.keep(Restriction::take(attributes)).flatten());
    match item {
        Item::Fn(mut item) => {
            let restriction = stacked(&mut item.attrs);
            function::expand(item, restriction, None, Author::User, errors)
        }
        mut item @ (Item::Struct(_) | Item::Enum(_)) => {
            let (Item::Struct(syn::ItemStruct { attrs, .. }) | Item::Enum(syn::ItemEnum { attrs, .. })) = &mut item
            else {
                unreachable!("it was matched above");
            };
            let impls = stacked(attrs).has_amp().then(|| device_type::expand(&item, Author::User, None, errors));
            quote!(#item #impls)
        }
        Item::Impl(mut item) => {
            let restriction = stacked(&mut item.attrs);
            if item.trait_.is_some() {
                trait_impl::expand(item, restriction, errors)
            } else {
                inherent::expand(item, restriction, errors)
            }
        }
        Item::Trait(mut item) => {
            let restriction = stacked(&mut item.attrs);
            trait_definition::expand(item, restriction, errors)
        }
        Item::Mod(mut module) if module.content.is_some() => {
            let restriction = stacked(&mut module.attrs);
            module.content.iter_mut().flat_map(|(_, items)| items).for_each(|item| inherit(item, restriction));
            module.into_token_stream()
        }
        item => {
            let start: TokenStream = item.to_token_stream().into_iter().take(2).collect();
            let fix =
                "put it on a function, a struct, an enum, an impl, a trait or an inline module; a `const` needs none";
            errors.push(SPECIFIER.error(start, "`#[restrict]` can't go here", fix));
            item.into_token_stream()
        }
    }
}

/// The `#[cfg]` attributes of a method, which all that is made from it must share.
fn conditions(attributes: &[syn::Attribute]) -> TokenStream {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).map(ToTokens::to_token_stream).collect()
}
