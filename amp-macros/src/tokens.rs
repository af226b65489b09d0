//! Names, paths and spans that all generated code shares.

pub use amp_check::syntax::mentions;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};

use amp_check::syntax::last_name;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

/// A fixed piece of code, for `quote!` to interpolate outside a repetition.
pub struct Snippet(fn() -> TokenStream);

impl ToTokens for Snippet {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0());
    }
}

/// The path of the library, by the name that the user's manifest gives it.
pub const LIBRARY: Snippet = Snippet(|| {
    // The search reads the manifest's time, and one item asks dozens of times.
    static NAMES: Mutex<BTreeMap<Option<OsString>, String>> = Mutex::new(BTreeMap::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name =
        names.entry(std::env::var_os("CARGO_MANIFEST_DIR")).or_insert_with(|| match crate_name("restrict-amp") {
            Ok(FoundCrate::Name(name)) if name != "restrict_amp" => name,
            _ => "amp".into(),
        });
    let name = Ident::new(name, Span::call_site());
    quote!(::#name)
});

/// The path of what generated code calls. Bodies import it as `__amp`.
pub const SUPPORT: Snippet = Snippet(|| quote!(#LIBRARY::support));

/// Silences lints in generated copies of the user's code, so that each shows once.
pub const QUIET: Snippet = Snippet(
    || quote!(#[allow(warnings, unused, nonstandard_style, deprecated, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]),
);

/// The attributes of an item that only generated code uses.
pub const HIDDEN: Snippet = Snippet(|| quote!(#[doc(hidden)] #QUIET));

/// A local of ours, which the user's code can't name. Without the `_`, rustc would search all of a twin for each one's uses.
pub fn private(name: &str, number: usize) -> Ident {
    Ident::new(&format!("_{name}{number}"), Span::mixed_site())
}

/// `private_names!(a, b; k)` is `let a = private("a", k); let b = private("b", k);`. With no `k`, the number is 0.
macro_rules! private_names {
    ($($name:ident),*) => { private_names!($($name),*; 0) };
    ($($name:ident),*; $number:expr) => { $(let $name = $crate::tokens::private(stringify!($name), $number);)* };
}
pub(crate) use private_names;

/// A [`private`] name whose errors point at the user's token.
pub fn private_at(name: &str, number: usize, at: Span) -> Ident {
    Ident::new(&format!("_{name}{number}"), Span::mixed_site().located_at(at))
}

/// The function with the same signature that describes this one.
///
/// The prefixes are short. When rustc finds no function of some name, it searches every trait again for each name that is
/// much like it, and a long prefix would make that all of ours: over a second for each error.
pub fn sibling_name(name: &Ident) -> Ident {
    format_ident!("_amp_{}", name.unraw(), span = name.span())
}

/// The method whose presence shows that this method has a sibling.
pub fn marker_name(name: &Ident) -> Ident {
    format_ident!("_mkr_{}", name.unraw(), span = name.span())
}

/// The constant whose presence shows that this inherent function is marked.
pub fn inherent_mark_name(name: &Ident) -> Ident {
    format_ident!("is_restrict_amp_{}", name.unraw(), span = name.span())
}

/// The type that stands for a function's name.
pub fn named(name: &Ident) -> TokenStream {
    let number = fingerprint(&name.unraw().to_string());
    quote!(#SUPPORT::Named<#number>)
}

/// A number for a name, the same in every build.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The first and last token of some of the user's code. Errors in what we put there point at it.
#[derive(Clone, Copy)]
pub struct Spans {
    pub first: Span,
    pub last: Span,
}

impl Spans {
    pub fn of(code: impl ToTokens) -> Self {
        let mut spans = code.into_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Self { first, last: spans.last().unwrap_or(first) }
    }

    /// `__amp::function(arguments)`.
    pub fn call(self, function: &str, arguments: impl ToTokens) -> TokenStream {
        let function = Ident::new(function, self.first);
        let mut call = quote_spanned!(self.first=> __amp::#function);
        call.extend(quote_spanned!(self.last=> (#arguments)));
        call
    }

    /// The twin of a call, from the call of the sibling. That leaves its description in the slot.
    pub fn result(self, slot: &Ident, sibling: TokenStream) -> TokenStream {
        self.call("call", quote_spanned!(self.first=> #slot, &#sibling))
    }

    /// A value of ours, wrapped so that errors about it point here.
    pub fn locate(self, value: impl ToTokens) -> TokenStream {
        self.call("itself", value)
    }

    /// `probe.method()`.
    pub fn method(self, probe: impl ToTokens, method: &str) -> TokenStream {
        let probe = self.locate(probe);
        let method = Ident::new(method, self.last);
        quote_spanned!(self.last=> #probe.#method())
    }

    /// `probe.method(0)`, where the method takes an `Untyped`.
    pub fn late_method(self, probe: impl ToTokens, method: &str) -> TokenStream {
        let probe = self.locate(probe);
        let method = Ident::new(method, self.last);
        quote_spanned!(self.last=> #probe.#method(0))
    }

    /// `probe.check();`. Where an autoref probe finds a mistake, its result's `check` has a bound that reports it.
    pub fn check(self, probe: impl ToTokens) -> TokenStream {
        let call = self.method(probe, "check");
        quote_spanned!(self.last=> #call;)
    }

    /// `(value,).0`. That hides from the value the type that its context expects, which would otherwise fill its slot.
    pub fn shielded(self, value: TokenStream) -> TokenStream {
        let mut field = quote_spanned!(self.first=> (#value,));
        let first = syn::Index { index: 0, span: self.last };
        field.extend(quote_spanned!(self.last=> .#first));
        field
    }
}

/// The line that a panic at this token would report.
pub fn line(span: Span) -> TokenStream {
    quote_spanned!(span=> ::core::line!())
}

/// An expression that reports errors, and has a type that causes no more.
pub fn error_expression(errors: &syn::Error) -> TokenStream {
    let errors = errors.to_compile_error();
    quote!({ #errors })
}

/// The tokens, with each name passed through `change`.
pub fn map_names(tokens: TokenStream, change: &impl Fn(Ident) -> Ident) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(name) => TokenTree::Ident(change(name)),
        TokenTree::Group(group) => {
            let mut changed = Group::new(group.delimiter(), map_names(group.stream(), change));
            changed.set_span(group.span());
            changed.into()
        }
        other => other,
    };
    tokens.into_iter().map(each).collect()
}

/// Statements that compile only if these names are std's macros: any other makes them ambiguous.
pub fn confirm_std(names: &[Ident]) -> Option<TokenStream> {
    // The attribute `cfg` makes every import of that name ambiguous, so that macro is called as written.
    let imported = names.iter().filter(|name| *name != "cfg");
    (!names.is_empty()).then(|| quote!({ use __amp::std_names::*; #({ use #imported as _; })* }))
}

/// The namespaces in which to look a name up.
pub enum Namespaces {
    /// A module or a trait, whose name a variable may have too.
    Types,
    All,
}

/// An item that compiles only if a path leads to the thing of std's that has its last name.
///
/// It imports std's with a glob, and then uses the name. rustc finds that ambiguous if the user's is another thing.
pub fn confirm_std_path(path: &syn::Path, namespaces: Namespaces) -> TokenStream {
    let path = without_arguments(path);
    let name = last_name(&path);
    let import = |from: &dyn ToTokens, to: &dyn ToTokens| match namespaces {
        Namespaces::Types => quote!(use #from::{self as #to};),
        Namespaces::All => quote!(use #from as #to;),
    };
    if path.get_ident().is_some() {
        let either = import(name, &quote!(_));
        return quote!(#QUIET const _: () = { use #SUPPORT::std_names::*; { #either } };);
    }
    // Under its own name it would clash with any namesake in scope, as `ops::Index` does with a `struct Index`.
    let alias = format_ident!("std_{name}", span = name.span());
    let named = import(&path, &alias);
    let of_std = import(&quote!(#SUPPORT::std_names::#name), &alias);
    let either = import(&alias, &quote!(_));
    quote!(#QUIET const _: () = { #named mod __amp_std { pub #of_std } { use __amp_std::*; { #either } } };)
}

pub fn without_arguments(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// The path without its last name.
pub fn parent_of(path: &syn::Path) -> syn::Path {
    let segments = path.segments.iter().take(path.segments.len().saturating_sub(1)).cloned().collect();
    syn::Path { leading_colon: path.leading_colon, segments }
}

/// The names of the type and constant parameters.
pub fn parameter_names(generics: &syn::Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(syn::TypeParam { ident, .. })
        | syn::GenericParam::Const(syn::ConstParam { ident, .. }) => Some(ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// The names of the type parameters.
pub fn type_parameters(generics: &syn::Generics) -> Vec<TokenStream> {
    generics.type_params().map(|parameter| parameter.ident.to_token_stream()).collect()
}
