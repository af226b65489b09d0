//! std's traits. A sibling can't sit in their impls, so each has a *mirror* trait that holds it.

use amp_check::catalogue::{Errors, UNSUPPORTED};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, ImplItem, ItemImpl, Path, PathArguments, Token, TypeParamBound, parse_quote};

use super::sibling::{self, Function};
use super::{conditions, hiding, overload};
use crate::tokens;

const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
const OTHERS: [&str; 6] = ["Neg", "Not", "PartialEq", "Clone", "Default", "Drop"];

/// Whether a user's type can implement this trait of std for amp code.
pub fn is_implementable(path: &Path) -> bool {
    let name = last_name(path);
    OTHERS.contains(&&*name) || OPERATORS.contains(&name.strip_suffix("Assign").unwrap_or(&name))
}

fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// The type arguments in a trait's path.
pub fn type_arguments(path: &Path) -> Vec<TokenStream> {
    let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    list.args
        .iter()
        .filter(|argument| matches!(argument, GenericArgument::Type(_)))
        .map(ToTokens::to_token_stream)
        .collect()
}

/// The mirror of the trait that a path is spelt like. A mirror needs its trait, so rustc checks the guess.
fn of(path: &Path) -> Option<Path> {
    let name = match &*last_name(path) {
        "Ord" => "Integer".into(),
        "Eq" => "PartialEqMirror".into(),
        name if name == "PartialOrd" || is_implementable(path) => format!("{name}Mirror"),
        _ => return None,
    };
    let (support, name, arguments) = (tokens::support(), format_ident!("{name}"), type_arguments(path));
    Some(parse_quote!(#support::#name<#(#arguments),*>))
}

/// Adds its mirror to each bound on a trait of std, so that a generic body can reach the sibling.
pub struct AddMirrors;

impl AddMirrors {
    pub fn extend(bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
        let traits = || {
            bounds.iter().filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None })
        };
        // A closure has no mirror: the compiler clones it.
        let is_closure = traits().any(|bound| ["Fn", "FnMut", "FnOnce"].contains(&&*last_name(&bound.path)));
        let mirrors = traits().filter(|_| !is_closure).filter_map(|bound| {
            Some(TypeParamBound::Trait(syn::TraitBound { path: of(&bound.path)?, ..bound.clone() }))
        });
        bounds.extend(mirrors.collect::<Vec<_>>());
    }
}

impl VisitMut for AddMirrors {
    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        Self::extend(&mut parameter.bounds);
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        Self::extend(&mut predicate.bounds);
    }

    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        visit_mut::visit_type_impl_trait_mut(self, opaque);
        Self::extend(&mut opaque.bounds);
    }
}

pub fn add_to_signature(signature: &mut syn::Signature) {
    AddMirrors.visit_generics_mut(&mut signature.generics);
    signature.inputs.iter_mut().for_each(|input| AddMirrors.visit_fn_arg_mut(input));
}

/// The mirrors of an impl's own bounds, as predicates for one of its siblings.
pub fn predicates(generics: &syn::Generics) -> Vec<syn::WherePredicate> {
    let mut generics = generics.clone();
    AddMirrors.visit_generics_mut(&mut generics);
    let bounded = generics.type_params().map(|syn::TypeParam { ident, bounds, .. }| {
        let bounds =
            bounds.iter().filter(|bound| !matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some()));
        parse_quote!(#ident: #(#bounds)+*)
    });
    bounded.chain(generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned())).collect()
}

/// The impl of the mirror for an impl of a trait of std.
pub fn implement(item: &ItemImpl, restriction: Restriction, author: Author, errors: &mut Errors) -> TokenStream {
    let Some((path, _)) = &item.trait_ else { return quote!() };
    let (mirror, self_type, hidden, mut generics) = (of(path), &item.self_ty, tokens::hidden(), item.generics.clone());
    AddMirrors.visit_generics_mut(&mut generics);
    let outer = [vec![quote!(Self)], type_arguments(path)].concat();
    let (mut members, name, support) = (item.items.clone(), last_name(path), tokens::support());
    // The attribute has reported the errors in pairs and in bodies.
    let hosts = overload::take_hosts(&mut members, restriction, &mut Errors::default());
    // Only these two can be called by name in amp code, so only they can be hidden.
    let named = ["Clone", "Default"].contains(&&*name).then(|| format_ident!("{}", name.to_lowercase()));
    let (mut siblings, mut is_amp_only) = (TokenStream::new(), false);
    for member in &members {
        let ImplItem::Fn(method) = member else { continue };
        let own = Restriction::written(&method.attrs).unwrap_or(restriction);
        // Amp code can't call `clone_from`, but `!=` would call `ne`.
        if method.sig.ident == "ne" {
            errors.push(UNSUPPORTED.error(
                &method.sig.ident,
                "amp code does not support overriding `ne` yet",
                "remove it",
            ));
        }
        if method.sig.ident == "ne" || method.sig.ident == "clone_from" {
            continue;
        }
        let mut repeated = Errors::default();
        let errors = if author == Author::Library { &mut *errors } else { &mut repeated };
        let function = Function::method(method, own, author, errors)
            .within(&item.generics)
            .with_host(hosts.get(&method.sig.ident));
        is_amp_only |= function.is_amp_only();
        let side = named.as_ref().map(|_| quote!(<Self as #mirror>::Side));
        let (signature, conditions) =
            (sibling::signature(&method.sig, &outer, None, side.as_ref()), conditions(&method.attrs));
        let description = function.description_in_trait();
        siblings.extend(quote!(#conditions #signature #description));
    }
    let (parameters, _, clause) = generics.split_for_impl();
    let (mut inside, mut outside) = (quote!(), quote!());
    if let Some(named) = named {
        let (side, checks) = (
            sibling::side(is_amp_only),
            (author != Author::Library).then(|| hiding::checks(item, path, &[named], &[])),
        );
        inside = quote!(type Side = #side; #checks);
    } else if is_amp_only && name != "Drop" {
        let operator = format_ident!("{name}");
        let right =
            if matches!(&*name, "Neg" | "Not") { quote!(bool) } else { outer.get(1).unwrap_or(&outer[0]).clone() };
        outside = quote!(#hidden impl #parameters #support::AmpOnlyOperator<#support::operator::#operator, #right> for #self_type #clause {});
    }
    quote!(#hidden #[diagnostic::do_not_recommend] impl #parameters #mirror for #self_type #clause { #siblings #inside } #outside)
}
