//! Tells the library's adaptors which provided methods a user's iterator overrides.
//!
//! Most overrides need only their sibling. But the adaptors take shortcuts past `nth`, `min_by` and `max_by`, and they
//! fold through methods of their own, which `library/iterator/mod.rs` explains.

use amp_check::syntax::is_among;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ItemImpl, Signature, parse_quote};

use crate::items::{methods, mirror, signature};
use crate::tokens::{SUPPORT, sibling_name};

/// The further members of the mirror of an impl of this trait.
pub fn members(item: &ItemImpl, name: &str) -> TokenStream {
    let has = |names: &[&str]| methods(item).any(|method| is_among(&method.sig.ident, names));
    let each = |own: &str, library: &str| {
        let own = format_ident!("{own}");
        let bound = quote!(::core::ops::FnMut(Self::Item) -> ::core::primitive::bool);
        let result = quote!(::core::primitive::bool);
        forward(
            parse_quote!(fn #own<RestrictAmpVisit: #bound>(&mut self, _: #result, _: RestrictAmpVisit) -> #result),
            name,
            library,
        )
    };
    match name {
        "Iterator" => {
            let flags = [(has(&["nth"]), quote!(ODD_NTH)), (has(&["min_by", "max_by"]), quote!(OWN_ORDER))];
            let flags = Vec::from_iter(
                flags.into_iter().filter_map(|(is_set, flag)| is_set.then(|| quote!(#SUPPORT::iterator_flags::#flag))),
            );
            let flags = (!flags.is_empty()).then(|| quote!(const FLAGS: ::core::primitive::u32 = #(#flags)|*;));
            let fold = has(&["fold"]).then(|| {
                let release = parse_quote!(fn amp_release<RestrictAmpClosure>(self, _: ::core::primitive::bool, _: RestrictAmpClosure));
                TokenStream::from_iter([each("amp_each", "amp_by_fold"), forward(release, name, "amp_after_fold")])
            });
            quote!(#flags #fold)
        }
        "DoubleEndedIterator" if has(&["rfold"]) => {
            let each = each("amp_each_back", "amp_by_rfold");
            quote!(const HAS_OWN_RFOLD: ::core::primitive::bool = true; #each)
        }
        _ => quote!(),
    }
}

/// A sibling that is the one of another method of the trait's mirror. That takes `self` and two more arguments.
fn forward(own: Signature, trait_name: &str, other: &str) -> TokenStream {
    let outer = [vec![quote!(Self)], mirror::item_type(trait_name)].concat();
    let sibling = signature::sibling(&own, &outer, None, None);
    let arguments = &signature::parameters(&own)[1..];
    let (mirror, other) = (format_ident!("{trait_name}Mirror"), sibling_name(&format_ident!("{other}")));
    quote!(#sibling { <Self as #SUPPORT::#mirror>::#other::<'amp, _>(self, #(#arguments),*) })
}
