//! What restrict-amp decides from tokens alone: specifiers, rules, scopes and captures.
//!
//! Questions about types are left to rustc, through the code that `amp-macros` emits.

mod analysis;
mod barriers;
pub mod catalogue;
pub mod desugar;
mod hygiene;
mod mend;
mod resolve;
mod restriction;
mod rules;
pub mod spelling;
pub mod std_methods;

pub use analysis::{Analysis, Capture, Doubt, LocalPath, Name, Usage, Variable};
pub use barriers::Hazard;
pub use mend::{mended_block, mended_expression};
pub use restriction::Restriction;
pub use rules::{check_fields, check_nesting};

/// Who wrote a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// A user of restrict-amp.
    User,
    /// restrict-amp, for a user's `#[derive]`.
    Derive,
    /// restrict-amp itself.
    Library,
}

/// Checks a restricted function and resolves its names. `is_free` is false for a method.
pub fn analyze_function(
    signature: &syn::Signature,
    body: &syn::Block,
    restriction: Restriction,
    is_free: bool,
    author: Author,
) -> syn::Result<Analysis> {
    rules::check_function(signature, Some(body), author)?;
    let analysis = resolve::function(signature, body, restriction, is_free)?;
    let hazards = if author == Author::User { barriers::of_function(signature, body, &analysis) } else { Vec::new() };
    Ok(Analysis { hazards, ..analysis })
}

/// Checks a restricted function that has no body.
pub fn check_signature(signature: &syn::Signature) -> syn::Result<()> {
    rules::check_function(signature, None, Author::User)
}

/// Checks the closure of an `amp!`, resolves its names and finds its captures.
pub fn analyze_closure(closure: &syn::ExprClosure) -> syn::Result<Analysis> {
    rules::check_closure(closure)?;
    let analysis = resolve::closure(closure)?;
    Ok(Analysis { hazards: barriers::of_closure(closure, &analysis), ..analysis })
}
