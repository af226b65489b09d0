//! The WGSL back end: its list of passes, which the writer follows.

mod abi;
mod bounds;
mod coarsening;
mod driver;
mod flatten;
mod interior;
mod nesting;
mod pack;
mod rejoin;
#[cfg(test)]
mod tests;
mod unroll;
mod vectorise;
mod widen;
mod writer;

use std::collections::HashSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

pub use self::abi::{FaultRecord, LaunchHeader, Shader, Variant};
pub(crate) use self::coarsening::coarsenings;
pub use self::driver::{Floats, Rounded};
pub(crate) use self::nesting::check_limits;
use crate::analysis::{proof, zeroing};
use crate::error::CompileError;
use crate::ir::{Buffer, Expr, Module, Op, Statement, walk};
use crate::passes::{self, Coarsening, Expansion, Pass, Stages};

/// Runs the back end for one variant, given what the analyses found in `module`.
pub(crate) fn compile(
    module: &Module,
    uniform_checks: &HashSet<usize>,
    loops_end: bool,
    overwritten: &[usize],
    variant: Variant<'_>,
    mut stages: Stages,
) -> Result<Shader, CompileError> {
    let (original, mut module) = (module, module.clone());
    let [widen, rest @ ..] = passes();
    passes::run(&mut module, &[widen], Options { variant, overwritten }, &mut stages)?;
    // A counter that is wide may wrap.
    let loops_end = loops_end && (original.sources_in(variant.checks).next().is_none() || proof::loops_end(&module));
    passes::run(&mut module, &rest, Options { variant, overwritten }, &mut stages)?;
    let wraps_bodies = variant.max_nesting.map_or(Ok(false), |limit| nesting::needs_wrapping(&module, limit))?;
    let own = |extra: &Buffer| original.buffers.iter().position(|buffer| buffer.offset == extra.offset);
    let high_halves = module.buffers[original.buffers.len()..].iter().filter_map(own).collect();
    Ok(Shader {
        stages: stages.text,
        high_halves,
        ..writer::write(&module, uniform_checks, loops_end, wraps_bodies, variant)
    })
}

#[derive(Clone, Copy)]
struct Options<'a> {
    variant: Variant<'a>,
    /// The offsets of the buffers whose old contents the kernel has no use for.
    overwritten: &'a [usize],
}

/// What turns the common IR into that of one shader.
fn passes<'a>() -> [Pass<Options<'a>>; 16] {
    [
        // First, since it learns from every check, and the rest take a `usize` to have 32 bits.
        ("widen", |module, options| widen::widen(module, options.variant.checks)),
        ("split_contractions", split_contractions),
        ("pack", |module, _| pack::pack(module)),
        ("skip_zeroing", |module, _| skip_zeroing(module)),
        ("drop_checks", |module, options| passes::drop_checks(module, &|check| options.variant.checks[check])),
        ("choose_subgroups", choose_subgroups),
        ("coarsen", coarsen),
        // After the checks that are proved have gone, so that only a loop that needs it is copied.
        ("version_loops", |module, _| passes::version_loops(module)),
        // Before the passes that weigh code, or count the lanes that are used.
        ("prune", |module, _| passes::prune(module)),
        ("flatten", |module, options| flatten::flatten(module, options.variant.shared)),
        ("hoist", |module, _| hoist(module)),
        ("unroll_partly", unroll_partly),
        ("version_interiors", |module, _| interior::version_interiors(module)),
        ("vectorise", vectorise),
        // Late, since no other pass should unroll or copy these loops.
        ("expand_arrays", |module, _| expand_arrays(module)),
        ("rejoin", |module, _| rejoin::rejoin(module)),
    ]
}

fn split_contractions(module: &mut Module, Options { variant, .. }: Options<'_>) {
    let Floats { single, double, .. } = variant.floats;
    passes::split_contractions(module, &|scalar| if scalar == Scalar::F64 { double.fma } else { single.fma });
}

fn skip_zeroing(module: &mut Module) {
    for memory in zeroing::filled_before_use(module) {
        module.tile_memory[memory].zeroed = false;
    }
}

fn choose_subgroups(module: &mut Module, Options { variant, .. }: Options<'_>) {
    if module.values.iter().any(|value| matches!(value.expr, Expr::HasSubgroups(_))) {
        passes::choose_subgroups(module, variant.subgroup);
        // A loop that only stood in for subgroups with tile memory can now be unrolled.
        passes::simplify(module);
        passes::scalarise(module);
    }
}

fn coarsen(module: &mut Module, Options { variant, overwritten }: Options<'_>) {
    let Some(coarsening) = variant.coarsening else { return };
    passes::coarsen(module, coarsening);
    if coarsening == Coarsening::Flat {
        vectorise::keep_own(module, overwritten);
    }
}

/// AMD's driver hoists nothing. Around an outer loop, the values would cost more in registers than they save.
fn hoist(module: &mut Module) {
    let is_innermost =
        |body: &[Statement]| !walk(body).any(|it| matches!(it, Statement::Loop(..) | Statement::Collective(..)));
    passes::hoist(module, is_innermost, |module, value| match module[value].expr {
        Expr::Load(_) | Expr::Op(Op::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem), _) => true,
        _ => module.scalar(value).is_float(),
    });
}

/// A driver writes out a load and a store for each scalar of an array that is moved whole. One that is this large is
/// not in registers anyway.
fn expand_arrays(module: &mut Module) {
    passes::expand_arrays(module, Expansion { max_whole: 128, label: module.unused_label(), declaration: None });
}

fn unroll_partly(module: &mut Module, Options { variant, .. }: Options<'_>) {
    if !variant.rolled {
        unroll::unroll_partly(module);
    }
}

fn vectorise(module: &mut Module, Options { variant, .. }: Options<'_>) {
    // Under another name, the rest of a vector may be another view's.
    if !variant.shared {
        vectorise::vectorise(module, variant.aligned, variant.stores_lanes);
    }
}
