//! Free functions.
//!
//! A free function's sibling can't be a second free function, since `use a::f as g` would not import it. So it is a method
//! of the *companion*: an enum with the function's name, which every import of the function brings along. Roughly:
//!
//! ```text
//! fn square(_: impl CalledFromAmpCode) { .. }      // a stub; a `cpu, amp` function stays as it is
//! enum square { RestrictAmp }
//! impl square { fn native(self, x: f32) -> f32 { x * x }  fn named<M>(self, _: Slot<M>) -> Named<M> { .. } }
//! impl<M> Named<M> { fn restrict_amp(self, x: f32) -> Call<f32, impl Reflect> { .. } }
//! ```
//!
//! An unmarked function can hide this one and leave its companion in sight. So a caller passes `named` the *mention*,
//! which is the value that the name has there, and the sibling compares the two.

use amp_check::catalogue::{Errors, SPECIFIER, UNSUPPORTED};
use amp_check::syntax::{attributes_named, has_attribute};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Ident, ItemFn, Signature, parse_quote};

use super::overload::Host;
use super::rewrite::{EachType, Lifetimes};
use super::sibling::Function;
use super::signature::{self, input_types};
use super::stub::Stub;
use crate::nested::HostClosures;
use crate::tokens::{self, HIDDEN, SUPPORT};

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
    // An attribute in the body, such as `//!`, means the same before it.
    item.attrs.iter_mut().for_each(|attribute| attribute.style = syn::AttrStyle::Outer);
    let ItemFn { attrs, vis, sig, block, .. } = &item;
    let name = &sig.ident;
    if sig.receiver().is_some() || name == "main" {
        errors.push(if sig.receiver().is_some() {
            let fix = "mark the impl; `#[restrict(cpu)]` there keeps its other methods on the host";
            SPECIFIER.error(name, "a method can be marked only inside a marked impl", fix)
        } else {
            let fix = "remove `#[restrict]`, and launch kernels with `parallel_for_each`";
            SPECIFIER.error(name, "`main` runs on the host", fix)
        });
        return item.into_token_stream();
    }
    let function = Function::new(attrs, sig, block, restriction, true, author, errors).with_host(host);
    let restriction = if host.is_some() { Restriction::Dual } else { restriction };
    if restriction == Restriction::Dual && signature::is_unsafe(sig) && signature::is_generic(sig) {
        let fix = "make it safe, with an `unsafe` block inside, or make it a function of a type";
        errors.push(UNSUPPORTED.error(name, "amp code does not support a generic `unsafe fn` outside an impl", fix));
    }
    let (native_signature, body) = function.native();
    let (own, native) = if restriction == Restriction::Dual {
        (quote!(#(#attrs)* #vis #native_signature #body), forwarder(&item))
    } else {
        let signature = as_method(native_signature, "native");
        let others = attrs.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let inline = (!has_attribute(attrs, "inline")).then(|| quote!(#[inline]));
        let lints =
            quote!(#[allow(dead_code, clippy::too_many_arguments, clippy::unused_self, clippy::must_use_candidate)]);
        let others = others.filter(|attribute| author == Author::User || !attribute.path().is_ident("intrinsic"));
        (Stub::of(sig).define(&item), quote!(#[doc(hidden)] #lints #inline #(#others)* #vis #signature #body))
    };
    let companion = companion(&item, &function, restriction, &native);
    quote!(#own #companion)
}

/// The library's form of a function in one of std's modules, or in another crate. The name stays that function, and gains a companion.
pub fn of_std(item: &ItemFn, module: &Ident, errors: &mut Errors) -> TokenStream {
    let ItemFn { attrs, sig, block, .. } = item;
    let name = &sig.ident;
    let function = Function::new(attrs, sig, block, Restriction::Amp, true, Author::Library, errors);
    let companion = companion(item, &function, Restriction::Dual, &forwarder(item));
    let module = if module == "libm" || module == "num_traits" { quote!(::#module) } else { quote!(::core::#module) };
    // By a glob, so that the companion hides a module of the same name, as `num_traits::pow` is too.
    let import = format_ident!("import_{name}");
    quote!(mod #import { pub use #module::#name; } pub use #import::*; #companion)
}

/// The `native` of a function that the host has too.
fn forwarder(ItemFn { attrs, vis, sig, .. }: &ItemFn) -> TokenStream {
    let name = &sig.ident;
    let arguments = signature::parameters(sig);
    let generics = tokens::parameter_names(&sig.generics);
    let signature = as_method(as_safe_as(sig, signature::with_plain_parameters(sig)), "native");
    let track = attributes_named(attrs, "track_caller");
    let call = allowed_in(sig, quote!(#name::<#(#generics),*>(#(#arguments),*)));
    quote!(#HIDDEN #(#track)* #[inline(always)] #vis #signature { #call })
}

fn companion(item: &ItemFn, function: &Function, restriction: Restriction, native: &TokenStream) -> TokenStream {
    let ItemFn { vis, sig: Signature { ident: name, .. }, .. } = item;
    let named = named(item, function, restriction);
    quote! {
        #HIDDEN #vis enum #name { RestrictAmp }
        impl #name { #native }
        #HIDDEN const _: () = {
            impl ::core::clone::Clone for #name { fn clone(&self) -> Self { *self } }
            impl ::core::marker::Copy for #name {}
            #[diagnostic::do_not_recommend]
            impl #SUPPORT::AmpFunction for #name {}
            #named
        };
    }
}

/// `RestrictAmpNamed`. Its methods are the sibling, `guard` for the guard of an `amp!` to call, and `pointer` and `by_name`
/// for the native code and the twin of a caller that passes the function by name.
fn named(item: &ItemFn, function: &Function, restriction: Restriction) -> TokenStream {
    let ItemFn { vis, sig, .. } = item;
    let name = &sig.ident;
    let mention = format_ident!("RestrictAmpMention");
    let arguments = signature::parameters(sig);
    let generics = tokens::parameter_names(&sig.generics);
    let (tied, unnamed) = with_mention(sig, restriction);
    let (inputs, output) = mentioned_signature(&tied, sig, restriction);
    let output = output.into_iter();
    let outer: Vec<_> = unnamed.iter().chain([&mention]).map(ToTokens::to_token_stream).collect();
    let sibling = as_method(with_one_lifetime(signature::sibling(&tied, &outer, None, None)), "restrict_amp");
    let own = tokens::private("own", 0);
    let own_call = allowed_in(sig, quote!(#own(#(__amp::any::<#inputs>()),*)));
    // A call settles the generic arguments, which a stub always has.
    let is_open = restriction == Restriction::Amp || signature::is_generic(sig);
    let settled = is_open.then(|| quote!(if false { __amp::never(); let _ #(: #output)* = #own_call; }));
    let description = function.description(quote! {
        let #own = #name::<#(#generics),*>;
        #settled
        if __amp::hides::<#mention, _>(#own) { return __amp::host_only::<#mention>(); }
    });
    let native = allowed_in(sig, quote!(#name::RestrictAmp.native::<#(#generics),*>(#(#arguments),*)));
    let by_name = (!signature::returns_opaque(sig) && !signature::is_unsafe(sig)).then(|| {
        let types = input_types(&tied);
        let output = &sig.output;
        let output = parse_quote!(-> fn(#(#types),*) #output);
        let mut pointer = Signature { inputs: parse_quote!(self), output, ..tied.clone() };
        let mut by_name = with_one_lifetime(signature::sibling(&pointer, &outer, None, None));
        by_name.ident = format_ident!("by_name");
        pointer.ident = format_ident!("pointer");
        let conjured = arguments.iter().map(|_| quote!(#SUPPORT::any()));
        let call = quote!(&self.restrict_amp::<#(#generics),*>(#(#conjured),*));
        let slot = tokens::private("slot", 0);
        let function = match restriction {
            Restriction::Dual if sig.abi.is_none() => quote!(#name::<#(#generics),*>),
            _ => quote!(|#(#arguments),*| #native),
        };
        quote! {
            #[inline(always)]
            #vis #pointer { #function }
            #vis #by_name {
                let #slot = #SUPPORT::slot();
                if false { #SUPPORT::never(); #SUPPORT::call(#slot, #call); }
                #SUPPORT::described(#slot)
            }
        }
    });
    let guard = as_method(as_safe_as(sig, tied), "guard");
    quote! {
        pub struct RestrictAmpNamed<M, U>(#SUPPORT::Slot<M, U>);
        impl<M, U> #SUPPORT::NamedFunction for RestrictAmpNamed<M, U> {}
        impl #name {
            #[inline(always)]
            #vis fn named<M, #(#unnamed),*>(self, _: #SUPPORT::Slot<M>) -> RestrictAmpNamed<M, (#(#unnamed,)*)> {
                RestrictAmpNamed(#SUPPORT::slot())
            }
        }
        impl<#mention, #(#unnamed),*> RestrictAmpNamed<#mention, (#(#unnamed,)*)> {
            #vis #guard { #native }
            #vis #sibling #description
            #by_name
        }
    }
}

fn as_safe_as(original: &Signature, signature: Signature) -> Signature {
    Signature { safety: original.safety.clone(), ..signature }
}

/// A call of the function from generated code, which either never runs or is as unsafe as the function.
fn allowed_in(original: &Signature, call: TokenStream) -> TokenStream {
    if signature::is_unsafe(original) { quote!(unsafe { #call }) } else { call }
}

fn as_method(mut signature: Signature, name: &str) -> Signature {
    signature.ident = format_ident!("{name}", span = signature.ident.span());
    signature.inputs.insert(0, parse_quote!(self));
    signature
}

/// The parameter types of the mention, and its result if that can be named. `named` has no `impl Trait`.
fn mentioned_signature(
    named: &Signature,
    original: &Signature,
    restriction: Restriction,
) -> (Vec<TokenStream>, Option<TokenStream>) {
    if restriction == Restriction::Amp {
        return Stub::of(original).signature();
    }
    let inputs = input_types(named).map(ToTokens::to_token_stream).collect();
    (inputs, (!signature::returns_opaque(original)).then(|| signature::result_type(original)))
}

/// The signature with `RestrictAmpMention: Fn(..)`, by which rustc infers the mention's generic arguments from the call's.
/// That bound must name each `impl Trait`. The names become parameters of the impl, so that a turbofish still fits.
fn with_mention(original: &Signature, restriction: Restriction) -> (Signature, Vec<Ident>) {
    let mut named = signature::with_plain_parameters(original);
    let mut names = Vec::new();
    let predicates = &mut named.generics.make_where_clause().predicates;
    let mut namer = EachType(|ty: &mut syn::Type| {
        if let syn::Type::ImplTrait(opaque) = ty {
            let name = format_ident!("ImplTrait{}", names.len());
            predicates.push(super::mirror_bounds::predicate(&name, &opaque.bounds));
            *ty = parse_quote!(#name);
            names.push(name);
        }
    });
    named.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
    let (inputs, output) = mentioned_signature(&named, original, restriction);
    let output = output.unwrap_or_else(|| {
        names.push(format_ident!("RestrictAmpResult"));
        quote!(RestrictAmpResult)
    });
    // An `unsafe fn` is no `Fn`. Its stub is.
    if restriction == Restriction::Amp || !signature::is_unsafe(original) {
        let bound = parse_quote!(RestrictAmpMention: ::core::ops::Fn(#(#inputs),*) -> #output);
        named.generics.make_where_clause().predicates.push(bound);
    }
    (named, names)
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
            Lifetimes::ElidedToAmp.visit_predicate_type_mut(bound);
        }
    }
    predicates.extend(named.iter().map(|lifetime| -> syn::WherePredicate { parse_quote!(#lifetime: 'amp) }));
    sibling
}
