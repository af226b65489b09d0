//! Catches an unmarked impl that an untyped number would reach.
//!
//! With impls of `From<f32>` and `From<f64>`, rustc takes `Metres::from(1.0)` for the second. If only the first were
//! marked, the twin would see one impl, and make the literal an `f32`.

use amp_check::spelling::SCALARS;
use amp_check::syntax::type_name;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{ItemImpl, Path, Type, parse_quote};

use super::rewrite::{EachType, Lifetimes};
use crate::tokens::{self, QUIET, SUPPORT, Spans};

/// A type that a literal falls back to, with the initials of the types whose literals do.
type Fallback = (&'static str, &'static [char]);

const FALLBACKS: [Fallback; 2] = [("f64", &['f']), ("i32", &['i', 'u'])];

/// Items that compile only if the impl for `f64` or `i32` in place of this one's numbers is absent or marked.
pub fn checks(item: &ItemImpl, path: &Path, mirror: &Path) -> TokenStream {
    let each = FALLBACKS.into_iter().filter(|_| is_concrete(item, path)).filter_map(|fallback| {
        let [ty, path_type, mirror] = [&*item.self_ty, &parse_quote!(#path), &parse_quote!(#mirror)];
        let [(ty, in_type), (bound, in_trait), (mirror, _)] =
            [ty, path_type, mirror].map(|it| defaulted(it, &[fallback]));
        let [exists, is_marked] = [bound, mirror].map(|bound| holds(&ty, &bound));
        let name = format_ident!("{}", fallback.0);
        let check = quote_spanned! {Spans::of(path).first=>
            __amp::marked_for::<#name>(__amp::Mark::<{ !#exists || #is_marked }>)
        };
        (in_type || in_trait).then(|| quote!(#QUIET const _: () = { use #SUPPORT as __amp; #check };))
    });
    each.collect()
}

/// The same for an unmarked trait, whose impls a call checks: `Alone` and `Defaulted` of its `ProxyMethod`.
pub fn for_proxy(item: &ItemImpl, path: &Path) -> TokenStream {
    let (mut alone, mut other) = (quote!(true), quote!(Self));
    if is_concrete(item, path) {
        let (own_type, own_trait) = (&*item.self_ty, &parse_quote!(#path));
        for fallback in FALLBACKS {
            if let (bound, true) = defaulted(own_trait, &[fallback]) {
                let exists = holds(&defaulted(own_type, &[]).0, &bound);
                alone.extend(quote!(&& !#exists));
            }
        }
        if let (ty, true) = defaulted(own_type, &FALLBACKS) {
            let exists = holds(&ty, &defaulted(own_trait, &[]).0);
            other = quote!(#SUPPORT::If<{ #exists }, #ty, Self>);
        }
    }
    quote!(type Alone = #SUPPORT::Mark<{ #alone }>; type Defaulted = #other;)
}

fn is_concrete(item: &ItemImpl, path: &Path) -> bool {
    tokens::parameter_names(&item.generics).is_empty() && !tokens::mentions(quote!(#path), &[&format_ident!("Self")])
}

/// The type with the fallbacks in place of its numbers, and whether it had any.
fn defaulted(ty: &Type, fallbacks: &[Fallback]) -> (Type, bool) {
    let (mut ty, mut has_changed) = (ty.clone(), false);
    Lifetimes::AllToStatic.visit_type_mut(&mut ty);
    EachType(|ty: &mut Type| {
        let name = type_name(ty).map(ToString::to_string).unwrap_or_default();
        let fallback = fallbacks.iter().find(|(fallback, initials)| name.starts_with(*initials) && *fallback != name);
        if let Some((fallback, _)) = fallback.filter(|_| SCALARS.contains(&&*name)) {
            let fallback = format_ident!("{fallback}");
            (*ty, has_changed) = (parse_quote!(#fallback), true);
        }
    })
    .visit_type_mut(&mut ty);
    (ty, has_changed)
}

/// A constant expression for whether the type has the trait.
fn holds(ty: &Type, bound: &Type) -> TokenStream {
    quote!(({
        struct Probe;
        #QUIET trait Otherwise { const HOLDS: bool = false; }
        #QUIET impl Otherwise for Probe {}
        #QUIET impl Probe where for<'amp_any> #SUPPORT::Unchecked<'amp_any, #ty>: #bound { const HOLDS: bool = true; }
        Probe::HOLDS
    }))
}
