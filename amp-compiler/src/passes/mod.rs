//! Transformations of the IR.

mod bundle;
mod copy;
mod prune;
mod quads;
mod rejoin;
mod scalarise;
mod simplify;
mod split;
mod structure;
mod unroll;

pub use bundle::BUNDLE;
pub(crate) use bundle::{bundle, suits_bundles};
pub(crate) use prune::{choose_subgroups, drop_checks, prune};
pub(crate) use quads::{forget_positions, suits_quads};
pub(crate) use rejoin::{needs_rejoining, rejoin};
pub(crate) use split::split_loops;

use crate::error::CompileError;
use crate::ir::{Module, validate};

type Pass = (&'static str, fn(&mut Module));

/// `structure` comes first because `simplify` learns more from an `if` than from a jump. It comes again for the
/// loops that `simplify` has unrolled.
const PASSES: [Pass; 4] = [
    ("structure", structure::structure),
    ("simplify", simplify::simplify),
    ("scalarise", scalarise::scalarise),
    ("structure", structure::structure),
];

pub(crate) fn run(module: &mut Module) -> Result<(), CompileError> {
    let mut passes = PASSES.iter();
    let mut last = "specialise";
    loop {
        validate::validate(module)
            .map_err(|cause| CompileError::bug(module.location, format_args!("after `{last}`, {cause}")))?;
        let Some((name, pass)) = passes.next() else { return Ok(()) };
        pass(module);
        last = name;
    }
}
