//! The stub that has an amp-only function's name. Host code can't call it, but amp code can mention it.
//!
//! It is a function, so that a variable may share its name. It has the original's generic parameters, so that a
//! mention takes the same turbofish.

use amp_check::spelling::is_primitive;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, ItemFn, ReturnType, Signature, Type};

use crate::tokens;

pub struct Stub<'a> {
    original: &'a Signature,
    parameters: Vec<&'a Ident>,
}

impl<'a> Stub<'a> {
    pub fn of(original: &'a Signature) -> Self {
        Self { original, parameters: tokens::parameter_names(&original.generics) }
    }

    /// The struct that holds the generic parameters, so that an argument can settle them.
    fn holder(&self) -> Ident {
        format_ident!("restrict_amp_generics_of_{}", self.original.ident.unraw())
    }

    /// The arguments with which a mention is taken to be called, and its result if that settles anything.
    pub fn signature(&self) -> (Vec<TokenStream>, Option<TokenStream>) {
        let (support, holder, parameters) = (tokens::support(), self.holder(), &self.parameters);
        let (count, witness) = (self.original.inputs.len(), quote!(#support::Witness));
        let with_units = |first| std::iter::once(first).chain(vec![quote!(()); count.saturating_sub(1)]).collect();
        match (parameters.is_empty(), count) {
            (true, 0) => (Vec::new(), Some(witness)),
            (true, _) => (with_units(witness), Some(quote!(()))),
            (false, 0) => (vec![quote!(#support::AMP0003_HostCodeCannotCallThis<#holder<#(#parameters),*>>)], None),
            (false, _) => (with_units(quote!(#witness<#holder<#(#parameters),*>>)), None),
        }
    }

    /// Its bound is on an argument where there is one, so that the name can be mentioned.
    pub fn define(&self, item: &ItemFn) -> TokenStream {
        let (name, vis, support, quiet) = (&item.sig.ident, &item.vis, tokens::support(), tokens::quiet());
        let docs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let (holder, parameters, count) = (self.holder(), &self.parameters, item.sig.inputs.len());
        let held = (!parameters.is_empty()).then(|| quote!(, #holder<#(#parameters),*>));
        let refusal = quote!(#support::CalledFromAmpCode<#name #held>);
        let mut inputs: Vec<_> = (0..count)
            .map(|k| if k == 0 { quote!(impl #refusal) } else { quote!(impl ::core::marker::Sized) })
            .collect();
        if parameters.is_empty() {
            let result = (count == 0).then_some(&refusal).into_iter();
            return quote!(#(#docs)* #quiet #vis fn #name<R #(: #result)*>(#(_: #inputs),*) -> R { #support::any() });
        }
        if count == 0 {
            // Nothing else can be refused, so a call lacks an argument whose type is the error.
            inputs = self.signature().0;
        }
        let declared = item.sig.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) if self.returns(ident) => Some(quote!(#ident)),
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?::core::marker::Sized)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
            GenericParam::Lifetime(_) => None,
        });
        let (declared, types) = (Vec::from_iter(declared), item.sig.generics.type_params().map(|it| &it.ident));
        let (hidden, result) = (tokens::hidden(), self.plain_result().map_or(quote!(!), |ty| quote!(#ty)));
        quote! {
            #hidden #vis struct #holder<#(#declared),*>(#(#support::Slot<#types>),*);
            #(#docs)* #quiet #vis fn #name<#(#declared),*>(#(_: #inputs),*) -> #result { ::core::unreachable!() }
        }
    }

    /// The original's result, if it needs no bounds or lifetimes. With it, a refused call causes no second error.
    fn plain_result(&self) -> Option<&'a Type> {
        fn is_plain(ty: &Type, parameters: &[&Ident]) -> bool {
            match ty {
                Type::Array(syn::TypeArray { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => {
                    is_plain(elem, parameters)
                }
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
