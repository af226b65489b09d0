//! The stages that every back end shares, in order. [`Program::new`] runs the last.

use crate::analysis::tiles;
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
    ("confirm_reshapes", |module, ()| passes::confirm_reshapes(module)),
    // Last, when the fewest variables hide what is an index.
    ("relax_widths", |module, ()| passes::relax_widths(module)),
];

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
    Program::new(module, uniform_checks, stages)
}
