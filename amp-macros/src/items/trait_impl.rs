//! Impls of traits.
//!
//! The attribute emits the impl with a call of the trait's own macro inside. That calls back to
//! [`siblings`] with the names of the trait's amp methods.

use amp_check::catalogue::{Errors, TRAIT_MISMATCH};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Ident, ImplItem, ItemImpl, Path};

use super::mirror::{self, AddMirrors};
use super::sibling::{self, Function};
use super::{conditions, hiding, overload, trait_definition};
use crate::tokens;

pub fn expand(mut item: ItemImpl, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let (original, mut path) = (item.clone(), trait_path(&item).clone());
    let (mut has_amp_method, hosts) = (false, overload::take_hosts(&mut item.items, restriction, errors));
    let is_drop = path.segments.last().is_some_and(|last| last.ident == "Drop");
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        has_amp_method |= restriction.has_amp();
        let function = Function::method(method, restriction, Author::User, errors);
        (method.sig, method.block) = function.with_host(hosts.get(&method.sig.ident)).native();
        if is_drop && restriction.has_amp() {
            let support = tokens::support();
            method.block.stmts.insert(0, syn::parse_quote!(if #support::skips_drops() { return; }));
        }
    }
    if mirror::is_implementable(&path) {
        let mirror = has_amp_method.then(|| mirror::implement(&original, restriction, Author::User, errors));
        let confirmed = has_amp_method.then(|| tokens::confirm_std_path(&path, tokens::Namespaces::Types));
        return quote!(#item #mirror #confirmed);
    }
    if restriction.has_amp() || has_amp_method {
        AddMirrors.visit_generics_mut(&mut item.generics);
    }
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    let (support, quiet) = (tokens::support(), tokens::quiet());
    item.items.push(ImplItem::Verbatim(quote!(restrict_amp_trait! { #support::trait_impl; (#restriction) #original })));
    // The inner import has a macro only if the trait is marked.
    quote! {
        const _: () = {
            #quiet use #support::unmarked_trait as restrict_amp_trait;
            const _: () = {
                #quiet use #path as restrict_amp_trait;
                #item
            };
        };
    }
}

fn trait_path(item: &ItemImpl) -> &Path {
    &item.trait_.as_ref().expect("only impls of traits come here").0
}

fn parse_impl(input: ParseStream) -> syn::Result<(Restriction, ItemImpl)> {
    let list;
    syn::parenthesized!(list in input);
    let (restriction, item): (_, ItemImpl) = (Restriction::parse(list.parse()?, quote!())?, input.parse()?);
    if item.trait_.is_some() { Ok((restriction, item)) } else { Err(input.error("expected an impl of a trait")) }
}

fn parse_names(input: ParseStream) -> syn::Result<Vec<Ident>> {
    let list;
    syn::bracketed!(list in input);
    std::iter::from_fn(|| (!list.is_empty()).then(|| list.parse())).collect()
}

/// Each method, with the restriction that applies to it.
fn methods(item: &ItemImpl, enclosing: Restriction) -> impl Iterator<Item = (&syn::ImplItemFn, Restriction)> {
    item.items.iter().filter_map(move |member| {
        let ImplItem::Fn(method) = member else { return None };
        Some((method, Restriction::written(&method.attrs).unwrap_or(enclosing)))
    })
}

pub fn siblings(input: TokenStream) -> syn::Result<TokenStream> {
    let parse =
        |input: ParseStream| Ok((parse_names(input)?, parse_names(input)?, parse_names(input)?, parse_impl(input)?));
    let (plain, generic, dual, (restriction, mut item)) = parse.parse2(tokens::unwrap_blocks(input))?;
    // The attribute has reported the errors in pairs and in bodies.
    let hosts = overload::take_hosts(&mut item.items, restriction, &mut Errors::default());
    let (path, support, hidden) = (trait_path(&item), tokens::support(), tokens::hidden());
    let outer = [mirror::type_arguments(path), vec![quote!(Self)]].concat();
    let is_amp = restriction.has_amp() || methods(&item, restriction).any(|(_, own)| own.has_amp());
    let mut output = TokenStream::new();
    for name in &dual {
        let is_amp_only = |(method, own): (&syn::ImplItemFn, _)| method.sig.ident == *name && own == Restriction::Amp;
        let side = sibling::side(!hosts.contains_key(name) && methods(&item, restriction).any(is_amp_only));
        let name = trait_definition::side_name(name);
        output.extend(quote!(#hidden type #name = #side;));
    }
    for (method, own) in methods(&item, restriction)
        .filter(|(method, _)| plain.iter().chain(&generic).any(|name| *name == method.sig.ident))
    {
        if is_amp && !own.has_amp() {
            let problem =
                format!("the trait promises that `{}` is restrict(amp), but here it is not", method.sig.ident);
            let fix = "give it the impl's restriction, or mark it `#[restrict(cpu)]` in the trait";
            output.extend(TRAIT_MISMATCH.error(&method.sig.ident, problem, fix).into_compile_error());
        }
        let signature = trait_definition::signature(&method.sig, &outer, path, &dual);
        let description = Function::method(method, own, Author::User, &mut Errors::default())
            .within(&item.generics)
            .description_in_trait();
        let conditions = conditions(&method.attrs);
        output.extend(quote!(#conditions #hidden #signature #description));
    }
    let [for_plain, for_generic] =
        if is_amp { hiding::vouch(&item, path) } else { [(); 2].map(|()| quote!(#support::HostImpl<Self>)) };
    let checks = is_amp.then(|| hiding::checks(&item, path, &plain, &generic));
    Ok(
        quote!(type AMP0011_MarkThisImplWithRestrict = #for_plain; type RestrictAmpGeneric = #for_generic; #output #checks),
    )
}

pub fn unmarked(input: TokenStream) -> syn::Result<TokenStream> {
    let parse =
        |input: ParseStream| Ok((input.parse::<Path>()?, input.parse::<syn::Token![;]>()?, parse_impl(input)?).2);
    let (restriction, item) = parse.parse2(tokens::unwrap_blocks(input))?;
    if !methods(&item, restriction).any(|(_, own)| own.has_amp()) {
        return Ok(TokenStream::new());
    }
    let path = trait_path(&item);
    let name = path.segments.last().map(|last| last.ident.to_token_stream());
    let problem = format!("amp code can't use the trait `{}`, since it is not marked", name.unwrap_or_default());
    let fix = "mark the trait with `#[restrict(cpu, amp)]`; if it is not yours, make this impl `#[restrict(cpu)]`. \
               docs/language.md lists the traits of std that amp code has";
    Err(TRAIT_MISMATCH.error(path, problem, fix))
}
