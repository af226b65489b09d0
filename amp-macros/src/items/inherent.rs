//! Inherent impls.

use amp_check::catalogue::Errors;
use amp_check::syntax::ungrouped;
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl};

use super::sibling::Function;
use super::{conditions, hiding, mirror_bounds, overload, signature};
use crate::tokens::{self, HIDDEN, SUPPORT};

pub fn expand(mut item: ItemImpl, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let hosts = overload::take_hosts(&mut item.items, restriction, errors);
    let mut siblings = TokenStream::new();
    let mut unmarked = Vec::new();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        let host = hosts.get(&method.sig.ident);
        let function = Function::method(method, restriction, Author::User, errors)
            .inherent()
            .within(&item.generics)
            .with_host(host);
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
    // `hiding` makes the marked impl seem absent, to find the unmarked methods. So those go in an impl of their own.
    let is_unmarked =
        |member: &mut ImplItem| matches!(member, ImplItem::Fn(method) if unmarked.contains(&method.sig.ident));
    let items: Vec<_> = item.items.extract_if(.., is_unmarked).collect();
    let rest = (!items.is_empty()).then(|| ItemImpl { items, ..item.clone() });
    item.items.push(ImplItem::Verbatim(siblings));
    hiding::mark_impl(&mut item);
    quote!(#item #rest)
}

fn has_arguments(ty: &syn::Type) -> bool {
    matches!(ungrouped(ty), syn::Type::Path(it) if it.path.segments.iter().any(|part| !part.arguments.is_none()))
}

/// A method's sibling, its marker, and the constant that shows `hiding` that it is marked.
pub fn siblings(function: &Function, visibility: &syn::Visibility, generics: &syn::Generics) -> TokenStream {
    let side = signature::side(function.is_amp_only());
    let mut sibling = signature::sibling(function.signature, &tokens::type_parameters(generics), None, Some(side));
    sibling.generics.make_where_clause().predicates.extend(mirror_bounds::predicates(generics));
    let description = function.description(quote!());
    let conditions = conditions(function.attributes);
    let prefix = quote!(#conditions #HIDDEN #visibility);
    let marker = signature::marker(function.signature, Some(quote!(Self)), quote!()).map(|it| quote!(#prefix #it));
    let mark = tokens::inherent_mark_name(&function.signature.ident);
    quote!(#prefix #sibling #description #marker #prefix const #mark: #SUPPORT::Mark<true> = #SUPPORT::Mark;)
}
