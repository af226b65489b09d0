//! Every coded diagnostic. The macros, `cargo amp` and `docs/errors.md` all draw on this list.
//!
//! To add a code, add a line below and its page in `catalogue/`, whose title says what it is. Then run
//! `AMP_UPDATE_DOCS=1 cargo test -p amp-check --test catalogue`.

use std::fmt::{self, Display};

use quote::ToTokens;

macro_rules! codes {
    ($($constant:ident = $name:literal;)*) => {
        $(
            #[doc = $name]
            pub const $constant: Code = Code { name: $name, page: include_str!(concat!("catalogue/", $name, ".md")) };
        )*

        /// Every code, in order.
        pub const ALL: &[Code] = &[$($constant),*];
    };
}

codes! {
    SPECIFIER = "AMP0001";
    HOST_CALL = "AMP0002";
    AMP_ONLY_CALL = "AMP0003";
    HOST_TYPE = "AMP0004";
    CAPTURE_WRITE = "AMP0005";
    HOST_CONSTRUCT = "AMP0006";
    RECURSION = "AMP0007";
    MACRO = "AMP0008";
    UNSUPPORTED = "AMP0009";
    HIDDEN_METHOD = "AMP0010";
    TRAIT_MISMATCH = "AMP0011";
    TOO_DEEP = "AMP0012";
    HYGIENE = "AMP0013";
    HOST_CLONE = "AMP0014";
    HOST_DROP = "AMP0015";
    OVERLOAD = "AMP0016";
    MISSED_BARRIER = "AMP0017";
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
