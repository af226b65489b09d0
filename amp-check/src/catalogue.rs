//! Every coded diagnostic. The macros, `cargo amp` and `docs/errors.md` all draw on this list.
//!
//! To add a code, add a line below and its page in `catalogue/`, then run
//! `AMP_UPDATE_DOCS=1 cargo test -p amp-check --test catalogue`.

use std::fmt::{self, Display};

use quote::ToTokens;

macro_rules! codes {
    ($($(#[$doc:meta])* $constant:ident = $name:literal;)*) => {
        $(
            $(#[$doc])*
            pub const $constant: Code = Code { name: $name, page: include_str!(concat!("catalogue/", $name, ".md")) };
        )*

        /// Every code, in order.
        pub const ALL: &[Code] = &[$($constant),*];
    };
}

codes! {
    /// A malformed or misplaced `#[restrict(..)]` or `amp!`.
    SPECIFIER = "AMP0001";
    /// A call from amp code to host code.
    HOST_CALL = "AMP0002";
    /// A call to an amp-only function from code that can run on the host.
    AMP_ONLY_CALL = "AMP0003";
    /// A type that can't live on a device.
    HOST_TYPE = "AMP0004";
    /// A kernel that changes what it captured.
    CAPTURE_WRITE = "AMP0005";
    /// A part of Rust that no kernel can use.
    HOST_CONSTRUCT = "AMP0006";
    /// A function that calls itself.
    RECURSION = "AMP0007";
    /// A macro in amp code.
    MACRO = "AMP0008";
    /// A part of Rust that kernels can't use yet.
    UNSUPPORTED = "AMP0009";
    /// An unmarked method that hides a marked trait's.
    HIDDEN_METHOD = "AMP0010";
    /// An impl whose restriction does not go with its trait's.
    TRAIT_MISMATCH = "AMP0011";
    /// Code that nests past the limit.
    TOO_DEEP = "AMP0012";
    /// A name that macros have made ambiguous.
    HYGIENE = "AMP0013";
    /// A value, captured or cloned, whose `Clone` is for the host.
    HOST_CLONE = "AMP0014";
    /// A device type whose `Drop` is for the host.
    HOST_DROP = "AMP0015";
    /// Two functions of one name that are not a pair.
    OVERLOAD = "AMP0016";
    /// A barrier that only some threads of a tile may reach.
    MISSED_BARRIER = "AMP0017";
    /// A reference into shared memory that lives across a barrier.
    REFERENCE_ACROSS_BARRIER = "AMP0018";
}

/// A kind of mistake. It displays as its name, such as `AMP0007`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code {
    name: &'static str,
    page: &'static str,
}

impl Code {
    /// The code of this name.
    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|code| code.name == name)
    }

    /// An error on these tokens, which says what is wrong and what to do.
    pub fn error(self, tokens: impl ToTokens, problem: impl Display, fix: impl Display) -> syn::Error {
        syn::Error::new_spanned(tokens, format!("{self}: {problem}\nhelp: {fix}"))
    }

    /// The mistake in one line.
    pub fn title(self) -> &'static str {
        self.page.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Markdown: the reason, then a program under `### Rejected` and one under `### Repaired`.
    pub fn explanation(self) -> &'static str {
        self.page.split_once('\n').map_or("", |(_, rest)| rest.trim())
    }
}

impl Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

/// Collects errors, so that one build shows every independent mistake.
#[derive(Default)]
pub struct Errors(Option<syn::Error>);

impl Errors {
    /// Records an error.
    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// Records the error of a result, if it has one.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// A `compile_error!` for each error.
    pub fn into_tokens(self) -> proc_macro2::TokenStream {
        self.0.map(syn::Error::into_compile_error).unwrap_or_default()
    }

    /// Fails if anything was recorded.
    pub fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
