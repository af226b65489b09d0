//! The macros of restrict-amp. Use them through that crate.
//!
//! For each restricted body they emit the user's code, a *twin* that never runs but makes rustc answer questions about
//! types, and the syntax tree. Start with `closure` for `amp!`, `items` for `#[restrict]`, and `lower` for the twin.

mod bounds;
mod closure;
mod companion;
mod compilation;
mod items;
mod lower;
#[cfg(test)]
mod mutation;
mod native;
mod nested;
mod std_traits;
#[cfg(feature = "glam")]
mod swizzles;
mod tokens;

use proc_macro::TokenStream;

/// Says where an item may run: `#[restrict(amp)]` in kernels, `#[restrict(cpu, amp)]` on the host too.
///
/// It goes on a function, a struct or an enum (above its derives), an impl, a trait or an inline module.
#[proc_macro_attribute]
pub fn restrict(specifier: TokenStream, item: TokenStream) -> TokenStream {
    items::restrict(specifier.into(), item.into()).into()
}

/// Gives one name two bodies: the host runs the `cpu` one, and kernels the `amp` one.
#[proc_macro]
pub fn overload(functions: TokenStream) -> TokenStream {
    items::overload::functions(functions.into()).into()
}

/// What `amp!` expands to. The input is the library's path, a comma and the closure.
#[doc(hidden)]
#[proc_macro]
pub fn closure(input: TokenStream) -> TokenStream {
    closure::expand(input.into()).unwrap_or_else(|errors| tokens::error_expression(&errors)).into()
}

/// Called by a marked trait's own macro, with the trait's methods and an impl, to make the impl's siblings.
#[doc(hidden)]
#[proc_macro]
pub fn trait_impl(input: TokenStream) -> TokenStream {
    items::trait_impl::siblings(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Stands in for that macro when the trait is not marked.
#[doc(hidden)]
#[proc_macro]
pub fn unmarked_trait(input: TokenStream) -> TokenStream {
    items::trait_impl::unmarked(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Marks restrict-amp's own amp code, which stands for functions of std.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn library(trait_name: TokenStream, item: TokenStream) -> TokenStream {
    items::library::expand(trait_name.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares the traits that hold the siblings of glam's swizzles.
#[cfg(feature = "glam")]
#[doc(hidden)]
#[proc_macro]
pub fn swizzles(_: TokenStream) -> TokenStream {
    swizzles::traits().into()
}
