//! Free functions.
//!
//! Each gets a *companion*: an enum of the same name, so that every `use` of the function brings it
//! along. Amp code calls the companion's methods. If the function is amp-only, its own name is a
//! stub that host code can't call.

use amp_check::catalogue::{Errors, SPECIFIER};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, GenericParam, ItemFn, Signature, parse_quote};

use super::overload::Host;
use super::sibling::{self, Function};
use crate::nested::HostClosures;
use crate::tokens;

/// `host` is the other half, if the function is overloaded.
pub fn expand(
    mut item: ItemFn,
    restriction: Restriction,
    host: Option<&Host>,
    author: Author,
    errors: &mut Errors,
) -> TokenStream {
    if !restriction.has_amp() {
        HostClosures.visit_block_mut(&mut item.block);
        return item.into_token_stream();
    }
    let ItemFn { attrs, vis, sig, block, .. } = &item;
    if sig.receiver().is_some() || sig.ident == "main" {
        let (problem, fix) = match sig.receiver() {
            Some(_) => (
                "a method can be marked only inside a marked impl",
                "mark the impl; `#[restrict(cpu)]` there keeps its other methods on the host",
            ),
            None => ("`main` runs on the host", "remove `#[restrict]`, and launch kernels with `parallel_for_each`"),
        };
        errors.push(SPECIFIER.error(&sig.ident, problem, fix));
        return item.into_token_stream();
    }
    let function = Function::new((attrs, sig, block), restriction, (author, true), errors).with_host(host);
    let (name, (native_signature, body), support, hidden) =
        (&sig.ident, function.native(), tokens::support(), tokens::hidden());
    let restriction = if host.is_some() { Restriction::Dual } else { restriction };
    let arguments = sibling::parameters(sig);
    let generics = tokens::parameter_names(&sig.generics);
    let turbofish = quote!(::<#(#generics),*>);

    let (own, native) = if restriction == Restriction::Dual {
        let (signature, track) = (
            as_method(sibling::with_plain_parameters(sig), "native"),
            attrs.iter().filter(|a| a.path().is_ident("track_caller")),
        );
        (
            quote!(#(#attrs)* #vis #native_signature #body),
            quote!(#hidden #(#track)* #[inline(always)] #vis #signature { #name #turbofish(#(#arguments),*) }),
        )
    } else {
        let (signature, others) =
            (as_method(native_signature, "native"), attrs.iter().filter(|attribute| !attribute.path().is_ident("doc")));
        let inline = (!attrs.iter().any(|attribute| attribute.path().is_ident("inline"))).then(|| quote!(#[inline]));
        let lints =
            quote!(#[allow(dead_code, clippy::too_many_arguments, clippy::unused_self, clippy::must_use_candidate)]);
        let others = others.filter(|attribute| author == Author::User || !attribute.path().is_ident("intrinsic"));
        (stub(&item), quote!(#[doc(hidden)] #lints #inline #(#others)* #vis #signature #body))
    };
    let (guard, description) = (guard_signature(sig, restriction), function.description());
    let sibling = as_method(sibling::signature(sig, &[], None, None), "restrict_amp");
    quote! {
        #own
        #hidden #[derive(Clone, Copy)] #vis enum #name { RestrictAmp }
        #[diagnostic::do_not_recommend]
        impl #support::AmpFunction for #name {}
        impl #name {
            #native
            #hidden #vis #guard { self.native #turbofish(#(#arguments),*) }
            #hidden #vis #sibling #description
        }
    }
}

fn as_method(mut signature: Signature, name: &str) -> Signature {
    signature.ident = format_ident!("{name}", span = signature.ident.span());
    signature.inputs.insert(0, parse_quote!(self));
    signature
}

/// A function, so that a variable may share its name. Its bound is on an argument where there is
/// one, so that the name can be mentioned.
fn stub(item: &ItemFn) -> TokenStream {
    let (name, vis, support, quiet) = (&item.sig.ident, &item.vis, tokens::support(), tokens::quiet());
    let docs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let refusal = quote!(#support::CalledFromAmpCode<#name>);
    let bounds =
        (0..item.sig.inputs.len()).map(|k| if k == 0 { refusal.clone() } else { quote!(::core::marker::Sized) });
    let result = item.sig.inputs.is_empty().then_some(&refusal).into_iter();
    quote!(#(#docs)* #quiet #vis fn #name<R #(: #result)*>(#(_: impl #bounds),*) -> R { #support::any() })
}

/// What an `amp!` closure's guard calls. The closure mentions the function by name, in case that is
/// a variable, and the first parameter here settles the generic parameters of that mention.
fn guard_signature(original: &Signature, restriction: Restriction) -> Signature {
    let (mut guard, support) = (sibling::with_plain_parameters(original), tokens::support());
    let mut namer = OpaqueNamer(Vec::new());
    guard.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
    guard.generics.params.extend(namer.0);
    let types =
        guard.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(&typed.ty) } else { None });
    let mention = match (restriction, guard.inputs.len()) {
        (Restriction::Amp, 0) => quote!(() -> #support::Witness),
        (Restriction::Amp, _) => {
            let units = types.skip(1).map(|_| quote!(()));
            quote!((#support::Witness, #(#units),*))
        }
        _ if sibling::returns_opaque(original) => {
            let mention = quote!((#(#types),*) -> RestrictAmpResult);
            guard.generics.params.push(parse_quote!(RestrictAmpResult));
            mention
        }
        _ => {
            let output = &original.output;
            quote!((#(#types),*) #output)
        }
    };
    guard.inputs.insert(0, parse_quote!(_: #support::Slot<impl ::core::ops::Fn #mention>));
    as_method(guard, "guard")
}

/// Gives each `impl Trait` argument a named parameter.
struct OpaqueNamer(Vec<GenericParam>);

impl VisitMut for OpaqueNamer {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        syn::visit_mut::visit_type_mut(self, ty);
        if let syn::Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
            let name = format_ident!("RestrictAmpArgument{}", self.0.len());
            self.0.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        }
    }
}
