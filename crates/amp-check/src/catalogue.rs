//! The coded diagnostics that need no types. `docs/errors.md` explains every code.

use std::fmt::Display;

use quote::ToTokens;

/// A kind of mistake.
#[derive(Clone, Copy, Debug)]
pub struct Code(&'static str);

/// A malformed or misplaced `#[restrict(..)]` or `amp!`.
pub const SPECIFIER: Code = Code("AMP0001");
/// A part of Rust that no kernel can use.
pub const HOST_CONSTRUCT: Code = Code("AMP0006");
/// A function that calls itself.
pub const RECURSION: Code = Code("AMP0007");
/// A macro in amp code.
pub const MACRO: Code = Code("AMP0008");
/// A part of Rust that kernels can't use yet.
pub const UNSUPPORTED: Code = Code("AMP0009");
/// An impl whose restriction does not go with its trait's.
pub const TRAIT_MISMATCH: Code = Code("AMP0011");
/// Code that nests past the limit.
pub const TOO_DEEP: Code = Code("AMP0012");

impl Code {
    /// An error on these tokens, which says what is wrong and what to do.
    pub fn error(self, tokens: impl ToTokens, problem: impl Display, fix: impl Display) -> syn::Error {
        syn::Error::new_spanned(tokens, format!("{}: {problem}\nhelp: {fix}", self.0))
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

    /// Fails if anything was recorded.
    pub fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
