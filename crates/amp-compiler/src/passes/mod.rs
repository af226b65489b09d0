//! Transformations of the IR.

mod prune;
mod quads;
mod simplify;
mod structure;
mod validate;

pub(crate) use prune::{choose_subgroups, drop_checks, prune};
pub(crate) use quads::{forget_positions, suits_quads};

use crate::ir::Module;
use crate::{CompileError, Program};

type Pass = (&'static str, fn(&mut Module));

/// `structure` comes first because `simplify` learns more from an `if` than from a jump.
const PASSES: [Pass; 2] = [("structure", structure::structure), ("simplify", simplify::simplify)];

pub(crate) fn run(program: &mut Program) -> Result<(), CompileError> {
    let mut passes = PASSES.iter();
    let mut last = "specialise";
    loop {
        validate::validate(&program.module)
            .map_err(|cause| CompileError::bug(program.location, format_args!("after `{last}`, {cause}")))?;
        let Some((name, pass)) = passes.next() else { return Ok(()) };
        pass(&mut program.module);
        last = name;
    }
}
