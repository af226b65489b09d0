//! Reaching a free function's companion from the path that the user wrote.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::tokens::{Extent, private, quiet};

/// The stand-in for a companion that takes this many arguments.
pub fn stand_in(arity: usize) -> Ident {
    const MOST: usize = 12;
    format_ident!("HostFunction{}", arity.min(MOST))
}

/// `value`, where `RestrictAmp` is the companion of the function at `path` or else a stand-in, and
/// `__amp_companion` is the function itself.
///
/// `use` imports whichever namespaces have the name, so without a companion the outer alias shows through.
fn in_scope(path: &syn::Path, arity: usize, dummy: Option<TokenStream>, value: TokenStream) -> TokenStream {
    let (stand_in, quiet, mut path) = (stand_in(arity), quiet(), path.clone());
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    quote!({
        #quiet use __amp::{#stand_in as __amp_companion, #stand_in::RestrictAmp};
        { #dummy { #dummy #quiet use #path as __amp_companion; { #quiet use __amp_companion::*; #value } } }
    })
}

/// The companion for a name that may be a variable's. The dummy functions hide that, which `use` would refuse.
pub fn of_name(name: &Ident, arity: usize) -> TokenStream {
    let quiet = quiet();
    in_scope(&name.clone().into(), arity, Some(quote!(#quiet fn #name() {})), quote!(RestrictAmp))
}

fn checked(extent: Extent, companion: TokenStream) -> TokenStream {
    extent.call("callee", extent.call("itself", companion))
}

fn call(callee: TokenStream, path: &syn::Path, method: &str, arguments: &[TokenStream]) -> TokenStream {
    let span = Extent::of(path).last;
    let (method, generics) = (Ident::new(method, span), path.segments.last().map(|last| &last.arguments));
    quote_spanned!(span=> #callee.#method #generics(#(#arguments),*))
}

/// A call of the function that runs natively. It fails to compile if the function is not marked.
pub fn native_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    call(checked(Extent::of(path), in_scope(path, arguments.len(), None, quote!(RestrictAmp))), path, "native", arguments)
}

/// A call of the sibling. It is told what the path names, since an unmarked function could hide the marked one.
pub fn sibling_call(path: &syn::Path, arguments: &[TokenStream]) -> TokenStream {
    let companion = checked(Extent::of(path), quote!(RestrictAmp));
    let named = quote!(#companion.named(__amp::slot_of(&__amp_companion), __amp::slot_of(&RestrictAmp)));
    let named = in_scope(path, arguments.len(), None, named);
    call(quote!((#named)), path, "restrict_amp", arguments)
}

/// `pointer` or `by_name`, for a function that is named but not called. The path may be a constant's after all.
pub fn value(path: &syn::Path, method: &str) -> TokenStream {
    let reader = private("reader", 0);
    let named = quote!(RestrictAmp.named(__amp::read(#reader), __amp::slot_of(&RestrictAmp)).or_constant(#reader));
    let named = in_scope(path, 0, None, quote!(use __amp::probes::NamedFunction as _; let #reader = || __amp::bits(&__amp_companion); #named));
    call(Extent::of(path).call("itself", named), path, method, &[])
}
