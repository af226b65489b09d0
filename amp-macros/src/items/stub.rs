//! The stub that has an amp-only function's name. Host code can't call it, but amp code can mention it.
//!
//! It is a function, so that a variable may share its name. It has the original's generic parameters, so that a
//! mention takes the same turbofish.

use amp_check::spelling::is_primitive;
use amp_check::syntax::{attributes_named, ungrouped};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, ItemFn, ReturnType, Signature, Type};

use crate::tokens::{self, HIDDEN, QUIET, SUPPORT};

pub struct Stub<'a> {
    original: &'a Signature,
    parameters: Vec<&'a Ident>,
    /// The struct that holds the generic parameters, so that rustc can infer them from an argument.
    holder: Ident,
}

impl<'a> Stub<'a> {
    pub fn of(original: &'a Signature) -> Self {
        let holder = format_ident!("restrict_amp_generics_of_{}", original.ident.unraw());
        Self { original, parameters: tokens::parameter_names(&original.generics), holder }
    }

    /// Argument types that the stub accepts, and its result unless that is the original's. Only generated code has them.
    pub fn signature(&self) -> (Vec<TokenStream>, Option<TokenStream>) {
        let Self { original, parameters, holder } = self;
        let count = original.inputs.len();
        let witness = quote!(#SUPPORT::Witness);
        let with_units = |first| std::iter::once(first).chain(vec![quote!(()); count.saturating_sub(1)]).collect();
        match (parameters.is_empty(), count) {
            (true, 0) => (Vec::new(), Some(witness)),
            (true, _) => (with_units(witness), Some(quote!(()))),
            (false, 0) => (vec![quote!(#SUPPORT::AMP0003_HostCodeCannotCallThis<#holder<#(#parameters),*>>)], None),
            (false, _) => (with_units(quote!(#witness<#holder<#(#parameters),*>>)), None),
        }
    }

    /// Its bound is on an argument where there is one, so that the name can be mentioned.
    pub fn define(&self, item: &ItemFn) -> TokenStream {
        let Self { parameters, holder, .. } = self;
        let ItemFn { attrs, vis, sig: Signature { ident: name, generics, .. }, .. } = item;
        let docs = attributes_named(attrs, "doc");
        let count = item.sig.inputs.len();
        let held = (!parameters.is_empty()).then(|| quote!(, #holder<#(#parameters),*>));
        let refusal = quote!(#SUPPORT::CalledFromAmpCode<#name #held>);
        let mut inputs: Vec<_> = (0..count)
            .map(|k| if k == 0 { quote!(impl #refusal) } else { quote!(impl ::core::marker::Sized) })
            .collect();
        if parameters.is_empty() {
            let result = (count == 0).then_some(&refusal).into_iter();
            return quote!(#(#docs)* #QUIET #vis fn #name<R #(: #result)*>(#(_: #inputs),*) -> R { #SUPPORT::any() });
        }
        if count == 0 {
            // Nothing else can be refused, so a call lacks an argument whose type is the error.
            inputs = self.signature().0;
        }
        let declared = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) if self.returns(ident) => Some(quote!(#ident)),
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?::core::marker::Sized)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
            GenericParam::Lifetime(_) => None,
        });
        let declared = Vec::from_iter(declared);
        let slots = generics.type_params().map(|syn::TypeParam { ident, .. }| quote!(#SUPPORT::Slot<#ident>));
        let result = self.plain_result().map_or(quote!(!), |ty| quote!(#ty));
        quote! {
            #HIDDEN #vis struct #holder<#(#declared),*>(#(#slots),*);
            #(#docs)* #QUIET #vis fn #name<#(#declared),*>(#(_: #inputs),*) -> #result { ::core::unreachable!() }
        }
    }

    /// The original's result, if it needs no bounds or lifetimes. With it, a refused call causes no second error.
    fn plain_result(&self) -> Option<&'a Type> {
        fn is_plain(ty: &Type, parameters: &[&Ident]) -> bool {
            match ungrouped(ty) {
                Type::Array(array) => is_plain(&array.elem, parameters),
                Type::Tuple(tuple) => tuple.elems.iter().all(|part| is_plain(part, parameters)),
                Type::Path(path) => {
                    path.path.get_ident().is_some_and(|name| is_primitive(name) || parameters.contains(&name))
                }
                _ => false,
            }
        }
        let ReturnType::Type(_, ty) = &self.original.output else { return None };
        is_plain(ty, &self.parameters).then_some(ty)
    }

    fn returns(&self, parameter: &Ident) -> bool {
        self.plain_result().is_some_and(|ty| tokens::mentions(quote!(#ty), &[parameter]))
    }
}
