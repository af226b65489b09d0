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
    let named = named(&item, &function, restriction);
    // This variant hides the function where it is mentioned, for one whose mention could not be inferred.
    let decoy = is_unmentionable(sig, restriction).then(|| quote!(__amp_companion));
    quote! {
        #own
        #hidden #[derive(Clone, Copy)] #vis enum #name { RestrictAmp, #decoy }
        impl #name { #native }
        #hidden const _: () = {
            #[diagnostic::do_not_recommend]
            impl #support::AmpFunction for #name {}
            #named
        };
    }
}

/// Whether a mention's signature leaves some of its generic parameters open, and a turbofish could not.
fn is_unmentionable(signature: &Signature, restriction: Restriction) -> bool {
    let (names, inputs, output) = (tokens::parameter_names(&signature.generics), &signature.inputs, &signature.output);
    let text = quote!(#inputs #output).to_string().replace("::", " :: ");
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').filter(|it| !it.is_empty()).collect();
    let settles = |name: &&syn::Ident| {
        let is_own = |k: usize| *name == words[k] && !words.get(k + 1).is_some_and(|next| ["::", "as"].contains(next));
        (0..words.len()).any(is_own)
    };
    restriction == Restriction::Dual && !names.is_empty() && (words.contains(&"impl") || !names.iter().all(settles))
}

/// What the companion becomes once it is given a mention, and its methods.
fn named(item: &ItemFn, function: &Function, restriction: Restriction) -> TokenStream {
    let ItemFn { vis, sig, .. } = item;
    let (name, support, mention) = (&sig.ident, tokens::support(), quote!(RestrictAmpMention));
    let (arguments, generics) = (sibling::parameters(sig), tokens::parameter_names(&sig.generics));
    let (guard, bound) = with_mention(sig, restriction);
    let is_unmentionable = is_unmentionable(sig, restriction);
    let fallback = if is_unmentionable { mention.clone() } else { quote!(impl ::core::marker::Sized) };

    // Naming an `impl Trait` argument would lengthen a turbofish.
    let is_tied = !is_unmentionable && (restriction == Restriction::Amp || sibling::is_generic(sig));
    let mut tied = if generics.is_empty() && is_tied { guard.clone() } else { sibling::with_plain_parameters(sig) };
    let tie = is_tied.then_some(&bound);
    tied.generics.make_where_clause().predicates.extend(tie.cloned());
    let outer = std::slice::from_ref(&mention);
    let sibling = as_method(sibling::signature(&tied, outer, None, None), "restrict_amp");
    let description = function.description(quote! {
        if let ::core::option::Option::Some(other) = __amp::hiding::<#name, #mention>() { return other; }
    });

    let by_name = (!sibling::returns_opaque(sig)).then(|| {
        let (types, output) = (input_types(&guard), &sig.output);
        let mut pointer = guard.clone();
        (pointer.inputs, pointer.output) = (parse_quote!(self), parse_quote!(-> fn(#(#types),*) #output));
        pointer.generics.make_where_clause().predicates.extend(tie.cloned());
        let mut by_name = sibling::signature(&pointer, outer, None, None);
        (pointer.ident, by_name.ident) = (format_ident!("pointer"), format_ident!("by_name"));
        let own = tokens::parameter_names(&tied.generics);
        let conjured = arguments.iter().map(|_| quote!(#support::any()));
        let call = quote!(#support::any::<Self>().restrict_amp::<#(#own),*>(#(#conjured),*));
        (pointer, by_name, call)
    });
    // With a turbofish that has no name for them, its `impl Trait` arguments could not be inferred.
    let by_name = by_name.filter(|_| tied.generics.params.len() == guard.generics.params.len()).map(|(pointer, by_name, call)| {
        quote! {
            #[inline(always)]
            #vis #pointer { |#(#arguments),*| #name::RestrictAmp.native::<#(#generics),*>(#(#arguments),*) }
            #vis #by_name { #support::describe(#support::slot(), || #support::reflector(|| #call)()) }
        }
    });
    let mut guard = as_method(guard, "guard");
    guard.generics.make_where_clause().predicates.push(bound);
    quote! {
        pub struct RestrictAmpNamed<M>(#support::Slot<M>);
        impl<M> #support::probes::NamedFunction for RestrictAmpNamed<M> {}
        impl #name {
            #[inline(always)]
            #vis fn named<#mention>(self, _: #support::Slot<#mention>, _: #support::Slot<#fallback>) -> RestrictAmpNamed<#mention> {
                RestrictAmpNamed(#support::slot())
            }
        }
        impl<#mention> RestrictAmpNamed<#mention> {
            #vis #guard { #name::RestrictAmp.native::<#(#generics),*>(#(#arguments),*) }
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

fn input_types(signature: &Signature) -> Vec<&syn::Type> {
    signature.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None }).collect()
}

/// The signature with a name for each `impl Trait` argument, and the bound that settles a mention's generic parameters.
fn with_mention(original: &Signature, restriction: Restriction) -> (Signature, syn::WherePredicate) {
    let (mut named, support) = (sibling::with_plain_parameters(original), tokens::support());
    let mut namer = OpaqueNamer(Vec::new());
    named.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));
    named.generics.params.extend(namer.0);
    let (types, output) = (input_types(&named), &original.output);
    let mention = match (restriction, types.len()) {
        (Restriction::Amp, 0) => quote!(() -> #support::Witness),
        (Restriction::Amp, _) => {
            let units = types.iter().skip(1).map(|_| quote!(()));
            quote!((#support::Witness, #(#units),*))
        }
        _ if sibling::returns_opaque(original) => {
            let mention = quote!((#(#types),*) -> RestrictAmpResult);
            named.generics.params.push(parse_quote!(RestrictAmpResult));
            mention
        }
        _ => quote!((#(#types),*) #output),
    };
    (named, parse_quote!(RestrictAmpMention: ::core::ops::Fn #mention))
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
