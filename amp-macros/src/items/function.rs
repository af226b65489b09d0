//! Free functions.
//!
//! Each gets a *companion*: an enum of the same name, so that every `use` of the function brings it
//! along. Amp code calls the companion's methods. If the function is amp-only, its own name is a
//! stub that host code can't call.
//!
//! An unmarked function can hide the function and leave its companion in sight. So a caller also passes
//! its *mention*, the value that the name has there, and the sibling compares the two.

use amp_check::catalogue::{Errors, SPECIFIER};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, Ident, ItemFn, Signature, TypeParamBound, parse_quote};

use super::overload::Host;
use super::sibling::{self, Function};
use super::stub::Stub;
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
        (Stub::of(sig).define(&item), quote!(#[doc(hidden)] #lints #inline #(#others)* #vis #signature #body))
    };
    let named = named(&item, &function, restriction);
    quote! {
        #own
        #hidden #[derive(Clone, Copy)] #vis enum #name { RestrictAmp }
        impl #name { #native }
        #hidden const _: () = {
            #[diagnostic::do_not_recommend]
            impl #support::AmpFunction for #name {}
            #named
        };
    }
}

/// What the companion becomes once it is given a mention, and its methods.
fn named(item: &ItemFn, function: &Function, restriction: Restriction) -> TokenStream {
    let ItemFn { vis, sig, .. } = item;
    let (name, support, mention) = (&sig.ident, tokens::support(), format_ident!("RestrictAmpMention"));
    let (arguments, generics) = (sibling::parameters(sig), tokens::parameter_names(&sig.generics));
    let (tied, unnamed) = with_mention(sig, restriction);
    let (inputs, output) = mentioned_signature(&tied, sig, restriction);
    let output = output.into_iter();
    let outer: Vec<_> = unnamed.iter().chain([&mention]).map(ToTokens::to_token_stream).collect();
    let sibling = as_method(with_one_lifetime(sibling::signature(&tied, &outer, None, None)), "restrict_amp");
    let own = tokens::private("own", 0);
    let description = function.description(quote! {
        let #own = #name::<#(#generics),*>;
        if false {
            __amp::never();
            let _ #(: #output)* = #own(#(__amp::any::<#inputs>()),*);
        }
        if let ::core::option::Option::Some(other) = __amp::hiding::<#mention>(__amp::id_of_value(&#own)) { return other; }
    });
    let native = quote!(#name::RestrictAmp.native::<#(#generics),*>(#(#arguments),*));
    let by_name = (!sibling::returns_opaque(sig)).then(|| {
        let (types, output, mut pointer) = (input_types(&tied), &sig.output, tied.clone());
        (pointer.inputs, pointer.output) = (parse_quote!(self), parse_quote!(-> fn(#(#types),*) #output));
        let mut by_name = with_one_lifetime(sibling::signature(&pointer, &outer, None, None));
        (pointer.ident, by_name.ident) = (format_ident!("pointer"), format_ident!("by_name"));
        let conjured = arguments.iter().map(|_| quote!(#support::any()));
        let call = quote!(#support::any::<Self>().restrict_amp::<#(#generics),*>(#(#conjured),*));
        quote! {
            #[inline(always)]
            #vis #pointer { |#(#arguments),*| #native }
            #vis #by_name { #support::describe(#support::slot(), || #support::reflector(|| #call)()) }
        }
    });
    let guard = as_method(tied, "guard");
    quote! {
        pub struct RestrictAmpNamed<M, U>(#support::Slot<M, U>);
        impl<M, U> #support::NamedFunction for RestrictAmpNamed<M, U> {}
        impl #name {
            #[inline(always)]
            #vis fn named<M, #(#unnamed),*>(self, _: #support::Slot<M>) -> RestrictAmpNamed<M, (#(#unnamed,)*)> {
                RestrictAmpNamed(#support::slot())
            }
        }
        impl<#mention, #(#unnamed),*> RestrictAmpNamed<#mention, (#(#unnamed,)*)> {
            #vis #guard { #native }
            #vis #sibling #description
            #by_name
        }
    }
}

fn as_method(mut signature: Signature, name: &str) -> Signature {
    signature.ident = format_ident!("{name}", span = signature.ident.span());
    signature.inputs.insert(0, parse_quote!(self));
    signature
}

fn input_types(signature: &Signature) -> Vec<&syn::Type> {
    signature
        .inputs
        .iter()
        .filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None })
        .collect()
}

/// The parameters of the function that has the name, and its result if that can be named. `named` has no `impl Trait`.
fn mentioned_signature(
    named: &Signature,
    original: &Signature,
    restriction: Restriction,
) -> (Vec<TokenStream>, Option<TokenStream>) {
    if restriction == Restriction::Amp {
        return Stub::of(original).signature();
    }
    let inputs = input_types(named).into_iter().map(ToTokens::to_token_stream).collect();
    (inputs, (!sibling::returns_opaque(original)).then(|| sibling::result_type(original)))
}

/// The signature with the bound that settles a mention's generic parameters, and with a name for each `impl Trait`
/// that this needs. Those are the impl's parameters, since more of the function's would lengthen a turbofish.
fn with_mention(original: &Signature, restriction: Restriction) -> (Signature, Vec<Ident>) {
    let mut named = sibling::with_plain_parameters(original);
    let mut namer = OpaqueNamer::default();
    named.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
    let (inputs, output) = mentioned_signature(&named, original, restriction);
    let output = output.unwrap_or_else(|| {
        namer.names.push(format_ident!("RestrictAmpResult"));
        quote!(RestrictAmpResult)
    });
    let mention = quote!((#(#inputs),*) -> #output);
    namer.bounds.push(parse_quote!(RestrictAmpMention: ::core::ops::Fn #mention));
    named.generics.make_where_clause().predicates.extend(namer.bounds);
    (named, namer.names)
}

/// Gives a sibling's bound on the mention the lifetime `'amp` for each that is elided. Left higher-ranked, it
/// could not name an opaque result.
fn with_one_lifetime(mut sibling: Signature) -> Signature {
    let named: Vec<_> = sibling.generics.lifetimes().map(|parameter| parameter.lifetime.clone()).collect();
    let predicates = &mut sibling.generics.make_where_clause().predicates;
    for predicate in predicates.iter_mut() {
        if let syn::WherePredicate::Type(bound) = predicate
            && bound.bounded_ty.to_token_stream().to_string() == "RestrictAmpMention"
        {
            OneLifetime.visit_predicate_type_mut(bound);
        }
    }
    predicates.extend(named.iter().map(|lifetime| -> syn::WherePredicate { parse_quote!(#lifetime: 'amp) }));
    sibling
}

struct OneLifetime;

impl VisitMut for OneLifetime {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = parse_quote!('amp);
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert(parse_quote!('amp));
        syn::visit_mut::visit_type_reference_mut(self, reference);
    }
}

/// Gives each `impl Trait` argument a name.
#[derive(Default)]
struct OpaqueNamer {
    names: Vec<Ident>,
    bounds: Vec<syn::WherePredicate>,
}

impl VisitMut for OpaqueNamer {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        syn::visit_mut::visit_type_mut(self, ty);
        if let syn::Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
            let name = format_ident!("RestrictAmpArgument{}", self.names.len());
            let bounds =
                bounds.iter().filter(|bound| !matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_some()));
            self.bounds.push(parse_quote!(#name: #(#bounds)+*));
            *ty = parse_quote!(#name);
            self.names.push(name);
        }
    }
}
