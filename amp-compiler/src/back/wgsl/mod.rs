//! Writes the IR as WGSL that a person can read: the user's names, and the Rust line in a comment.

mod abi;
mod coarsening;
mod expression;
mod float;
mod floats;
mod function;
mod integer;
mod interface;
mod memory;
mod names;
mod pack;
mod rejoin;
mod support;
#[cfg(test)]
mod tests;
mod tile;
mod uniform;
mod vectorise;

use std::collections::HashSet;
use std::fmt::Write;

use amp_syntax::Scalar;

pub use self::abi::{FaultRecord, LaunchHeader, Shader, Variant};
pub(crate) use self::coarsening::best_coarsening;
pub use self::floats::{Floats, Rounded};
use self::function::FunctionWriter;
use self::interface::Interface;
use self::names::Names;
use self::support::Support;
use self::tile::TilePlan;
use crate::analysis::{overwrites, zeroing};
use crate::error::CompileError;
use crate::ir::{Base, Block, Function, Module, Statement, Ty, Value, walk};
use crate::passes::{self, Coarsening, Pass, Stages};

/// WGSL allows 127 nested braces, and the writer adds a few of its own.
const MAX_NESTING: usize = 100;

pub(crate) fn check_limits(module: &Module) -> Result<(), CompileError> {
    fn nesting(block: &Block, is_tiled: bool) -> usize {
        let braces = |statement: &Statement| {
            let is_inclusive = matches!(statement, Statement::Loop(_, Some(range), _) if range.inclusive);
            1 + usize::from(is_inclusive) + usize::from(is_tiled && rejoin::needs_rejoining(statement))
        };
        let inner = block
            .iter()
            .flat_map(|statement| statement.blocks().map(move |inner| braces(statement) + nesting(inner, is_tiled)));
        inner.max().unwrap_or(0)
    }
    match module.functions.iter().map(|function| nesting(&function.body, module.tile.is_some())).max() {
        Some(depth) if depth > MAX_NESTING => Err(CompileError::new(
            module.location,
            format!("branches and loops nest {depth} deep in this kernel and its callees; the limit is {MAX_NESTING}"),
        )),
        _ => Ok(()),
    }
}

/// What the functions of one shader share.
struct Context<'a> {
    module: &'a Module,
    interface: Interface,
    /// The name of each function written so far.
    functions: Vec<String>,
    /// Whether each function can fault.
    faulting: Vec<bool>,
    floats: Floats,
    /// See [`Shader::lacks_fma`].
    lacks_fma: bool,
    tile: TilePlan,
    names: Names,
    support: Support,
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

/// Runs the back end for one variant. `uniform_checks` and `loops_end` are what the analyses found in `module`.
pub(crate) fn compile(
    module: &Module,
    uniform_checks: &HashSet<usize>,
    loops_end: bool,
    variant: Variant<'_>,
    mut stages: Stages,
) -> Result<Shader, CompileError> {
    let options = Options { variant, overwritten: &overwrites::overwritten(module) };
    let mut module = module.clone();
    passes::run(&mut module, &passes(), options, &mut stages)?;
    let module = &module;
    let mut shown = None;
    for function in &module.functions {
        walk(&function.body, &mut |statement| match statement {
            Statement::Check { operands, .. } => shown = shown.max(Some(operands.len())),
            Statement::Print(..) => shown = shown.max(Some(0)),
            _ => {}
        });
    }

    let mut names = Names::default();
    let mut interface = Interface::new(module, variant, &mut names);
    let tile = TilePlan::new(module, uniform_checks, variant);
    let mut text = interface.declarations(module, variant, shown) + &tile.declarations(module, &mut interface, shown);
    let functions = Vec::new();
    let faulting = module.faulting();
    let support = Support::new(variant.int64);
    let floats = if module.fast_math { variant.floats.loosened() } else { variant.floats };
    let lacks_fma = false;
    let mut context = Context { module, interface, functions, faulting, floats, lacks_fma, tile, names, support };
    for function in &module.functions {
        text += &FunctionWriter::write(&mut context, function);
    }
    text += &match module.tile {
        Some(size) => context.tile.entry_point(module, &context.interface, size, shown),
        None => context.interface.entry_point(module, variant, shown),
    };
    for definition in context.support.definitions() {
        let _ = write!(text, "\n{definition}\n");
    }

    let needs_f64 = mentions(module, |scalar| scalar == Scalar::F64);
    let is_precise = floats.is_precise && mentions(module, Scalar::is_float);
    let mut head = format!("// {}\n\n", names::comment(module.location));
    if is_precise {
        head += "// The driver gets this as SPIR-V with float controls, in which arithmetic is `NoContraction`.\n\n";
    }
    if context.tile.shuffles {
        head += Shader::ENABLE_SUBGROUPS;
    }
    if needs_f64 {
        head += "enable wgpu_f64;\n";
    }
    if needs_f64 || mentions(module, is_long) || context.support.definitions().any(|text| text.contains("Long")) {
        let _ = writeln!(head, "alias Long = {};\n", if variant.int64 { "u64" } else { "vec2<u32>" });
    }
    let runs_on = context.tile.runs_on;
    let tile_bytes = context.tile.bytes(module);
    Ok(Shader {
        text: head + &text,
        stages: stages.text,
        can_fault: shown.is_some(),
        needs_f64,
        lacks_fma: context.lacks_fma,
        is_precise,
        has_loops: module.any(|statement| matches!(statement, Statement::Loop(..))),
        loops_end: loops_end && !runs_on,
        runs_on,
        tile_bytes,
    })
}

/// Whether the module has a value or a variable of such a type.
fn mentions(module: &Module, test: impl Fn(Scalar) -> bool) -> bool {
    let any = |values: &[Value]| values.iter().any(|value| test(module.scalar(*value)));
    let in_signature = |function: &Function| {
        any(&function.values)
            || any(&function.results)
            || function.variables.iter().any(|variable| test(module.variables[variable.0].ty.scalar()))
    };
    module.functions.iter().any(in_signature)
        || module.any(|statement| {
            any(&statement.operands(module)) || matches!(statement, Statement::Let(value) if any(&[*value]))
        })
}

fn is_long(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I64 | Scalar::U64)
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool | Scalar::F32 | Scalar::F64 => scalar.name(),
        _ if is_long(scalar) => "Long",
        _ if scalar.is_signed() => "i32",
        _ => "u32",
    }
}

fn type_name(ty: &Ty) -> String {
    if let Base::Vector(lane) = ty.base {
        return format!("vec4<{}>", scalar_name(lane));
    }
    ty.lengths.iter().rev().fold(scalar_name(ty.scalar()).into(), |element, len| format!("array<{element}, {len}>"))
}

/// The same bits as another type. A `bool` is stored as 0 or 1.
fn reinterpret(text: String, from: Scalar, to: Scalar) -> String {
    match (scalar_name(from), scalar_name(to)) {
        (from, to) if from == to => text,
        ("bool", to) | (_, to @ "bool") => format!("{to}({text})"),
        (_, to) => format!("bitcast<{to}>({text})"),
    }
}
