//! Impls of traits.
//!
//! The attribute emits the impl with a call of the trait's own macro inside. That calls back to
//! [`siblings`] with the names of the trait's amp methods. If the trait has no macro, [`unmarked`] stands in, and a second
//! call beside the impl makes its proxy.

use amp_check::catalogue::{Errors, TRAIT_MISMATCH, UNSUPPORTED};
use amp_check::input::unwrap_blocks;
use amp_check::syntax::{last_name, parse_all};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, ImplItem, ItemImpl, Path};

use super::mirror_bounds::{AddMirrors, type_arguments};
use super::sibling::Function;
use super::sizes::{self, Reach};
use super::trait_definition::{self, MethodNames};
use super::{conditions, hiding, mirror, overload, proxy, rewrite, signature};
use crate::num_traits;
use crate::std_traits::is_implementable;
use crate::tokens::{self, HIDDEN, QUIET, SUPPORT};

pub fn expand(mut item: ItemImpl, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    rewrite::name_trait_lifetimes(&mut item);
    rewrite::name_number(&mut item);
    let original = item.clone();
    let path = trait_path(&original);
    let hosts = overload::take_hosts(&mut item.items, restriction, errors);
    // Its `len` is provided.
    let mut has_amp_method = last_name(path) == "ExactSizeIterator" && restriction.has_amp();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        has_amp_method |= restriction.has_amp();
        let function = Function::method(method, restriction, Author::User, errors);
        (method.sig, method.block) = function.with_host(hosts.get(&method.sig.ident)).native();
        if last_name(path) == "Drop" && restriction.has_amp() {
            method.block.stmts.insert(0, syn::parse_quote!(if #SUPPORT::skips_drops() { return; }));
        }
    }
    if is_implementable(&last_name(path).to_string()) {
        let mirror = has_amp_method.then(|| mirror::implement(&original, restriction, Author::User, errors));
        let confirmed = has_amp_method.then(|| tokens::confirm_std_path(path, tokens::Namespaces::Types));
        return quote!(#item #mirror #confirmed);
    }
    if restriction.has_amp() || has_amp_method {
        AddMirrors::to_generics(&mut item.generics);
    }
    let path = tokens::without_arguments(path);
    item.items.push(ImplItem::Verbatim(quote!(restrict_amp_trait! { #SUPPORT::trait_impl; (#restriction) #original })));
    // The inner import has a macro only if the trait is marked.
    quote! {
        const _: () = {
            #QUIET use #SUPPORT::unmarked_trait as restrict_amp_trait;
            const _: () = {
                #QUIET use #path as restrict_amp_trait;
                #item
                // In the import's own block, rustc would wait for this to expand.
                const _: () = { restrict_amp_trait! { #SUPPORT::trait_impl; beside (#restriction) #original } };
            };
        };
    }
}

fn trait_path(item: &ItemImpl) -> &Path {
    &item.trait_.as_ref().expect("only impls of traits come here").0
}

/// The impl, if this is the call in the place that is wanted: beside it, or inside it.
fn parse_impl(input: ParseStream, wants_beside: bool) -> syn::Result<Option<(Restriction, ItemImpl)>> {
    let is_beside = input.parse::<Option<Ident>>()?.is_some();
    let list;
    syn::parenthesized!(list in input);
    let restriction = Restriction::parse(list.parse()?, quote!())?;
    let tokens = input.parse()?;
    if is_beside != wants_beside {
        return Ok(None);
    }
    let item: ItemImpl = syn::parse2(unwrap_blocks(tokens))?;
    if item.trait_.is_some() { Ok(Some((restriction, item))) } else { Err(input.error("expected an impl of a trait")) }
}

fn parse_names(input: ParseStream) -> syn::Result<Vec<Ident>> {
    let list;
    syn::bracketed!(list in input);
    parse_all(&list)
}

/// Each method, with the restriction that applies to it.
fn methods(item: &ItemImpl, enclosing: Restriction) -> impl Iterator<Item = (&syn::ImplItemFn, Restriction)> {
    super::methods(item).map(move |method| (method, Restriction::written(&method.attrs).unwrap_or(enclosing)))
}

pub fn siblings(input: TokenStream) -> syn::Result<TokenStream> {
    let parse = |input: ParseStream| {
        let names = MethodNames { plain: parse_names(input)?, generic: parse_names(input)?, dual: parse_names(input)? };
        Ok((names, input.parse::<syn::LitBool>()?.value, parse_impl(input, false)?))
    };
    let (MethodNames { plain, generic, dual }, is_open, Some((restriction, mut item))) = parse.parse2(input)? else {
        return Ok(TokenStream::new());
    };
    // The attribute has reported the errors in pairs and in bodies.
    let hosts = overload::take_hosts(&mut item.items, restriction, &mut Errors::default());
    let path = trait_path(&item);
    // Any other single name may be a constant's. If it is a type's, that outlives everything.
    let may_borrow = |argument: &TokenStream| {
        syn::parse2::<Ident>(argument.clone())
            .ok()
            .is_none_or(|name| item.generics.type_params().any(|it| it.ident == name))
    };
    let outer: Vec<_> = type_arguments(path).into_iter().filter(may_borrow).chain([quote!(Self)]).collect();
    let is_amp = restriction.has_amp() || methods(&item, restriction).any(|(_, own)| own.has_amp());
    let mut output = TokenStream::new();
    let implemented = last_name(path);
    let reach = Reach::of(&item, implemented);
    let needs_open = matches!(&reach, Reach::Needs(traits) if traits.contains(implemented))
        || sizes::of_targets(&item.generics).contains(implemented);
    let is_refused = is_amp && !is_open && needs_open;
    if is_refused {
        let problem =
            format!("amp code can't call `{implemented}` on a type that may be unsized, since the trait may be `dyn`");
        let fix = format!(
            "write `trait {implemented}: amp::Unsized`; if the host needs `dyn {implemented}`, keep this impl to sized types, or mark it `#[restrict(cpu)]`"
        );
        output.extend(UNSUPPORTED.error(&item.self_ty, problem, fix).into_compile_error());
    }
    // All that a closed trait adds has `Self: Sized`, which an impl for an unsized type leaves out.
    if !is_open && sizes::is_unsized(&item.self_ty) {
        return Ok(output);
    }
    let sized: Option<syn::WherePredicate> =
        (!is_open && matches!(reach, Reach::Blanket(_))).then(|| syn::parse_quote!(Self: ::core::marker::Sized));
    let clause = sized.as_ref().map(|sized| quote!(where #sized));
    for name in &dual {
        let is_amp_only = |(method, own): (&syn::ImplItemFn, _)| method.sig.ident == *name && own == Restriction::Amp;
        let side = signature::side(!hosts.contains_key(name) && methods(&item, restriction).any(is_amp_only));
        let name = trait_definition::side_name(name);
        output.extend(quote!(#HIDDEN type #name = #side #clause;));
    }
    let is_promised = |name: &Ident| plain.contains(name) || generic.contains(name);
    for (method, own) in methods(&item, restriction).filter(|(method, _)| is_promised(&method.sig.ident)) {
        if is_amp && !own.has_amp() {
            let problem =
                format!("the trait promises that `{}` is restrict(amp), but here it is not", method.sig.ident);
            let fix = "give it the impl's restriction, or mark it `#[restrict(cpu)]` in the trait";
            output.extend(TRAIT_MISMATCH.error(&method.sig.ident, problem, fix).into_compile_error());
        }
        let mut signature = trait_definition::sibling_signature(&method.sig, &outer, path, &dual);
        signature.generics.make_where_clause().predicates.extend(sized.clone());
        // A refused body would add errors of its own.
        let own = if is_refused { Restriction::Cpu } else { own };
        let function = Function::method(method, own, Author::User, &mut Errors::default());
        let description = function.within(&item.generics).description_in_trait();
        let conditions = conditions(&method.attrs);
        output.extend(quote!(#conditions #HIDDEN #signature #description));
    }
    let [for_plain, for_generic] = if is_amp {
        hiding::coverage(&item, path, &[&*plain, &*generic].concat())
    } else {
        [(); 2].map(|()| quote!(#SUPPORT::HostImpl<Self>))
    };
    let checks = is_amp.then(|| hiding::checks(&item, path, &plain, &generic));
    let coverage = quote!(type AMP0011_MarkThisImplWithRestrict = #for_plain #clause; type RestrictAmpGeneric = #for_generic #clause;);
    Ok(quote!(#coverage #output #checks))
}

pub fn unmarked(input: TokenStream) -> syn::Result<TokenStream> {
    let parse =
        |input: ParseStream| Ok((input.parse::<Path>()?, input.parse::<syn::Token![;]>()?, parse_impl(input, true)?).2);
    let Some((restriction, item)) = parse.parse2(input)? else { return Ok(TokenStream::new()) };
    let is_amp = methods(&item, restriction).all(|(_, own)| own.has_amp());
    let mirror = num_traits::mirror_impl(&item, type_arguments(trait_path(&item))).filter(|_| is_amp);
    // The attribute has reported the errors.
    let mirror = mirror.map(|mirror| mirror::implement(&mirror, restriction, Author::User, &mut Errors::default()));
    let proxy = proxy::expand(item, restriction);
    Ok(quote!(#proxy #mirror))
}
