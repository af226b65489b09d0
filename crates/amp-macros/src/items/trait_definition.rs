//! Traits.
//!
//! Besides a sibling for each method, a marked trait gets a macro of its own name. An impl calls
//! it to learn the trait's methods, including those it does not override.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{ItemTrait, Signature, TraitItem, parse_quote};

use super::conditions;
use super::mirror::AddMirrors;
use super::sibling::{self, Function};
use crate::tokens;

pub fn expand(mut item: ItemTrait, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let (name, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let (path, support, hidden) = (quote!(#name #arguments), tokens::support(), tokens::hidden());
    let parameters = item.generics.type_params().map(|parameter| parameter.ident.to_token_stream());
    let outer: Vec<_> = parameters.chain([quote!(Self)]).collect();
    let (mut siblings, mut plain, mut generic) = (TokenStream::new(), Vec::new(), Vec::new());
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        if !restriction.has_amp() {
            continue;
        }
        if sibling::is_generic(&method.sig) { &mut generic } else { &mut plain }.push(method.sig.ident.clone());
        let description = match &method.default {
            Some(body) => {
                let function =
                    Function::new((&method.attrs, &method.sig, body), restriction, (Author::User, false), errors);
                let (description, native) = (function.description_in_trait(), function.native());
                method.default = Some(native);
                description
            }
            None => {
                errors.keep(amp_check::check_signature(&method.sig));
                quote!(;)
            }
        };
        // `Self: Sized` keeps the trait usable as `dyn` on the host.
        let mut signature = sibling::signature(&method.sig, &outer, Some(&vouch(&path, &method.sig)));
        signature.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        let (conditions, marker) = (conditions(&method.attrs), sibling::marker(&method.sig).into_iter());
        siblings.extend(quote! {
            #conditions #hidden #signature #description
            #(#conditions #hidden #marker where Self: ::core::marker::Sized { #support::Found })*
        });
    }
    if !restriction.has_amp() && siblings.is_empty() {
        return item.into_token_stream();
    }
    add_mirrors(&mut item);
    item.items.push(TraitItem::Verbatim(quote! {
        #hidden type RestrictAmp where Self: ::core::marker::Sized;
        #hidden type RestrictAmpGeneric where Self: ::core::marker::Sized;
        #hidden fn restrict_amp_checks() where Self: ::core::marker::Sized {}
        #siblings
    }));
    let own_macro = own_macro(&item, quote!([#(#plain)*] [#(#generic)*]));
    quote!(#item #own_macro)
}

/// The associated type by which an impl says whether it has checked that nothing hides this method.
pub fn vouch(path: &impl ToTokens, method: &Signature) -> TokenStream {
    if sibling::is_generic(method) {
        quote!(<Self as #path>::RestrictAmpGeneric)
    } else {
        quote!(<Self as #path>::RestrictAmp)
    }
}

fn add_mirrors(item: &mut ItemTrait) {
    AddMirrors::extend(&mut item.supertraits);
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
