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
//! proxy, as its last resort, and only a call by path imports their traits.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::tokens::{QUIET, SUPPORT, named, sibling_name};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// For each number of lanes, a trait and an impl of the proxy, with the swizzles that need just that many.
pub fn traits() -> TokenStream {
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
    let groups = [("Two", quote!(Vector)), ("Three", quote!(HasZ)), ("Four", quote!(Vector4))];
    let each = groups.iter().zip(&methods).map(|((count, bound), methods)| {
        let name = format_ident!("SwizzlesOf{count}");
        let by_path = methods.iter().map(|it| it.sibling(quote!(_: V)));
        let by_proxy = methods.iter().map(|it| it.sibling(quote!(&self)));
        let names = methods.iter().map(|it| named(&it.name));
        quote! {
            pub trait #name<V: Vector> { #(#by_path)* }
            impl<V: #bound> #name<V> for V {}
            impl<V: #bound> Swizzled<V> { #(pub #by_proxy)* }
            #(impl SwizzleName for #names {})*
        }
    });
    each.collect()
}

/// The path of a sibling with the swizzles in scope, if its function is spelt as one.
pub fn by_path(name: &str, sibling: &syn::ExprPath) -> Option<TokenStream> {
    let lanes = name.strip_prefix("with_").unwrap_or(name);
    let is_swizzle = (2..=4).contains(&lanes.len()) && lanes.chars().all(|letter| LETTERS.contains(&letter));
    is_swizzle.then(|| quote!(({ #QUIET use __amp::swizzles::*; #sibling })))
}

/// An octal digit for each lane of a result, the first lowest.
fn code(sources: impl DoubleEndedIterator<Item = usize>) -> usize {
    sources.rfold(0, |higher, source| higher << 3 | source)
}

struct Swizzle {
    name: proc_macro2::Ident,
    parameter: TokenStream,
    result: TokenStream,
}

impl Swizzle {
    fn sibling(&self, receiver: TokenStream) -> TokenStream {
        let Self { name, parameter, result } = self;
        let name = sibling_name(name);
        quote!(fn #name(#receiver, #parameter) -> #SUPPORT::Call<#result> { #SUPPORT::any() })
    }
}
