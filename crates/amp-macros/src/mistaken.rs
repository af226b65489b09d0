//! Methods that are often called on the wrong type, and that get advice of their own.
//!
//! The twin gives the error. Where rustc finds no method in the user's code, it adds one that suggests importing the
//! twin's own traits, so a kernel gets a stand-in for it to find.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Expr;

const OF_ATOMICS: [&str; 7] =
    ["fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor", "fetch_min", "fetch_max"];
const OF_TILES: [&str; 3] = ["barrier", "tile_static", "tile_view"];

fn is_among(method: &Ident, names: &[&str]) -> bool {
    names.iter().any(|name| method == name)
}

/// What the twin finds if no marked method has this name.
pub fn last_resort(method: &Ident) -> TokenStream {
    match method {
        _ if is_among(method, &OF_ATOMICS) => quote!(NoAtomic),
        _ if is_among(method, &OF_TILES) => quote!(NoTiledIndex),
        _ => quote!(UnmarkedMethod),
    }
}

/// The stand-ins that a body with these expressions needs. Each takes `&mut self`, which rustc tries last.
pub fn stand_ins(exprs: &[&Expr]) -> TokenStream {
    let calls = || exprs.iter().filter_map(|expr| if let Expr::MethodCall(call) = expr { Some(call) } else { None });
    let mut items = TokenStream::new();
    if calls().any(|call| is_among(&call.method, &OF_ATOMICS) && matches!(*call.receiver, Expr::Index(_))) {
        let names = OF_ATOMICS.map(|name| format_ident!("{name}"));
        items.extend(quote! {
            #[allow(dead_code)]
            trait RestrictAmpNoAtomic: ::core::marker::Sized { #(fn #names(&mut self, _: Self) -> Self { __amp::any() })* }
            impl RestrictAmpNoAtomic for ::core::primitive::u32 {}
            impl RestrictAmpNoAtomic for ::core::primitive::i32 {}
            impl RestrictAmpNoAtomic for ::core::primitive::f32 {}
        });
    }
    if calls().any(|call| is_among(&call.method, &OF_TILES)) {
        items.extend(quote! {
            #[allow(dead_code)]
            trait RestrictAmpNoTiledIndex {
                fn barrier(&mut self) { __amp::any() }
                fn tile_static<T>(&mut self) -> __amp::TileStatic<T> { __amp::any() }
                fn tile_view<T, const N: usize>(&mut self, _: [usize; N]) -> __amp::TileView<T, N> { __amp::any() }
            }
            impl RestrictAmpNoTiledIndex for usize {}
            impl RestrictAmpNoTiledIndex for [usize] {}
        });
    }
    items
}
