//! Impls of std's traits.
//!
//! A sibling can't be added to such a trait, so the library has a *mirror* of each, which holds only siblings. A marked
//! impl implements both:
//!
//! ```text
//! impl Add for V       { fn add(self, other: V) -> V { .. } }
//! impl AddMirror for V { fn _amp_add(self, other: V) -> Call<V, impl Reflect> { .. } }
//! ```

mod overrides;

use amp_check::catalogue::{Errors, UNSUPPORTED};
use amp_check::syntax::last_name;
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, ItemImpl};

use super::mirror_bounds::{AddMirrors, mirror_of, type_arguments};
use super::sibling::Function;
use super::{conditions, default_numbers, hiding, overload, signature};
use crate::std_traits::{may_define, mirrored, operator_method, split};
use crate::tokens::{HIDDEN, SUPPORT};

/// The impl of the mirror for an impl of a trait of std. The library may also name a mirror itself.
pub fn implement(item: &ItemImpl, restriction: Restriction, author: Author, errors: &mut Errors) -> TokenStream {
    let Some((path, _)) = &item.trait_ else { return quote!() };
    let name = &*last_name(path).to_string();
    let mirror = mirror_of(path).unwrap_or(path.clone());
    let outer = [vec![quote!(Self)], type_arguments(path), item_type(name)].concat();
    let side = matches!(name, "Clone" | "Default").then(|| quote!(<Self as #mirror>::Side));
    // The attribute has reported a user's errors in pairs and in bodies.
    let mut repeated = Errors::default();
    let mut members = item.items.clone();
    let hosts = overload::take_hosts(&mut members, restriction, &mut repeated);
    let mut siblings = TokenStream::new();
    let mut is_amp_only = false;
    for member in &members {
        let ImplItem::Fn(method) = member else {
            let belongs_to_mirror = author == Author::Library && matches!(member, ImplItem::Const(_));
            siblings.extend(belongs_to_mirror.then(|| member.to_token_stream()));
            continue;
        };
        if author == Author::User && !may_define(name, &method.sig.ident.to_string()) {
            let problem = format!("amp code does not support overriding `{}` of `{name}`", method.sig.ident);
            errors.push(UNSUPPORTED.error(&method.sig.ident, problem, "remove it"));
            continue;
        }
        let own = Restriction::written(&method.attrs).unwrap_or(restriction);
        let errors = if author == Author::Library { &mut *errors } else { &mut repeated };
        let host = hosts.get(&method.sig.ident);
        let function = Function::method(method, own, author, errors).within(&item.generics).with_host(host);
        is_amp_only |= function.is_amp_only();
        let signature = signature::sibling(&method.sig, &outer, None, side.clone()).into_token_stream();
        siblings.extend([conditions(&method.attrs), signature, function.description_in_trait()]);
    }
    let side = side.map(|_| signature::side(is_amp_only)).into_iter();
    let checks = mirrored(name).filter(|known| !known.callable.is_empty() && author != Author::Library).map(|known| {
        let [plain, generic] =
            split(known.callable).map(|all| Vec::from_iter(all.iter().map(|it| format_ident!("{it}"))));
        hiding::checks(item, path, &plain, &generic)
    });
    let has_ne = (name == "PartialEq" && super::methods(item).any(|method| method.sig.ident == "ne")).then(|| {
        quote!(
            const HAS_NE: bool = true;
        )
    });
    let is_hidden = operator_method(name).filter(|_| author != Author::Library).and_then(|method| {
        let methods: &[_] = if name == "PartialEq" { &["eq", "ne"] } else { &[&*method] };
        hiding::is_hidden(item, methods).map(|is_hidden| quote!(const IS_HIDDEN: bool = #is_hidden;))
    });
    let overrides = (author == Author::User).then(|| overrides::members(item, name));
    let members = quote!(#siblings #overrides #(type Side = #side;)* #has_ne #is_hidden #checks);
    let own = impl_like(item, &mirror, members);
    let extra = extra_impl(item, name, outer.get(1).unwrap_or(&outer[0]), is_amp_only);
    let defaults = author == Author::User && !is_operator(name) && !matches!(name, "PartialOrd" | "Drop" | "Into");
    let defaults = defaults.then(|| default_numbers::checks(item, path, &mirror));
    quote!(#own #extra #defaults)
}

fn is_operator(name: &str) -> bool {
    operator_method(name).is_some()
}

/// What the probes for indexing and for operators need besides the mirror. `right` is the type of the other operand.
fn extra_impl(item: &ItemImpl, name: &str, right: &TokenStream, is_amp_only: bool) -> Option<TokenStream> {
    Some(match name {
        "Index" => {
            let method = quote!(fn shared() -> #SUPPORT::Reflector { #SUPPORT::index_reflector::<Self, #right>() });
            impl_like(item, quote!(#SUPPORT::Indexes<#right>), method)
        }
        "IndexMut" => {
            let method = quote!(fn unique() -> #SUPPORT::Reflector { #SUPPORT::index_mut_reflector::<Self, #right>() });
            impl_like(item, quote!(#SUPPORT::IndexesMut<#right>), method)
        }
        "Deref" => [quote!(Indexable), quote!(Coercible)]
            .map(|it| impl_like(item, quote!(#SUPPORT::#it), quote!()))
            .into_iter()
            .collect(),
        _ if is_amp_only && is_operator(name) => {
            let operators = if name == "PartialEq" { &["Eq", "Ne"][..] } else { &[name] };
            let right = if matches!(name, "Neg" | "Not") { &quote!(bool) } else { right };
            let each = operators.iter().map(|name| format_ident!("{name}")).map(|operator| {
                impl_like(item, quote!(#SUPPORT::AmpOnlyOperator<#SUPPORT::operator::#operator, #right>), quote!())
            });
            each.collect()
        }
        _ => return None,
    })
}

/// An impl of another trait, for the same type and with the same bounds and their mirrors.
fn impl_like(item: &ItemImpl, implemented: impl ToTokens, members: TokenStream) -> TokenStream {
    let mut generics = item.generics.clone();
    AddMirrors::to_added_impl(&mut generics);
    let (parameters, _, clause) = generics.split_for_impl();
    let ty = &item.self_ty;
    quote!(#HIDDEN #[diagnostic::do_not_recommend] impl #parameters #implemented for #ty #clause { #members })
}

/// The `Item` of an iterator's trait. An impl may name it by a parameter, which must outlive a sibling as `Self` does.
pub fn item_type(name: &str) -> Vec<TokenStream> {
    let is_iterator = name.trim_end_matches("Mirror").ends_with("Iterator") && !name.starts_with("Into");
    is_iterator.then(|| quote!(<Self as ::core::iter::Iterator>::Item)).into_iter().collect()
}
