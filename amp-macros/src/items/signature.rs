//! The signatures of siblings and markers, and questions about the user's.

use amp_check::generated_at;
use amp_check::spelling::is_primitive;
pub use amp_check::syntax::is_generic;
use amp_check::syntax::{is_opaque, type_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{FnArg, ReceiverKind, ReturnType, Signature, Type, parse_quote};

use super::mirror_bounds::AddMirrors;
use super::rewrite::EachType;
use super::sizes;
use crate::tokens::{self, SUPPORT, Spans, private};

/// The sibling's signature: `fn f<T>(x: T) -> R` becomes `fn _amp_f<'amp, T: 'amp>(x: T) -> Call<R, impl Reflect>`.
///
/// A slot may hold a reference to a generic type, and `'amp` gives that a lifetime. `outer` lists the enclosing item's
/// types, which must outlive it too. `hiding` is the type that says whether an unmarked method could hide this one, and
/// `side` is from [`side`].
pub fn sibling(
    original: &Signature,
    outer: &[TokenStream],
    hiding: Option<TokenStream>,
    side: Option<TokenStream>,
) -> Signature {
    let mut sibling = with_plain_parameters(original);
    sibling.ident = tokens::sibling_name(&original.ident);
    AddMirrors::to_signature(&mut sibling);
    sibling.generics.params.insert(0, parse_quote!('amp));
    let predicates = &mut sibling.generics.make_where_clause().predicates;
    predicates.push(parse_quote!('amp: 'amp));
    predicates.extend(sizes::predicates(&original.generics));
    for ty in tokens::type_parameters(&original.generics).iter().chain(outer) {
        predicates.push(parse_quote!(#ty: 'amp));
    }
    sibling.inputs.iter_mut().for_each(|input| EachType(outlive_amp).visit_fn_arg_mut(input));
    EachType(outlive_amp).visit_return_type_mut(&mut sibling.output);
    let result = result_type(&sibling);
    let hiding = hiding.unwrap_or_else(|| quote!(#SUPPORT::HidingChecked));
    let side = side.iter();
    // The span is ours for edition 2024's captures, and points at the function for an error about recursion.
    let description = quote_spanned!(generated_at(original.ident.span())=> impl #SUPPORT::Reflect + 'amp);
    sibling.output = parse_quote!(-> #SUPPORT::Call<#result, #description, #hiding #(, #side)*>);
    sibling
}

/// The body of a sibling that stands for the one of its name in `owner`.
pub fn forwarding(sibling: &Signature, owner: TokenStream) -> TokenStream {
    let function = &sibling.ident;
    let own = tokens::parameter_names(&sibling.generics);
    let values = sibling.inputs.iter().map(|input| match input {
        FnArg::Receiver(_) => quote!(#SUPPORT::any()),
        FnArg::Typed(syn::PatType { pat, .. }) => quote!(#pat),
    });
    let slot = private("slot", 0);
    quote!({
        let #slot = #SUPPORT::slot();
        if false { #SUPPORT::never(); #SUPPORT::call(#slot, &#owner::#function::<#(#own),*>(#(#values),*)); }
        #SUPPORT::described(#slot)
    })
}

/// The type that says where a function may be called from.
pub fn side(is_amp_only: bool) -> TokenStream {
    if is_amp_only { quote!(#SUPPORT::AmpOnly) } else { quote!(#SUPPORT::Anywhere) }
}

/// Makes `'amp` the one lifetime bound of an `impl Trait`.
fn outlive_amp(ty: &mut Type) {
    if let Type::ImplTrait(opaque) = ty {
        // No twin is borrow-checked, so none needs another lifetime than `'amp`.
        let bounds = opaque.bounds.iter().filter_map(|bound| match bound {
            _ if sizes::is_relaxation(bound) && !sizes::stays_unsized(&opaque.bounds) => None,
            // Else a `+` after `Fn() -> &T` would be ambiguous.
            syn::TypeParamBound::Trait(bound) if bound.paren_token.is_none() => Some(quote!((#bound))),
            syn::TypeParamBound::Trait(bound) => Some(quote!(#bound)),
            _ => None,
        });
        let amp = quote_spanned!(generated_at(opaque.impl_token.span)=> impl 'amp);
        *ty = parse_quote!((#amp #(+ #bounds)*));
    }
}

/// The *marker* of a method, which `lower/method.rs` explains. It takes `&self` in place of `&mut self`, since the twin
/// calls it through a `&`. `owner` is the type that has it, unless it is in a mirror.
pub fn marker(signature: &Signature, owner: Option<TokenStream>, clause: TokenStream) -> Option<TokenStream> {
    marker_in(None, signature, owner, clause)
}

/// The same, where the sibling is called through an instance (`instances.rs`).
pub fn marker_in(
    instance: Option<TokenStream>,
    signature: &Signature,
    owner: Option<TokenStream>,
    clause: TokenStream,
) -> Option<TokenStream> {
    let name = tokens::marker_name(&signature.ident);
    let form = form(signature.receiver()?);
    let (receiver, taken) = match &signature.receiver()?.kind {
        ReceiverKind::Value => (quote!(self), owner.clone().unwrap_or(quote!(Self))),
        _ => (quote!(&self), quote!(())),
    };
    let form = owner.map_or(quote!(#SUPPORT::OfStdTrait), |owner| quote!(#SUPPORT::#form<#owner>));
    let found = instance.map_or(quote!(Found<#taken, #form>), |instance| quote!(FoundIn<#instance, #taken, #form>));
    Some(quote!(fn #name(#receiver) -> #SUPPORT::#found #clause { #SUPPORT::any() }))
}

/// The name of the type that says how a method takes `self`.
pub fn form(receiver: &syn::Receiver) -> TokenStream {
    match &receiver.kind {
        ReceiverKind::Value => quote!(ByValue),
        ReceiverKind::Reference(_, _, Some(_)) => quote!(ByMut),
        _ => quote!(ByRef),
    }
}

pub fn receiver_type(receiver: &syn::Receiver) -> TokenStream {
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => quote!(&#mutability Self),
        ReceiverKind::Typed(_, ty) => quote!(#ty),
        _ => quote!(Self),
    }
}

pub fn result_type(signature: &Signature) -> TokenStream {
    if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) }
}

/// A plain name for each parameter. It has the pattern's span, so that rustc words an error about an
/// argument alike for every copy of the function, and shows it once.
pub fn parameters(signature: &Signature) -> Vec<Ident> {
    let name = |(k, input): (usize, &FnArg)| match input {
        FnArg::Receiver(_) => private("parameter", 0),
        FnArg::Typed(typed) => format_ident!("_restrict_amp_parameter{k}", span = Spans::of(&typed.pat).first),
    };
    signature.inputs.iter().enumerate().map(name).collect()
}

/// Binds the patterns of a signature to these names.
pub fn bindings(signature: &Signature, names: &[Ident]) -> TokenStream {
    let typed = signature.inputs.iter().zip(names).filter_map(|(input, name)| {
        let FnArg::Typed(syn::PatType { pat, .. }) = input else { return None };
        Some(quote!(let #pat = #name;))
    });
    typed.collect()
}

/// The signature with plain, private names for its parameters.
pub fn with_plain_parameters(signature: &Signature) -> Signature {
    let mut plain =
        Signature { constness: None, asyncness: None, abi: None, safety: syn::Safety::Default, ..signature.clone() };
    for (input, name) in plain.inputs.iter_mut().zip(parameters(signature)) {
        match input {
            FnArg::Receiver(receiver) => receiver.mutability = None,
            FnArg::Typed(typed) => typed.pat = parse_quote!(#name),
        }
    }
    plain
}

/// The types of the parameters, apart from `self`.
pub fn input_types(signature: &Signature) -> impl Iterator<Item = &Type> {
    signature.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None })
}

/// Whether a method takes or returns a `Self` by value.
pub fn moves_self(signature: &Signature) -> bool {
    signature.receiver().is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Value))
        || result_type(signature).to_string() == "Self"
}

pub fn is_unsafe(signature: &Signature) -> bool {
    matches!(signature.safety, syn::Safety::Unsafe(_))
}

/// Whether the result may have a lifetime, so that a closure's can't be written as it is.
pub fn may_borrow(signature: &Signature) -> bool {
    let is_plain = |ty: &Type| type_name(ty).is_some_and(|name| is_primitive(name) || name == "Self");
    matches!(&signature.output, ReturnType::Type(_, ty) if !is_plain(ty))
}

pub fn returns_opaque(signature: &Signature) -> bool {
    matches!(&signature.output, ReturnType::Type(_, ty) if is_opaque(ty))
}
