//! The siblings of glam's swizzles, for the library.
//!
//! There are 372, so each has no body, and its result's type says which lanes it takes:
//!
//! ```text
//! fn restrict_amp_zx(self) -> Call<Self::Two, Picked<Self, Self::Two, 0o02>>
//! fn restrict_amp_with_zx(self, _: Self::Two) -> Call<Self, Placed<Self, Self::Two, 0o3415>>
//! ```

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse_quote;

use crate::items::signature::marker;
use crate::tokens::{SUPPORT, sibling_name};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// A trait for each number of lanes, with the swizzles that need just that many.
pub fn traits() -> TokenStream {
    let mut methods = [quote!(), quote!(), quote!()];
    for (count, part) in [(2, quote!(Self::Two)), (3, quote!(Self::Three)), (4, quote!(Self::Four))] {
        for number in 0..4usize.pow(count) {
            let lanes: Vec<_> = (0..count).map(|k| number >> (2 * k) & 3).collect();
            let name: String = lanes.iter().map(|lane| LETTERS[*lane]).collect();
            let needed = lanes.iter().fold(2, |needed, lane| needed.max(lane + 1));
            let picks = code(lanes.iter().copied());
            methods[needed - 2].extend(method(&name, quote!(), quote!(#part, Picked<Self, #part, #picks>)));

            if count < 4 && (1..lanes.len()).all(|k| !lanes[..k].contains(&lanes[k])) {
                let picks = code((0..4).map(|own| lanes.iter().position(|it| *it == own).map_or(own, |k| 4 + k)));
                let result = quote!(Self, Placed<Self, #part, #picks>);
                methods[needed.max(lanes.len() + 1) - 2].extend(method(
                    &format!("with_{name}"),
                    quote!(_: #part),
                    result,
                ));
            }
        }
    }
    let [two, three, four] = methods;
    quote! {
        pub trait SwizzlesOfTwo: Vector { #two }
        pub trait SwizzlesOfThree: Vector { #three }
        pub trait SwizzlesOfFour: Vector { #four }
    }
}

/// An octal digit for each lane of a result, the first lowest.
fn code(sources: impl DoubleEndedIterator<Item = usize>) -> usize {
    sources.rfold(0, |higher, source| higher << 3 | source)
}

fn method(name: &str, parameter: TokenStream, result: TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    let (sibling, marker) = (sibling_name(&name), marker(&parse_quote!(fn #name(self)), None, quote!()));
    quote!(#marker fn #sibling(self, #parameter) -> #SUPPORT::Call<#result> { #SUPPORT::any() })
}
