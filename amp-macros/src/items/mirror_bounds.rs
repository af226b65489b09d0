//! Adds mirrors to bounds, so that a generic body can reach their siblings: `T: Add` becomes `T: Add + AddMirror`.

use amp_check::syntax::{is_among, last_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Generics, Path, PathArguments, Token, TraitBound, TypeParamBound, parse_quote};

use super::sizes;
use crate::num_traits;
use crate::std_traits::is_implementable;
use crate::tokens::SUPPORT;

#[derive(PartialEq)]
pub enum AddMirrors {
    /// Adds the [conditional bounds](num_traits::conditional_bound) of num-traits too.
    ToParameter,
    /// rustc can't resolve those on an associated type or an opaque result.
    ToOpaqueType,
}

impl AddMirrors {
    pub fn to_generics(generics: &mut Generics) {
        Self::ToParameter.visit_generics_mut(generics);
    }

    /// The same for an impl that only holds siblings, and so may have stricter bounds than the user's.
    pub fn to_added_impl(generics: &mut Generics) {
        for predicate in sizes::predicates(generics) {
            generics.make_where_clause().predicates.push(predicate);
        }
        Self::to_generics(generics);
    }

    pub fn to_signature(signature: &mut syn::Signature) {
        Self::to_generics(&mut signature.generics);
        signature.inputs.iter_mut().for_each(|input| Self::ToParameter.visit_fn_arg_mut(input));
        Self::ToOpaqueType.visit_return_type_mut(&mut signature.output);
    }

    pub fn extend(&self, bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
        let traits = bounds.iter().filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(it) } else { None });
        // A closure has no mirror: the compiler clones it.
        let is_closure = traits.clone().any(|bound| is_among(last_name(&bound.path), &["Fn", "FnMut", "FnOnce"]));
        let mirrors = traits.clone().filter_map(|it| Some(TraitBound { path: mirror_of(&it.path)?, ..it.clone() }));
        let open = traits.filter(|_| *self == Self::ToParameter);
        let probes = open.filter_map(|it| num_traits::conditional_bound(it, &type_arguments(&it.path)));
        let added: Vec<_> = mirrors.filter(|_| !is_closure).chain(probes).map(TypeParamBound::Trait).collect();
        bounds.extend(added);
    }
}

impl VisitMut for AddMirrors {
    // The bounds in a constant's block are not the item's.
    fn visit_block_mut(&mut self, _: &mut syn::Block) {}

    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        visit_mut::visit_type_param_mut(self, parameter);
        self.extend(&mut parameter.bounds);
    }

    fn visit_constraint_mut(&mut self, constraint: &mut syn::Constraint) {
        visit_mut::visit_constraint_mut(self, constraint);
        Self::ToOpaqueType.extend(&mut constraint.bounds);
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        visit_mut::visit_predicate_type_mut(self, predicate);
        self.extend(&mut predicate.bounds);
    }

    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        visit_mut::visit_type_impl_trait_mut(self, opaque);
        self.extend(&mut opaque.bounds);
    }
}

/// An impl's own bounds with their mirrors, as predicates for one of its siblings.
pub fn predicates(generics: &Generics) -> Vec<syn::WherePredicate> {
    let mut generics = generics.clone();
    AddMirrors::to_added_impl(&mut generics);
    let bounded = generics.type_params().map(|parameter| predicate(&parameter.ident, &parameter.bounds));
    let written =
        generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned()).map(|mut written| {
            if let syn::WherePredicate::Type(syn::PredicateType { bounds, .. }) = &mut written {
                *bounds = bounds.iter().filter(|bound| !sizes::is_relaxation(bound)).cloned().collect();
            }
            written
        });
    bounded.chain(written).collect()
}

/// `name: bounds`, without any `?Sized`, which only a declaration may have.
pub fn predicate(name: &syn::Ident, bounds: &Punctuated<TypeParamBound, Token![+]>) -> syn::WherePredicate {
    let bounds = bounds.iter().filter(|bound| !sizes::is_relaxation(bound));
    parse_quote!(#name: #(#bounds)+*)
}

/// The mirror of the trait that a path is spelt like. A mirror needs its trait, so rustc checks the guess.
pub fn mirror_of(path: &Path) -> Option<Path> {
    let name = match &*last_name(path).to_string() {
        "Eq" => format_ident!("PartialEqMirror"),
        name if matches!(name, "Into" | "TryInto" | "RangeBounds") || is_implementable(name) => {
            format_ident!("{name}Mirror")
        }
        _ => return num_traits::mirror_of(path, &type_arguments(path)),
    };
    let arguments = type_arguments(path);
    Some(parse_quote!(#SUPPORT::#name<#(#arguments),*>))
}

/// The type arguments in a trait's path.
pub fn type_arguments(path: &Path) -> Vec<TokenStream> {
    let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    list.args.iter().filter(|it| matches!(it, GenericArgument::Type(_))).map(ToTokens::to_token_stream).collect()
}
