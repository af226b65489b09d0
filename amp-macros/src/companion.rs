//! Reaching a free function's companion from the path that the user wrote.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::tokens::{Extent, private, quiet, without_arguments};

/// The stand-in for a companion that takes this many arguments.
pub fn stand_in(arity: usize) -> Ident {
    const MOST: usize = 12;
    format_ident!("HostFunction{}", arity.min(MOST))
}

/// The library's companion for a function that is named as one of glam's. `hiding` checks that it is glam's.
fn of_glam(path: &syn::Path) -> Option<TokenStream> {
    let written = &path.segments.last()?.ident;
    let name = ["vec2", "vec3", "vec4", "quat", "mat3", "mat4"].into_iter().find(|name| written == name)?;
    let name = format_ident!("{name}");
    cfg!(feature = "glam").then(|| quote!(glam_functions::#name))
}

/// An expression for the companion of the free function at `path`, or else for a stand-in.
///
/// `use` imports whichever namespaces have the name, so without a companion the outer alias shows
/// through. The dummy functions hide a variable, which `use` would refuse.
pub fn of(path: &syn::Path, arity: usize) -> TokenStream {
    let (quiet, path) = (quiet(), without_arguments(path));
    let stand_in = of_glam(&path).unwrap_or_else(|| stand_in(arity).into_token_stream());
    let dummy = path.get_ident().map(|name| quote!(#quiet fn #name() {}));
    // `use` would also import the prelude's macro of this name, which is unstable.
    let stable = path.is_ident("deref").then(|| quote!(#quiet macro_rules! #path { () => {} }));
    quote!({
        #stable
        #quiet use __amp::{#stand_in as __amp_companion, #stand_in::RestrictAmp};
        { #dummy { #dummy #quiet use #path as __amp_companion; { #quiet use __amp_companion::*; RestrictAmp } } }
    })
}

fn checked(path: &syn::Path, arity: usize) -> TokenStream {
    let extent = Extent::of(path);
    extent.call("callee", extent.call("itself", of(path, arity)))
}

fn call(callee: TokenStream, path: &syn::Path, method: &str, arguments: &[TokenStream]) -> TokenStream {
    let span = Extent::of(path).last;
    let (method, generics) = (Ident::new(method, span), path.segments.last().map(|last| &last.arguments));
    quote_spanned!(span=> #callee.#method #generics(#(#arguments),*))
}

/// A call of the function that runs natively. It fails to compile if the function is not marked.
pub fn native_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    call(checked(path, arguments.len()), path, "native", arguments)
}

/// A call of the sibling. It is told what the path names, since an unmarked function could hide the marked one.
pub fn sibling_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    let companion = checked(path, arguments.len());
    call(quote!(#companion.named(__amp::slot_of(&#path))), path, "restrict_amp", arguments)
}

/// `pointer` or `by_name`, for a function that is named but not called. The path may be a constant's after all.
pub fn value(path: &syn::Path, method: &str) -> TokenStream {
    let (reader, companion, quiet) = (private("reader", 0), of(path, 0), quiet());
    let named = quote!({
        #quiet use __amp::NamedFunction as _;
        let #reader = || __amp::bits(&#path);
        (#companion).named(__amp::read(#reader)).or_constant(#reader)
    });
    call(Extent::of(path).call("itself", named), path, method, &[])
}
