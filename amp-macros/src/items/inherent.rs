//! Inherent impls.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl};

use super::sibling::{self, Function};
use super::{conditions, hiding, mirror, overload};
use crate::tokens;

pub fn expand(mut item: ItemImpl, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let (mut siblings, hosts) = (TokenStream::new(), overload::take_hosts(&mut item.items, restriction, errors));
    let mut unmarked = Vec::new();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        let function = Function::method(method, restriction, Author::User, errors)
            .within(&item.generics)
            .with_host(hosts.get(&method.sig.ident));
        if restriction.has_amp() {
            siblings.extend(self::siblings(&function, &method.vis, &item.generics));
        } else {
            unmarked.push(method.sig.ident.clone());
        }
        (method.sig, method.block) = function.native();
    }
    let may_have_instances = !item.generics.params.is_empty() || has_arguments(&item.self_ty);
    if siblings.is_empty() || !may_have_instances {
        item.items.push(ImplItem::Verbatim(siblings));
        return item.into_token_stream();
    }
    let is_unmarked =
        |member: &mut ImplItem| matches!(member, ImplItem::Fn(method) if unmarked.contains(&method.sig.ident));
    let items: Vec<_> = item.items.extract_if(.., is_unmarked).collect();
    let rest = (!items.is_empty()).then(|| ItemImpl { items, ..item.clone() });
    item.items.push(ImplItem::Verbatim(siblings));
    hiding::mark_impl(&mut item);
    quote!(#item #rest)
}

fn has_arguments(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Group(group) => has_arguments(&group.elem),
        syn::Type::Path(path) => path.path.segments.iter().any(|segment| !segment.arguments.is_none()),
        _ => false,
    }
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
