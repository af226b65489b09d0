//! Inherent impls.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl};

use super::sibling::{self, Function};
use super::{conditions, mirror, overload};
use crate::tokens;

pub fn expand(mut item: ItemImpl, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let (mut siblings, hosts) = (TokenStream::new(), overload::take_hosts(&mut item.items, restriction, errors));
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        let function = Function::method(method, restriction, Author::User, errors)
            .within(&item.generics)
            .with_host(hosts.get(&method.sig.ident));
        if restriction.has_amp() {
            siblings.extend(self::siblings(&function, &method.vis, &item.generics));
        }
        (method.sig, method.block) = function.native();
    }
    item.items.push(ImplItem::Verbatim(siblings));
    item.into_token_stream()
}

/// A method's sibling, and the signs that it has one.
pub fn siblings(function: &Function, visibility: &syn::Visibility, generics: &syn::Generics) -> TokenStream {
    let (support, hidden, conditions) = (tokens::support(), tokens::hidden(), conditions(function.attributes));
    let outer: Vec<_> = generics.type_params().map(|parameter| parameter.ident.to_token_stream()).collect();
    let mut signature =
        sibling::signature(function.signature, &outer, None, Some(&sibling::side(function.is_amp_only())));
    signature.generics.make_where_clause().predicates.extend(mirror::predicates(generics));
    let (description, marker) =
        (function.description(quote!()), sibling::marker(function.signature, Some(quote!(Self))).into_iter());
    let (mark, prefix) =
        (tokens::inherent_mark_name(&function.signature.ident), quote!(#conditions #hidden #visibility));
    quote! {
        #prefix #signature #description
        #(#prefix #marker { #support::any() })*
        #prefix const #mark: #support::Mark<true> = #support::Mark;
    }
}
