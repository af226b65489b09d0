//! Traits.
//!
//! Besides a sibling for each method, a marked trait gets a macro of its own name. An impl calls
//! it to learn the trait's methods, including those it does not override.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Ident, ItemTrait, Signature, TraitItem, parse_quote};

use super::float_bound;
use super::mirror::AddMirrors;
use super::sibling::{self, Function};
use super::{conditions, hiding, overload};
use crate::nested::HostClosures;
use crate::tokens;

pub fn expand(mut item: ItemTrait, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let (name, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let (path, support, hidden) = (quote!(#name #arguments), tokens::support(), tokens::hidden());
    let parameters = item.generics.type_params().map(|parameter| parameter.ident.to_token_stream());
    let outer: Vec<_> = parameters.chain([quote!(Self)]).collect();
    let (mut siblings, mut plain, mut generic) = (TokenStream::new(), Vec::new(), Vec::new());
    let (hosts, mut dual) = (overload::take_hosts(&mut item.items, restriction, errors), Vec::new());
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        if !restriction.has_amp() {
            method.default.iter_mut().for_each(|body| HostClosures.visit_block_mut(body));
            continue;
        }
        let host = hosts.get(&method.sig.ident);
        if restriction == Restriction::Dual || host.is_some() {
            let name = side_name(&method.sig.ident);
            siblings.extend(quote!(#hidden type #name where Self: ::core::marker::Sized;));
            dual.push(method.sig.ident.clone());
        }
        if sibling::is_generic(&method.sig) { &mut generic } else { &mut plain }.push(method.sig.ident.clone());
        let description = match &method.default {
            Some(body) => {
                let function =
                    Function::new((&method.attrs, &method.sig, body), restriction, (Author::User, false), errors)
                        .within(&item.generics)
                        .with_host(host);
                let (description, (signature, body)) = (function.description_in_trait(), function.native());
                (method.sig, method.default) = (signature, Some(body));
                description
            }
            None => {
                errors.keep(amp_check::check_signature(&method.sig));
                quote!(;)
            }
        };
        // `Self: Sized` keeps the trait usable as `dyn` on the host.
        let mut signature = signature(&method.sig, &outer, &path, &dual);
        signature.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        let (conditions, marker) =
            (conditions(&method.attrs), sibling::marker(&method.sig, Some(quote!(Self))).into_iter());
        siblings.extend(quote! {
            #conditions #hidden #signature #description
            #(#conditions #hidden #marker where Self: ::core::marker::Sized { #support::any() })*
        });
    }
    if !restriction.has_amp() && siblings.is_empty() {
        return item.into_token_stream();
    }
    add_mirrors(&mut item);
    let assumption = hiding::without_marked_impls();
    // An unmarked impl lacks these, and rustc lists them first by name.
    item.items.push(TraitItem::Verbatim(quote! {
        #hidden type AMP0011_MarkThisImplWithRestrict where Self: ::core::marker::Sized;
        #hidden type RestrictAmpGeneric where Self: ::core::marker::Sized;
        #hidden fn restrict_amp_checks() where Self: ::core::marker::Sized, #assumption {}
        #siblings
    }));
    let own_macro = own_macro(&item, quote!([#(#plain)*] [#(#generic)*] [#(#dual)*]));
    quote!(#item #own_macro)
}

/// The signature of a method's sibling, in the trait and in its impls. Through associated types, an
/// impl says whether it has checked that nothing hides the method, and whether the host may call it.
pub fn signature(method: &Signature, outer: &[TokenStream], path: &impl ToTokens, dual: &[Ident]) -> Signature {
    let vouch =
        if sibling::is_generic(method) { quote!(RestrictAmpGeneric) } else { quote!(AMP0011_MarkThisImplWithRestrict) };
    let name = side_name(&method.ident);
    let side = if dual.contains(&method.ident) { quote!(<Self as #path>::#name) } else { sibling::side(true) };
    sibling::signature(method, outer, Some(&quote!(<Self as #path>::#vouch)), Some(&side))
}

pub fn side_name(method: &Ident) -> Ident {
    format_ident!("restrict_amp_side_{}", method.unraw())
}

fn add_mirrors(item: &mut ItemTrait) {
    AddMirrors::extend(&mut item.supertraits);
    float_bound::add_probes(&mut item.supertraits);
    // Generic amp code can read a constant only if it knows its type to be a device type.
    let is_own_constant =
        |member: &TraitItem| matches!(member, TraitItem::Const(it) if it.ty.to_token_stream().to_string() == "Self");
    if item.items.iter().any(is_own_constant) {
        let support = tokens::support();
        item.supertraits.push(parse_quote!(#support::Data));
    }
    AddMirrors.visit_generics_mut(&mut item.generics);
    for member in &mut item.items {
        if let TraitItem::Type(associated) = member {
            AddMirrors::extend(&mut associated.bounds);
        }
    }
}

fn own_macro(item: &ItemTrait, methods: TokenStream) -> TokenStream {
    let (name, visibility, hidden) = (&item.ident, &item.vis, tokens::hidden());
    // An exported macro lands at the crate's root, where its name must be unique.
    let unique = format_ident!("restrict_amp_{:x}", tokens::fingerprint(&format!("{name} {:?}", Span::call_site())));
    let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #hidden #export #[allow(non_local_definitions)]
        macro_rules! #unique {
            ($callback:path; $($rest:tt)*) => { $callback! { #methods $($rest)* } };
        }
        #hidden #visibility use #unique as #name;
    }
}
