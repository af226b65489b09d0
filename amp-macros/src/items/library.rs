//! The library's own amp code. On an impl it makes only the siblings, since the methods are std's.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction, std_methods};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Ident, Item, ItemImpl, ItemTrait, TraitItem, parse_quote};

use super::rewrite::EachType;
use super::sibling::Function;
use super::{device_type, function, hiding, inherent, methods, mirror, signature};
use crate::library_methods;
use crate::tokens::{self, HIDDEN, SUPPORT};

/// On an impl, `trait_name` names the trait to hold the siblings of a type that is not ours. On a
/// struct or an enum, `foreign` says that this repeats the definition of the one in scope, and any other word is its role.
/// On a function, it is the module of std that has it.
pub fn expand(trait_name: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let output = match (syn::parse2(item)?, syn::parse2::<Option<Ident>>(trait_name)?) {
        (Item::Fn(item), None) => function::expand(item, Restriction::Amp, None, Author::Library, &mut errors),
        (Item::Fn(item), Some(module)) => function::of_std(&item, &module, &mut errors),
        (Item::Impl(item), None) if item.trait_.is_some() => {
            mirror::implement(&item, Restriction::Amp, Author::Library, &mut errors)
        }
        (Item::Impl(item), None) => own_type(&item, &mut errors),
        (Item::Impl(item), Some(name)) => foreign_type(&item, &name, &mut errors),
        (Item::Trait(item), None) => mirror_trait(item, &mut errors),
        (item @ (Item::Struct(_) | Item::Enum(_)), word) => {
            let is_foreign = word.as_ref().is_some_and(|word| word == "foreign");
            let impls = device_type::expand(&item, Author::Library, word, &mut errors);
            let own = (!is_foreign).then_some(&item);
            quote!(#own #impls)
        }
        (item, _) => return Err(syn::Error::new_spanned(item, "expected a function, a type, a trait or an impl")),
    };
    errors.finish().map(|()| output)
}

/// A mirror: a trait that has only the siblings of its methods, and their markers.
fn mirror_trait(mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    let outer =
        [vec![quote!(Self)], tokens::type_parameters(&item.generics), mirror::item_type(&item.ident.to_string())]
            .concat();
    // A marker has no arguments from which to infer the trait's.
    let has_markers = item.generics.type_params().next().is_none();
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let description = method.default.as_ref().map_or(quote!(;), |body| {
            Function::new(&method.attrs, &method.sig, body, Restriction::Amp, false, Author::Library, errors)
                .description_in_trait()
        });
        let sibling = signature::sibling(&method.sig, &outer, None, None);
        let marker = signature::marker(&method.sig, None, quote!(where Self: Sized)).filter(|_| has_markers);
        *member = TraitItem::Verbatim(quote!(#sibling #description #marker));
    }
    let assumption = hiding::without_marked_impls();
    item.items.push(parse_quote! { fn restrict_amp_checks() where #assumption {} });
    quote!(#HIDDEN #item)
}

fn own_type(item: &ItemImpl, errors: &mut Errors) -> TokenStream {
    let ItemImpl { generics, self_ty, .. } = item;
    let siblings = methods(item).map(|method| {
        inherent::siblings(&Function::method(method, Restriction::Amp, Author::Library, errors), &method.vis, generics)
    });
    let (parameters, _, clause) = generics.split_for_impl();
    quote!(impl #parameters #self_ty #clause { #(#siblings)* })
}

/// An extension trait of this name with the siblings, and its impl.
fn foreign_type(item: &ItemImpl, name: &Ident, errors: &mut Errors) -> TokenStream {
    let ty = &item.self_ty;
    let listed = std_methods::of_trait(&name.to_string());
    if let Some(listed) = &listed
        && (listed.len() != methods(item).count()
            || !methods(item).all(|method| listed.iter().any(|name| method.sig.ident == name)))
    {
        errors.push(syn::Error::new_spanned(name, "these methods differ from their list in `amp_check::std_methods`"));
    }
    let names = methods(item).filter(|method| method.sig.receiver().is_some()).map(|it| it.sig.ident.to_string());
    let missing = Vec::from_iter(names.filter(|name| listed.is_none() && !library_methods::has(name))).join(" ");
    if !missing.is_empty() {
        errors.push(syn::Error::new_spanned(name, format!("`amp_macros::library_methods` must list: {missing}")));
    }
    let outer = tokens::type_parameters(&item.generics);
    let (parameters, arguments, clause) = item.generics.split_for_impl();
    let mut declarations = quote!();
    let mut definitions = quote!();
    let mut forwarders = quote!();
    for method in methods(item) {
        let mut signature = signature::sibling(&method.sig, &outer, None, None);
        // The wrapper below has the trait too.
        let mut spell_out = EachType(|part: &mut syn::Type| {
            if amp_check::syntax::type_name(part).is_some_and(|name| name == "Self") {
                part.clone_from(ty);
            }
        });
        spell_out.visit_signature_mut(&mut signature);
        if let syn::Type::Slice(_) = **ty {
            // The wrapper may hold a reference.
            signature.generics.make_where_clause().predicates.push(parse_quote!(Self: 'amp));
        }
        let function = Function::method(method, Restriction::Amp, Author::Library, errors);
        // The methods of numbers are generic and call each other, which would nest their hidden types deeply.
        let description =
            if listed.is_some() { function.description_in_trait() } else { function.description(quote!()) };
        let by_value =
            matches!(method.sig.receiver(), Some(receiver) if matches!(receiver.kind, syn::ReceiverKind::Value));
        let sized = by_value.then(|| quote!(where Self: ::core::marker::Sized));
        let marker = signature::marker(&method.sig, Some(quote!(#ty)), quote!(#sized));
        declarations.extend(quote!(#signature; #marker));
        definitions.extend(quote!(#signature #description));
        let body = signature::forwarding(&signature, quote!(<#ty as #name #arguments>));
        forwarders.extend(quote!(#signature #body));
    }
    let is_blanket = item.generics.type_params().any(|it| amp_check::syntax::type_name(ty) == Some(&it.ident));
    if is_blanket && methods(item).all(|method| method.sig.receiver().is_none()) {
        // For `Host::new()`, rustc would blame the bound of a lone impl, and then not use the words of our error. It
        // blames neither of two, so there is a second, which never applies.
        let (own, names) = (&item.generics.params, tokens::type_parameters(&item.generics));
        return quote! {
            #HIDDEN pub trait #name<#own, Second = ()> #clause { #declarations }
            #HIDDEN impl<#own> #name #arguments for #ty #clause { #definitions }
            #HIDDEN impl<#own, Other: #SUPPORT::AmpImpl> #name<#(#names,)* bool> for Other #clause { #forwarders }
        };
    }
    // A type's own methods win over any trait's. The wrapper is met first, so its siblings do too.
    let mut wrapper_generics = item.generics.clone();
    let wrapped = if let syn::Type::Slice(syn::TypeSlice { elem, .. }) = &**ty {
        wrapper_generics.params.push(parse_quote!(Receiver: ?Sized + #SUPPORT::SliceOf<#elem>));
        quote!(Receiver)
    } else {
        quote!(#ty)
    };
    let (wrapper_parameters, ..) = wrapper_generics.split_for_impl();
    // A number's `where` binds only the impls, so that `amp::Float` can require the trait without it.
    let declared_clause = clause.filter(|_| listed.is_none());
    quote! {
        #HIDDEN pub trait #name #parameters #declared_clause { #declarations }
        #HIDDEN impl #parameters #name #arguments for #ty #clause { #definitions }
        #HIDDEN impl #wrapper_parameters #name #arguments for #SUPPORT::InherentFirst<#wrapped> #clause { #forwarders }
    }
}
