//! Transformations of the IR that any back end may use, and the driver that runs a list of them.

mod arrays;
mod coarsen;
mod copy;
mod hoist;
mod prune;
mod relax_widths;
mod resolve;
mod scalarise;
mod settle;
mod simplify;
mod structure;
#[cfg(test)]
mod tests;
mod unroll;
mod version_loops;

use std::fmt::Write;

pub(crate) use arrays::{Expansion, expand_arrays};
pub use coarsen::Coarsening;
pub(crate) use coarsen::coarsen;
pub(crate) use copy::Renaming;
pub(crate) use hoist::hoist;
pub(crate) use prune::prune;
pub(crate) use relax_widths::relax_widths;
pub(crate) use resolve::{choose_subgroups, confirm_reshapes, drop_checks, erase_points, split_contractions};
pub(crate) use scalarise::scalarise;
pub(crate) use settle::settle_conditions;
pub(crate) use simplify::{simplify, tidy};
pub(crate) use structure::structure;
pub(crate) use version_loops::version_loops;

use crate::error::CompileError;
use crate::ir::Module;
use crate::ir::validate::validate;

/// A name, and a transformation that takes a back end's options.
pub(crate) type Pass<Options> = (&'static str, fn(&mut Module, Options));

/// Runs the passes in order, and validates the module after each.
pub(crate) fn run<Options: Copy>(
    module: &mut Module,
    passes: &[Pass<Options>],
    options: Options,
    stages: &mut Stages,
) -> Result<(), CompileError> {
    passes.iter().try_for_each(|(name, pass)| {
        pass(module, options);
        stages.finish(name, module)
    })
}

/// The text of the IR after each stage, if that is kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stages {
    pub text: Option<String>,
    last: String,
}

impl Stages {
    pub fn new(are_kept: bool) -> Self {
        Self { text: are_kept.then(String::new), last: String::new() }
    }

    /// Records and validates what a stage has made.
    pub fn finish(&mut self, stage: &str, module: &Module) -> Result<(), CompileError> {
        if let Some(text) = &mut self.text {
            let now = module.to_string();
            let _ = writeln!(text, "// After `{stage}`:\n{}", if now == self.last { "// no change\n" } else { &now });
            self.last = now;
        }
        validate(module).map_err(|cause| CompileError::bug(module.location, format_args!("after `{stage}`, {cause}")))
    }
}
