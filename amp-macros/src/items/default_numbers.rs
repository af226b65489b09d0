//! Catches an unmarked impl that an untyped number would reach.
//!
//! With impls of `From<f32>` and `From<f64>`, rustc takes `Metres::from(1.0)` for the second. If only the first were
//! marked, the twin would see one impl, and make the literal an `f32`.

use amp_check::spelling::SCALARS;
use amp_check::syntax::type_name;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{ItemImpl, Path, Type, parse_quote};

use super::hiding::StaticLifetimes;
use crate::tokens::{self, QUIET, SUPPORT, Spans};

/// Items that compile only if the impl for `f64` or `i32` in place of this one's numbers is absent or marked.
pub fn checks(item: &ItemImpl, path: &Path, mirror: &Path) -> TokenStream {
    if !tokens::parameter_names(&item.generics).is_empty() || tokens::mentions(quote!(#path), &[&format_ident!("Self")])
    {
        return quote!();
    }
    let ty = &item.self_ty;
    let check = |default: &'static str| {
        let mut defaulted = Defaulted { default, has_changed: false };
        let [real, marked] = [path, mirror].map(|bound| {
            let mut predicate: syn::WherePredicate = parse_quote!(#ty: #bound);
            StaticLifetimes.visit_where_predicate_mut(&mut predicate);
            defaulted.visit_where_predicate_mut(&mut predicate);
            predicate
        });
        let default = format_ident!("{default}");
        let check = quote_spanned! {Spans::of(path).first=>
            __amp::marked_for::<#default>(__amp::Mark::<{ !Probe::EXISTS || Probe::IS_MARKED }>)
        };
        defaulted.has_changed.then(|| {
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
    ["f64", "i32"].into_iter().filter_map(check).collect()
}

/// Replaces each float with `f64`, or each integer with `i32`.
struct Defaulted {
    default: &'static str,
    has_changed: bool,
}

impl VisitMut for Defaulted {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let sort: &[char] = if self.default == "f64" { &['f'] } else { &['i', 'u'] };
        match type_name(ty).map(ToString::to_string) {
            Some(name) if SCALARS.contains(&&*name) && name.starts_with(sort) && name != self.default => {
                let default = format_ident!("{}", self.default);
                *ty = parse_quote!(#SUPPORT::Unchecked<'amp_any, #default>);
                self.has_changed = true;
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
