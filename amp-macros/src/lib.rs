//! The macros of restrict-amp. Use them through that crate.
//!
//! For each restricted body they emit the user's code, a *twin* that never runs but makes rustc answer questions about
//! types, and the syntax tree. Start with `closure` for `amp!`, `items` for `#[restrict]`, and `lower` for the twin.

mod bounds;
mod closure;
mod companion;
mod compilation;
mod expansion;
mod file_modules;
mod globs;
mod items;
mod library_methods;
mod lower;
#[cfg(test)]
mod mutation;
mod native;
mod nested;
mod num_traits;
mod positions;
mod questions;
mod std_traits;
#[cfg(feature = "glam")]
mod swizzles;
mod tokens;

use proc_macro::TokenStream;

use self::expansion::Task;

/// Says where an item may run: `#[restrict(amp)]` in kernels, `#[restrict(cpu, amp)]` on the host too.
///
/// It goes on a function, a struct or an enum (above its derives), an impl, a trait, an inline module or a `macro_rules!`.
#[proc_macro_attribute]
pub fn restrict(specifier: TokenStream, item: TokenStream) -> TokenStream {
    expansion::start(Task::Item(specifier.into()), item.into()).into()
}

/// Marks the items of a file, as `#[restrict]` marks those of an inline module.
#[proc_macro]
pub fn restricted(items: TokenStream) -> TokenStream {
    expansion::start(Task::Items, items.into()).into()
}

/// Gives one name two bodies: the host runs the `cpu` one, and kernels the `amp` one.
#[proc_macro]
pub fn overload(functions: TokenStream) -> TokenStream {
    expansion::start(Task::Overload, functions.into()).into()
}

/// What `amp!` expands to. The input is the library's path, a comma and the closure.
#[doc(hidden)]
#[proc_macro]
pub fn expand_closure(input: TokenStream) -> TokenStream {
    let mut input = proc_macro2::TokenStream::from(input).into_iter();
    let library = input.next().into_iter().collect();
    expansion::start(Task::Closure(library), input.skip(1).collect()).into()
}

/// Goes on with one of the macros above, once rustc has answered its questions.
#[doc(hidden)]
#[proc_macro]
pub fn resume(input: TokenStream) -> TokenStream {
    expansion::resume(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Gives rustc's answer on which conditions hold.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn conditions(name: TokenStream, item: TokenStream) -> TokenStream {
    questions::conditions(name.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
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

/// Declares the siblings of glam's swizzles.
#[cfg(feature = "glam")]
#[doc(hidden)]
#[proc_macro]
pub fn swizzles(_: TokenStream) -> TokenStream {
    swizzles::siblings().into()
}
