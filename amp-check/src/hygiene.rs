//! Telling apart two names that are spelt alike but come from different macro expansions.
//!
//! Stable Rust can't compare spans, but their debug text differs with their context. That is only
//! a guess: wherever it matters, the macros have rustc confirm it.

extern crate proc_macro;

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;

/// A name and the expansion it was written in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hygienic {
    pub text: String,
    context: String,
}

impl Hygienic {
    pub fn of(name: &Ident) -> Self {
        Self { text: name.unraw().to_string(), context: context(name.span()) }
    }
}

pub(crate) fn context(span: Span) -> String {
    format!("{:?}", Span::call_site().resolved_at(span))
}

/// Whether this compiler's debug text shows contexts at all.
pub(crate) fn contexts_are_visible() -> bool {
    context(Span::call_site()) != context(Span::mixed_site())
}

/// A span that points at the user's token but belongs to the macro, so that lints such as `unused_parens` pass it over.
pub fn generated_at(at: Span) -> Span {
    Span::call_site().located_at(at)
}

/// Whether two tokens are written in one file.
pub(crate) fn in_same_file(a: Span, b: Span) -> bool {
    !proc_macro::is_available() || a.unwrap().file() == b.unwrap().file()
}
