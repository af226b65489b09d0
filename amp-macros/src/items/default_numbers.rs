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

/// Items that compile only if the impl for `f64` or `i32` in place of this one's numbers is absent or marked.
pub fn checks(item: &ItemImpl, path: &Path, mirror: &Path) -> TokenStream {
    if !tokens::parameter_names(&item.generics).is_empty() || tokens::mentions(quote!(#path), &[&format_ident!("Self")])
    {
        return quote!();
    }
    let ty = &item.self_ty;
    // `initials` picks the types whose literals fall back to `default`: for `i32`, those that start with `i` or `u`.
    let check = |default: &str, initials: &[char]| {
        let default = format_ident!("{default}");
        let mut has_changed = false;
        let mut defaulted = EachType(|ty: &mut Type| {
            let name = type_name(ty).map(ToString::to_string).unwrap_or_default();
            if SCALARS.contains(&&*name) && name.starts_with(initials) && default != name {
                *ty = parse_quote!(#SUPPORT::Unchecked<'amp_any, #default>);
                has_changed = true;
            }
        });
        let [real, marked] = [path, mirror].map(|bound| {
            let mut predicate: syn::WherePredicate = parse_quote!(#ty: #bound);
            Lifetimes::AllToStatic.visit_where_predicate_mut(&mut predicate);
            defaulted.visit_where_predicate_mut(&mut predicate);
            predicate
        });
        let check = quote_spanned! {Spans::of(path).first=>
            __amp::marked_for::<#default>(__amp::Mark::<{ !Probe::EXISTS || Probe::IS_MARKED }>)
        };
        has_changed.then(|| {
            quote!(#QUIET const _: () = {
                use #SUPPORT as __amp;
                struct Probe;
                trait Otherwise { const EXISTS: bool = false; const IS_MARKED: bool = false; }
                impl Otherwise for Probe {}
                impl Probe where for<'amp_any> #real { const EXISTS: bool = true; }
                impl Probe where for<'amp_any> #marked { const IS_MARKED: bool = true; }
                #check
            };)
        })
    };
    [check("f64", &['f']), check("i32", &['i', 'u'])].into_iter().flatten().collect()
}
