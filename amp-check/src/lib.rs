//! What restrict-amp decides from tokens alone: specifiers, rules, scopes and captures.
//!
//! Questions about types are left to rustc, through the code that `amp-macros` emits.

mod analysis;
mod barriers;
pub mod catalogue;
pub mod desugar;
pub mod expand;
pub mod host_items;
mod hygiene;
pub mod input;
mod recovery;
mod resolve;
mod respelling;
mod restriction;
mod rules;
pub mod rustc;
pub mod spelling;
mod statics;
pub mod std_methods;
pub mod syntax;

use syn::visit_mut::VisitMut;
use syn::{Block, ExprClosure, Signature};

pub use analysis::{Ambiguity, Analysis, BarrierMisuse, Capture, Glob, LocalPath, Name, Usage, Variable};
use catalogue::Errors;
pub use hygiene::generated_at;
pub use respelling::respell;
pub use restriction::{Restriction, is_for_tests, is_specifier};
pub use rules::{Author, check_fields, check_signature};

/// A body that is ready for code generation.
pub struct Checked<B> {
    /// The code, desugared and without its faulty expressions.
    pub body: B,
    /// What is known of it. This points into the heap of `body`, which may move but must not change.
    pub analysis: Analysis,
}

/// Checks a restricted function and resolves its names. `is_free` is false for a method.
///
/// There is a result even if there are errors, provided that they can be cut out of the body.
pub fn check_function(
    signature: &Signature,
    body: &Block,
    restriction: Restriction,
    is_free: bool,
    author: Author,
    errors: &mut Errors,
) -> Option<Checked<Block>> {
    let walk = |body: &mut Block, visitor: &mut dyn VisitMut| visitor.visit_block_mut(body);
    check(body.clone(), walk, errors, |body| {
        rules::check_function(signature, body, author)?;
        let mut analysis = resolve::function(signature, body, restriction, is_free)?;
        if author == Author::User {
            analysis.barrier_misuses = barriers::of_function(signature, body, &analysis);
        }
        Ok(analysis)
    })
}

/// As [`check_function`], for the closure of an `amp!`. It also finds the captures.
pub fn check_closure(closure: &ExprClosure, errors: &mut Errors) -> Option<Checked<ExprClosure>> {
    let walk = |closure: &mut ExprClosure, visitor: &mut dyn VisitMut| visitor.visit_expr_mut(&mut closure.body);
    check(closure.clone(), walk, errors, |closure| {
        rules::check_closure(closure)?;
        let analysis = resolve::closure(closure)?;
        Ok(Analysis { barrier_misuses: barriers::of_closure(closure, &analysis), ..analysis })
    })
}

/// `walk` applies a visitor to the code of the body.
fn check<B>(
    mut body: B,
    walk: fn(&mut B, &mut dyn VisitMut),
    errors: &mut Errors,
    analyze: impl Fn(&B) -> syn::Result<Analysis>,
) -> Option<Checked<B>> {
    let std_macros = desugar::desugar(|visitor| walk(&mut body, visitor));
    walk(&mut body, &mut input::KeepPrecedence);
    let analysis = analyze(&body).or_else(|mistakes| {
        recovery::cut_out(|visitor| walk(&mut body, visitor), &mistakes);
        errors.push(mistakes);
        analyze(&body)
    });
    Some(Checked { body, analysis: Analysis { std_macros, ..analysis.ok()? } })
}
