//! The stages that every back end shares, in order.

use crate::analysis::{overwrites, proof, tiles, trip_counts};
use crate::back::wgsl;
use crate::error::CompileError;
use crate::front;
use crate::ir::Target;
use crate::passes::{self, Pass, Stages};
use crate::program::Program;

const OPTIMISE: &[Pass<()>] = &[
    ("erase_points", |module, ()| passes::erase_points(module)),
    // Early, because `simplify` learns more from an `if` than from a jump.
    ("structure", |module, ()| passes::structure(module)),
    ("simplify", |module, ()| passes::simplify(module)),
    ("scalarise", |module, ()| passes::scalarise(module)),
    // Again, for the loops that `simplify` has unrolled.
    ("structure", |module, ()| passes::structure(module)),
];

/// After the proof, which must see every access: the native closure reads even an element that nothing uses.
const CLEAN_UP: &[Pass<()>] = &[("prune", |module, ()| passes::prune(module))];

pub(crate) fn compile(
    kernel: &amp_syntax::Kernel,
    function: amp_syntax::Function,
    target: Target,
    mut stages: Stages,
) -> Result<Program, CompileError> {
    let (mut module, loans) = front::kernel(kernel, function, target)?;
    stages.finish("specialise", &module)?;
    // Before the passes, which merge what a reference and a later index have in common.
    let uniform_checks = tiles::check(&module, &loans)?;

    passes::run(&mut module, OPTIMISE, (), &mut stages)?;
    for (index, len) in tiles::lengths(&module)? {
        module.tile_memory[index].len = len;
    }
    let overwritten = overwrites::overwritten(&module);
    let proof = proof::derive(&module);

    passes::run(&mut module, CLEAN_UP, (), &mut stages)?;
    if target == Target::Device {
        wgsl::check_limits(&module)?;
    }
    Ok(Program {
        trip_counts: trip_counts::trip_counts(&module),
        module,
        proof,
        overwritten,
        uniform_checks,
        stages,
        race_code: Default::default(),
        coarsening: Default::default(),
    })
}
