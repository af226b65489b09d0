//! The library's own amp code. On an impl it makes only the siblings, since the methods are std's.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction, std_methods};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Ident, ImplItem, ImplItemFn, Item, ItemImpl, ItemTrait, TraitItem, parse_quote};

use super::sibling::{self, Function};
use super::{device_type, function, hiding, inherent, mirror};
use crate::tokens;

/// On an impl, `trait_name` names the trait to hold the siblings of a type that is not ours. On a
/// struct or an enum, `foreign` says that this repeats the definition of the one in scope, and any other word is its role.
pub fn expand(trait_name: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let output = match (syn::parse2(item)?, syn::parse2::<Option<Ident>>(trait_name)?) {
        (Item::Fn(item), None) => function::expand(item, Restriction::Amp, None, Author::Library, &mut errors),
        (Item::Impl(item), None) if item.trait_.is_some() => {
            mirror::implement(&item, Restriction::Amp, Author::Library, &mut errors)
        }
        (Item::Impl(item), None) => own_type(&item, &mut errors),
        (Item::Impl(item), Some(name)) => foreign_type(&item, &name, &mut errors),
        (Item::Trait(item), None) => mirror_trait(item, &mut errors),
        (item @ (Item::Struct(_) | Item::Enum(_)), word) => {
            let is_foreign = word.as_ref().is_some_and(|word| word == "foreign");
            let impls = device_type::expand(&item, Author::Library, word.filter(|_| !is_foreign), &mut errors);
            let own = (!is_foreign).then_some(&item);
            quote!(#own #impls)
        }
        (item, _) => return Err(syn::Error::new_spanned(item, "expected a function, a type, a trait or an impl")),
    };
    errors.finish().map(|()| output)
}

fn methods(item: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    item.items.iter().filter_map(|member| if let ImplItem::Fn(method) = member { Some(method) } else { None })
}

/// A mirror: a trait that has only the siblings of its methods, and their markers.
fn mirror_trait(mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    let parameters = item.generics.type_params().map(|parameter| parameter.ident.to_token_stream());
    let (outer, support): (Vec<_>, _) = (
        [quote!(Self)].into_iter().chain(parameters).chain(mirror::items_of(&item.ident.to_string())).collect(),
        tokens::support(),
    );
    // A marker has no arguments from which to infer the trait's.
    let has_markers = item.generics.type_params().all(|parameter| parameter.default.is_some());
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let description = method.default.as_ref().map_or(quote!(;), |body| {
            Function::new((&method.attrs, &method.sig, body), Restriction::Amp, (Author::Library, false), errors)
                .description_in_trait()
        });
        let (signature, marker) = (
            sibling::signature(&method.sig, &outer, None, None),
            sibling::marker(&method.sig, None).filter(|_| has_markers).into_iter(),
        );
        *member =
            TraitItem::Verbatim(quote!(#signature #description #(#marker where Self: Sized { #support::any() })*));
    }
    let assumption = hiding::without_marked_impls();
    item.items.push(parse_quote!(
        fn restrict_amp_checks() where #assumption {}
    ));
    let hidden = tokens::hidden();
    quote!(#hidden #item)
}

fn own_type(item: &ItemImpl, errors: &mut Errors) -> TokenStream {
    let siblings = methods(item).map(|method| {
        inherent::siblings(
            &Function::method(method, Restriction::Amp, Author::Library, errors),
            &method.vis,
            &item.generics,
        )
    });
    let (ty, (parameters, _, clause)) = (&item.self_ty, item.generics.split_for_impl());
    quote!(impl #parameters #ty #clause { #(#siblings)* })
}

fn foreign_type(item: &ItemImpl, name: &Ident, errors: &mut Errors) -> TokenStream {
    let (ty, support, hidden) = (&item.self_ty, tokens::support(), tokens::hidden());
    let listed = std_methods::of_trait(&name.to_string());
    if let Some(listed) = &listed
        && (listed.len() != methods(item).count()
            || !methods(item).all(|method| listed.iter().any(|name| method.sig.ident == name)))
    {
        errors.push(syn::Error::new_spanned(name, "these methods differ from their list in `amp_check::std_methods`"));
    }
    let outer: Vec<_> = item.generics.type_params().map(|parameter| parameter.ident.to_token_stream()).collect();
    let (parameters, arguments, clause) = item.generics.split_for_impl();
    let (mut declarations, mut definitions, mut forwarders) = (quote!(), quote!(), quote!());
    for method in methods(item) {
        let (signature, marker) = (
            sibling::signature(&method.sig, &outer, None, None),
            sibling::marker(&method.sig, Some(quote!(#ty))).into_iter(),
        );
        let function = Function::method(method, Restriction::Amp, Author::Library, errors);
        // The methods of numbers are generic and call each other, which would nest their hidden types deeply.
        let description =
            if listed.is_some() { function.description_in_trait() } else { function.description(quote!()) };
        let by_value =
            matches!(method.sig.receiver(), Some(receiver) if matches!(receiver.kind, syn::ReceiverKind::Value));
        let sized = by_value.then(|| quote!(where Self: ::core::marker::Sized));
        declarations.extend(quote!(#signature; #(#marker #sized { #support::any() })*));
        definitions.extend(quote!(#signature #description));
        let (function, values) = (&signature.ident, method.sig.inputs.iter().map(|_| quote!(#support::any())));
        forwarders.extend(quote!(#signature { <#ty as #name #arguments>::#function(#(#values),*) }));
    }
    // A number's own methods win over any trait's. The wrapper is met first, so its siblings do too.
    let wrapper: syn::Type = parse_quote!(#support::InherentFirst<#ty>);
    // A number's `where` binds only the impls, so that `amp::Float` can require the trait without it.
    let declared_clause = clause.filter(|_| listed.is_none());
    let priority =
        listed.map(|_| quote!(#hidden impl #parameters #name #arguments for #wrapper #clause { #forwarders }));
    quote! {
        #hidden pub trait #name #parameters #declared_clause { #declarations }
        #hidden impl #parameters #name #arguments for #ty #clause { #definitions }
        #priority
    }
}
