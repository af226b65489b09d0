//! The CPU back end: machine code through Cranelift, in which neighbouring threads are the lanes of vectors.
//!
//! The threads that run together are a *gang*. The passes leave only scalars, and variables that each have a known
//! [`Sharing`]. `shapes` then finds how each value differs across a gang, and `emit` writes the code.

mod abi;
mod busy;
mod calls;
mod ceilings;
mod declare;
mod emit;
mod machine;
mod merge_stores;
mod shapes;
mod split;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use amp_syntax::tree::BinaryOp;

pub use self::abi::{CodeVariant, MachineCode, Style};
pub use self::machine::has_code_generator;
use self::shapes::Shapes;
use crate::error::CompileError;
use crate::ir::{Block, Expr, Label, Module, Op, Statement, Variable};
use crate::passes::{self, Expansion, Stages};

/// The label of each block that runs once for every gang of a tile. Nothing jumps to it.
const REGION: Label = Label(usize::MAX);
/// What a pass names the loops and blocks that it makes, until `number_labels`. Those that are jumped to never nest.
const UNNUMBERED: Label = Label(usize::MAX - 1);

/// How a variable is shared beyond one run of one function's code. No store to such a variable leaves a lane out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sharing {
    /// It holds one value for the whole tile.
    Tile,
    /// Each gang of a tile keeps it in memory from one region to the next.
    Regions,
    /// It carries an argument or a result of a call, in memory.
    Calls,
}

type Sharings = HashMap<Variable, Sharing>;

/// How many threads are best run together.
pub(crate) fn lanes(module: &Module) -> usize {
    // A lane that spins on an atomic could wait for ever for its neighbour.
    if !module.prints.is_empty() || module.may_spin() {
        return 1;
    }
    // Cranelift's vectors have 128 bits. Two for each `f32` hide latency, and more would not fit in registers. A gang
    // lies within one row of its tile.
    [8, 4].into_iter().find(|lanes| module.tile.is_none_or(|[width, ..]| width % lanes == 0)).unwrap_or(1)
}

/// Compiles one variant of a module for the host.
pub(crate) fn compile(
    module: &Module,
    variant: CodeVariant<'_>,
    mut stages: Stages,
) -> Result<MachineCode, CompileError> {
    let lanes = if variant.style == Style::Scalar { 1 } else { lanes(module) };
    let mut module = module.clone();
    if variant.style == Style::Transposed {
        for value in &mut module.values {
            if let Expr::Thread(axis @ (0 | 1)) = &mut value.expr {
                *axis = 1 - *axis;
            }
        }
    }
    let sharings = lower(&mut module, variant.checks, &mut stages)?;
    let shapes = Shapes::find(&module, &sharings, lanes, variant);
    machine::assemble(&module, &sharings, &shapes, stages.text)
}

/// Runs the passes. Later ones need what earlier ones have noted of the variables.
fn lower(module: &mut Module, checks: &[bool], stages: &mut Stages) -> Result<Sharings, CompileError> {
    let mut sharings = Sharings::new();
    let mut run = |name, pass: &dyn Fn(&mut Module, &mut Sharings)| {
        pass(module, &mut sharings);
        stages.finish(name, module)
    };
    run("drop_checks", &|module, _| passes::drop_checks(module, &|check| checks[check]))?;
    run("choose_subgroups", &|module, _| passes::choose_subgroups(module, 0))?;
    run("prune", &|module, _| passes::prune(module))?;
    run("hoist_loads", &|module, _| hoist_loads(module))?;
    run("merge_stores", &|module, _| merge_stores::merge_stores(module))?;
    run("pass_in_memory", &calls::pass_in_memory)?;
    let expansion = Expansion { max_whole: 0, label: UNNUMBERED, declaration: Some(declare::declaration) };
    run("expand_arrays", &|module, _| passes::expand_arrays(module, expansion))?;
    run("split_at_barriers", &split::split_at_barriers)?;
    run("declare", &|module, sharings| declare::declare(module, sharings))?;
    run("carry", &split::carry)?;
    run("number_labels", &|module, _| number_labels(module))?;
    Ok(sharings)
}

/// Gives each loop and block a label of its own. Copies of one have shared theirs.
fn number_labels(module: &mut Module) {
    fn number(block: &mut Block, numbers: &mut HashMap<Label, Label>, count: &mut usize) {
        for statement in block {
            let mut shadowed = None;
            match statement {
                Statement::Block(REGION, _) => {}
                Statement::Block(label, _) | Statement::Loop(label, ..) => {
                    *count += 1;
                    shadowed = numbers.insert(*label, Label(*count)).map(|outer| (*label, outer));
                    *label = Label(*count);
                }
                Statement::Break(label) | Statement::Continue(label) => *label = numbers[label],
                _ => {}
            }
            statement.blocks_mut().for_each(|inner| number(inner, numbers, count));
            numbers.extend(shadowed);
        }
    }

    let mut count = 0;
    module.functions.iter_mut().for_each(|function| number(&mut function.body, &mut HashMap::new(), &mut count));
}

/// Cranelift moves arithmetic by itself, but leaves loads, calls and the division of integers.
fn hoist_loads(module: &mut Module) {
    passes::hoist(
        module,
        |_| true,
        |module, value| match module[value].expr {
            Expr::Op(Op::Binary(BinaryOp::Div | BinaryOp::Rem), _) => !module.scalar(value).is_float(),
            Expr::Load(_) | Expr::Op(Op::Approximate(_), _) => true,
            _ => false,
        },
    );
}
