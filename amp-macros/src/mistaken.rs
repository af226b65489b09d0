//! Methods that are often called on the wrong type, and that get advice of their own.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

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
