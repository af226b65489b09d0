//! Traits.
//!
//! Besides a sibling for each method, a marked trait gets a macro of its own name. An impl calls
//! it to learn the trait's methods, including those it does not override.

use amp_check::catalogue::Errors;
use amp_check::{Author, Restriction};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Ident, ItemTrait, Signature, TraitItem, parse_quote};

use super::instances::Instance;
use super::mirror_bounds::AddMirrors;
use super::sibling::Function;
use super::{conditions, hiding, overload, signature, sizes};
use crate::nested::HostClosures;
use crate::tokens::{self, HIDDEN, SUPPORT};

/// The trait's amp methods, which its macro passes on as three lists in brackets, before whether it is open.
#[derive(Default)]
pub struct MethodNames {
    pub plain: Vec<Ident>,
    pub generic: Vec<Ident>,
    /// Those of either kind that the host may call too.
    pub dual: Vec<Ident>,
}

pub fn expand(mut item: ItemTrait, restriction: Restriction, errors: &mut Errors) -> TokenStream {
    let name = &item.ident;
    let (_, arguments, _) = item.generics.split_for_impl();
    let path = quote!(#name #arguments);
    let outer = [tokens::type_parameters(&item.generics), vec![quote!(Self)]].concat();
    let hosts = overload::take_hosts(&mut item.items, restriction, errors);
    let is_open = sizes::is_open(&item);
    // `Self: Sized` keeps the trait usable as `dyn` on the host.
    let sized = quote!(Self: ::core::marker::Sized);
    let unless_open = (!is_open).then(|| quote!(where #sized));
    let mut with_mirrors = ItemTrait { items: Vec::new(), ..item.clone() };
    AddMirrors::to_generics(&mut with_mirrors.generics);
    let instance = Instance::of(&with_mirrors);
    let mut beside = Vec::from_iter(instance.as_ref().map(Instance::definition));
    let mut siblings = TokenStream::new();
    let mut names = MethodNames::default();
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let restriction = errors.keep(Restriction::take(&mut method.attrs)).flatten().unwrap_or(restriction);
        if !restriction.has_amp() {
            method.default.iter_mut().for_each(|body| HostClosures.visit_block_mut(body));
            continue;
        }
        let host = hosts.get(&method.sig.ident);
        if restriction == Restriction::Dual || host.is_some() {
            let name = side_name(&method.sig.ident);
            siblings.extend(quote!(#HIDDEN type #name #unless_open;));
            names.dual.push(method.sig.ident.clone());
        }
        if signature::is_generic(&method.sig) { &mut names.generic } else { &mut names.plain }
            .push(method.sig.ident.clone());
        let description = match &method.default {
            Some(body) => {
                let function =
                    Function::new(&method.attrs, &method.sig, body, restriction, false, Author::User, errors);
                let function = function.within(&item.generics).with_host(host);
                let description = function.description_in_trait();
                let (signature, body) = function.native();
                method.sig = signature;
                method.default = Some(body);
                description
            }
            None => {
                errors.keep(amp_check::check_signature(&method.sig));
                quote!(;)
            }
        };
        let clause = (!is_open || signature::moves_self(&method.sig)).then_some(&sized);
        let mut sibling = sibling_signature(&method.sig, &outer, &path, &names.dual);
        sibling
            .generics
            .make_where_clause()
            .predicates
            .extend(clause.map(|it| -> syn::WherePredicate { parse_quote!(#it) }));
        let conditions = conditions(&method.attrs);
        let prefix = quote!(#conditions #HIDDEN);
        let through = instance.as_ref().map(Instance::in_marker);
        let marker = signature::marker_in(through, &method.sig, Some(quote!(Self)), quote!(where #clause)).into_iter();
        let forwarder = instance.as_ref().and_then(|it| it.method(&method.sig, &sibling));
        beside.extend(forwarder.map(|it| quote!(#conditions #it)));
        siblings.extend(quote!(#prefix #sibling #description #(#prefix #marker)*));
    }
    if !restriction.has_amp() && siblings.is_empty() {
        return item.into_token_stream();
    }
    add_mirrors(&mut item);
    let assumption = hiding::without_marked_impls();
    let sized_checks = (!is_open).then_some(&sized).into_iter();
    // An unmarked impl lacks these, and rustc lists them first by name.
    item.items.push(TraitItem::Verbatim(quote! {
        #HIDDEN type AMP0011_MarkThisImplWithRestrict #unless_open;
        #HIDDEN type RestrictAmpGeneric #unless_open;
        #HIDDEN fn restrict_amp_checks() where #(#sized_checks,)* #assumption {}
        #siblings
    }));
    let own_macro = own_macro(&item, names);
    quote!(#item #own_macro #(#beside)*)
}

/// The signature of a method's sibling, in the trait and in its impls. Through associated types, an
/// impl says whether it has checked that nothing hides the method, and whether the host may call it.
pub fn sibling_signature(method: &Signature, outer: &[TokenStream], path: &impl ToTokens, dual: &[Ident]) -> Signature {
    let hiding = if signature::is_generic(method) {
        quote!(RestrictAmpGeneric)
    } else {
        quote!(AMP0011_MarkThisImplWithRestrict)
    };
    let name = side_name(&method.ident);
    let side = if dual.contains(&method.ident) { quote!(<Self as #path>::#name) } else { signature::side(true) };
    signature::sibling(method, outer, Some(quote!(<Self as #path>::#hiding)), Some(side))
}

pub fn side_name(method: &Ident) -> Ident {
    format_ident!("restrict_amp_side_{}", method.unraw())
}

fn add_mirrors(item: &mut ItemTrait) {
    AddMirrors::ToParameter.extend(&mut item.supertraits);
    // Generic amp code can read a constant only if it knows its type to be a device type.
    let is_own_constant =
        |member: &TraitItem| matches!(member, TraitItem::Const(it) if it.ty.to_token_stream().to_string() == "Self");
    if item.items.iter().any(is_own_constant) {
        item.supertraits.push(parse_quote!(#SUPPORT::Data));
    }
    AddMirrors::to_generics(&mut item.generics);
    for member in &mut item.items {
        if let TraitItem::Type(associated) = member {
            AddMirrors::ToOpaqueType.extend(&mut associated.bounds);
        }
    }
}

fn own_macro(item: &ItemTrait, MethodNames { plain, generic, dual }: MethodNames) -> TokenStream {
    let ItemTrait { ident: name, vis: visibility, .. } = item;
    let is_open = sizes::is_open(item);
    // An exported macro lands at the crate's root, where its name must be unique.
    let unique = format_ident!("restrict_amp_{:x}", tokens::fingerprint(&format!("{name} {:?}", Span::call_site())));
    let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #HIDDEN #export #[allow(non_local_definitions)]
        macro_rules! #unique {
            ($callback:path; $($rest:tt)*) => { $callback! { [#(#plain)*] [#(#generic)*] [#(#dual)*] #is_open $($rest)* } };
        }
        #HIDDEN #visibility use #unique as #name;
    }
}
