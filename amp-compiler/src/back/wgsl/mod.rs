//! The WGSL back end: its list of passes, which the writer follows.

mod abi;
mod coarsening;
mod driver;
mod nesting;
mod pack;
mod rejoin;
#[cfg(test)]
mod tests;
mod vectorise;
mod writer;

use std::collections::HashSet;

pub use self::abi::{FaultRecord, LaunchHeader, Shader, Variant};
pub(crate) use self::coarsening::best_coarsening;
pub use self::driver::{Floats, Rounded};
pub(crate) use self::nesting::check_limits;
use crate::analysis::zeroing;
use crate::error::CompileError;
use crate::ir::Module;
use crate::passes::{self, Coarsening, Pass, Stages};

/// Runs the back end for one variant, given what the analyses found in `module`.
pub(crate) fn compile(
    module: &Module,
    uniform_checks: &HashSet<usize>,
    loops_end: bool,
    overwritten: &[usize],
    variant: Variant<'_>,
    mut stages: Stages,
) -> Result<Shader, CompileError> {
    let mut module = module.clone();
    passes::run(&mut module, &passes(), Options { variant, overwritten }, &mut stages)?;
    let wraps_bodies = variant.max_nesting.map_or(Ok(false), |limit| nesting::needs_wrapping(&module, limit))?;
    Ok(Shader { stages: stages.text, ..writer::write(&module, uniform_checks, loops_end, wraps_bodies, variant) })
}

#[derive(Clone, Copy)]
struct Options<'a> {
    variant: Variant<'a>,
    /// The offsets of the buffers whose old contents the kernel has no use for.
    overwritten: &'a [usize],
}

/// What turns the common IR into that of one shader.
fn passes<'a>() -> [Pass<Options<'a>>; 9] {
    [
        ("pack", |module, _| pack::pack(module)),
        ("skip_zeroing", |module, _| skip_zeroing(module)),
        ("drop_checks", |module, options| passes::drop_checks(module, &|check| options.variant.checks[check])),
        ("choose_subgroups", |module, options| passes::choose_subgroups(module, options.variant.subgroup)),
        ("coarsen", coarsen),
        // After the checks that are proved have gone, so that only a loop that needs it is copied.
        ("version_loops", |module, _| passes::version_loops(module)),
        ("prune", |module, _| passes::prune(module)),
        // After pruning, so that only the lanes that are used count.
        ("vectorise", vectorise),
        ("rejoin", |module, _| rejoin::rejoin(module)),
    ]
}

fn skip_zeroing(module: &mut Module) {
    for memory in zeroing::filled_before_use(module) {
        module.tile_memory[memory].zeroed = false;
    }
}

fn coarsen(module: &mut Module, options: Options<'_>) {
    if let Some(coarsening) = options.variant.coarsening {
        passes::coarsen(module, coarsening);
    }
}

fn vectorise(module: &mut Module, Options { variant, overwritten }: Options<'_>) {
    match variant.coarsening {
        Some(Coarsening { axis: None, factor }) => vectorise::keep_own(module, factor, overwritten),
        // Under another name, an array that the kernel only reads may change.
        _ if variant.shared => {}
        _ => vectorise::load_neighbours(module, variant.aligned),
    }
}
