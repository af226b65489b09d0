//! Method calls of a trait that has parameters.
//!
//! A type may have `Scale<f32>` and `Scale<u32>`, and a marker has no argument that says which a call means. So it returns
//! an *instance*, a struct with the trait's parameters, and the twin calls the sibling through that:
//!
//! ```text
//! fn _mkr_scale(self) -> FoundIn<Instance<T, Self, ()>, ..>
//! impl<T, S: Scale<T>, R> Instance<T, S, R> { fn _amp_scale(&self, by: T) -> Call<S, impl Reflect> }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Generics, ItemTrait, ReceiverKind, Signature, parse_quote};

use super::{proxy, signature};
use crate::tokens::{self, HIDDEN, QUIET, SUPPORT};

pub struct Instance {
    name: Ident,
    /// The trait, with its parameters as arguments.
    path: TokenStream,
    generics: Generics,
}

impl Instance {
    /// `item` has its mirrors already.
    pub fn of(item: &ItemTrait) -> Option<Self> {
        let ItemTrait { ident, generics, .. } = item;
        let (_, arguments, _) = generics.split_for_impl();
        let name = format_ident!("RestrictAmpInstanceOf{ident}");
        let is_generic = !tokens::parameter_names(generics).is_empty();
        is_generic.then(|| Self { name, path: quote!(#ident #arguments), generics: generics.clone() })
    }

    /// The struct, for an implementor and the type of a call's receiver.
    fn ty(&self, implementor: TokenStream, receiver: TokenStream) -> TokenStream {
        let name = &self.name;
        let lifetimes = self.generics.lifetimes().map(|parameter| &parameter.lifetime);
        let arguments = tokens::parameter_names(&self.generics);
        quote!(#name<#(#lifetimes,)* #(#arguments,)* #implementor, #receiver>)
    }

    /// What a marker says of the instance. The receiver is not known yet.
    pub fn in_marker(&self) -> TokenStream {
        self.ty(quote!(Self), quote!(()))
    }

    /// Where none of its methods fits the receiver, lookup goes on through its `Deref`.
    pub fn definition(&self) -> TokenStream {
        let Self { name, generics, .. } = self;
        let (own, fields) = (Vec::from_iter(proxy::unbounded(generics)), proxy::fields(generics));
        let parameters =
            quote!(#(#own,)* RestrictAmpSelf: ?::core::marker::Sized, RestrictAmpReceiver: ?::core::marker::Sized);
        let [bare, whole] = [quote!(()), quote!(RestrictAmpReceiver)].map(|it| self.ty(quote!(RestrictAmpSelf), it));
        quote! {
            #HIDDEN pub struct #name<#parameters>(#fields #SUPPORT::Slot<RestrictAmpSelf, RestrictAmpReceiver>);
            impl<#parameters> #SUPPORT::Receives<RestrictAmpReceiver> for #bare { type Instance = #whole; }
            #QUIET impl<#parameters> ::core::clone::Clone for #whole { fn clone(&self) -> Self { *self } }
            impl<#parameters> ::core::marker::Copy for #whole {}
            impl<#parameters> ::core::ops::Deref for #whole {
                type Target = RestrictAmpReceiver;
                fn deref(&self) -> &RestrictAmpReceiver { #SUPPORT::any() }
            }
            impl<#parameters> ::core::ops::DerefMut for #whole {
                fn deref_mut(&mut self) -> &mut RestrictAmpReceiver { #SUPPORT::any() }
            }
        }
    }

    /// The impl with the instance's form of a sibling.
    pub fn method(&self, original: &Signature, sibling: &Signature) -> Option<TokenStream> {
        let kind = &original.receiver()?.kind;
        let is_unique = matches!(kind, ReceiverKind::Reference(_, _, Some(_)));
        let path = &self.path;
        let mut generics = self.generics.clone();
        generics.params.push(parse_quote!(RestrictAmpSelf: ?::core::marker::Sized + #path));
        generics
            .params
            .push(parse_quote!(RestrictAmpReceiver: ?::core::marker::Sized + #SUPPORT::Lends<Self, #is_unique>));
        let (parameters, _, clause) = generics.split_for_impl();
        let mut forwarder = sibling.clone();
        // A blanket impl may give the instance itself the trait's sibling, which must not come first.
        forwarder.inputs[0] =
            if matches!(kind, ReceiverKind::Value) { parse_quote!(self) } else { parse_quote!(&self) };
        forwarder.generics.make_where_clause().predicates.push(parse_quote!(RestrictAmpReceiver: 'amp));
        let body = signature::forwarding(&forwarder, quote!(<Self as #path>));
        let ty = self.ty(quote!(Self), quote!(RestrictAmpReceiver));
        let item = quote!(impl #parameters #ty #clause { pub #forwarder #body });
        let item =
            tokens::map_names(item, &|name| if name == "Self" { format_ident!("RestrictAmpSelf") } else { name });
        Some(quote!(#HIDDEN #item))
    }
}
