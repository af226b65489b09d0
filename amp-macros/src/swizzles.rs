//! The siblings of glam's swizzles, for the library.
//!
//! There are 372, so each has no body, and its result's type says which lanes it takes:
//!
//! ```text
//! fn _amp_zx(&self) -> Call<V::Two, Picked<V, V::Two, 0o02>>
//! fn _amp_with_zx(&self, _: V::Two) -> Call<V, Placed<V, V::Two, 0o3415>>
//! ```
//!
//! Many users have a trait of their own with such names. So these have no markers: a method call reaches them through a
//! proxy, as its last resort, and checks that glam's trait is in scope.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::tokens::{SUPPORT, named, sibling_name};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// For each number of lanes, an impl of the proxy with the swizzles that need just that many.
pub fn siblings() -> TokenStream {
    let mut methods: [Vec<Swizzle>; 3] = Default::default();
    for (count, part) in [(2, quote!(V::Two)), (3, quote!(V::Three)), (4, quote!(V::Four))] {
        for number in 0..4usize.pow(count) {
            let lanes: Vec<_> = (0..count).map(|k| number >> (2 * k) & 3).collect();
            let name: String = lanes.iter().map(|lane| LETTERS[*lane]).collect();
            let needed = lanes.iter().fold(2, |needed, lane| needed.max(lane + 1));
            let picks = code(lanes.iter().copied());
            let result = quote!(#part, Picked<V, #part, #picks>);
            methods[needed - 2].push(Swizzle { name: format_ident!("{name}"), parameter: quote!(), result });

            if count < 4 && (1..lanes.len()).all(|k| !lanes[..k].contains(&lanes[k])) {
                let picks = code((0..4).map(|own| lanes.iter().position(|it| *it == own).map_or(own, |k| 4 + k)));
                let result = quote!(V, Placed<V, #part, #picks>);
                let swizzle = Swizzle { name: format_ident!("with_{name}"), parameter: quote!(_: #part), result };
                methods[needed.max(lanes.len() + 1) - 2].push(swizzle);
            }
        }
    }
    let each = [quote!(Vector), quote!(HasZ), quote!(Vector4)].into_iter().zip(&methods).map(|(bound, methods)| {
        let siblings = methods.iter().map(Swizzle::sibling);
        let names = methods.iter().map(|it| named(&it.name));
        quote! {
            impl<V: #bound> Swizzled<V> { #(#siblings)* }
            #(impl SwizzleName for #names {})*
        }
    });
    each.collect()
}

/// If the method is spelt as a swizzle, a check that rustc would not find another trait's where the twin finds glam's.
///
/// It calls the method on a *witness*, a vector that amp code lacks, and so falls through unless glam's trait is in scope.
pub fn check(method: &Ident, receiver: &Ident) -> Option<TokenStream> {
    let name = method.to_string();
    let lanes = name.strip_prefix("with_").unwrap_or(&name);
    let is_swizzle = (2..=4).contains(&lanes.len()) && lanes.chars().all(|letter| LETTERS.contains(&letter));
    let (parameter, argument) = (lanes != name).then(|| (quote!(_: ()), quote!(__amp::any()))).unzip();
    let call = quote_spanned! {method.span()=>
        __amp::swizzles::confirm((&&#receiver).witness(NoVector).#method(#argument));
    };
    is_swizzle.then(|| {
        quote!({
            use __amp::swizzles::{OfOther as _, OfVector as _};
            struct NoVector;
            impl NoVector { fn #method(self, #parameter) {} }
            trait FallThrough { fn #method(&mut self, #parameter) -> __amp::OutOfScope { __amp::any() } }
            impl<T> FallThrough for T {}
            #call
        })
    })
}

/// An octal digit for each lane of a result, the first lowest.
fn code(sources: impl DoubleEndedIterator<Item = usize>) -> usize {
    sources.rfold(0, |higher, source| higher << 3 | source)
}

struct Swizzle {
    name: Ident,
    parameter: TokenStream,
    result: TokenStream,
}

impl Swizzle {
    fn sibling(&self) -> TokenStream {
        let Self { name, parameter, result } = self;
        let name = sibling_name(name);
        quote!(pub fn #name(&self, #parameter) -> #SUPPORT::Call<#result> { #SUPPORT::any() })
    }
}
