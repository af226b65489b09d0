//! Writes the IR as WGSL that a person can read: the user's names, and the Rust line in a comment.

mod expression;
mod float;
mod function;
mod integer;
mod interface;
mod memory;
mod names;
mod support;
mod tile;
mod uniform;

use std::collections::HashSet;
use std::fmt::Write;

use amp_syntax::Scalar;

use self::function::FunctionWriter;
use self::interface::Interface;
pub(super) use self::memory::word_type;
use self::names::Names;
use self::support::Support;
use self::tile::TilePlan;
use super::{Floats, Rounded, Shader, Variant};
use crate::ir::{Base, Function, Module, Statement, Ty, Value};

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
    /// Whether each function's body goes in a loop of one trip. See [`super::nesting`].
    wraps_bodies: bool,
    tile: TilePlan,
    names: Names,
    support: Support,
}

pub(super) fn write(
    module: &Module,
    uniform_checks: &HashSet<usize>,
    loops_end: bool,
    wraps_bodies: bool,
    variant: Variant<'_>,
) -> Shader {
    let mut names = Names::default();
    let mut interface = Interface::new(module, variant, &mut names);
    let tile = TilePlan::new(module, uniform_checks, variant);
    let mut text = interface.declarations(module, variant) + &tile.declarations(module, &mut interface);
    // A `fast_math` kernel takes the driver's arithmetic as it is.
    let loose = Floats { is_precise: false, single: Rounded::ALL, double: Rounded::ALL, ..variant.floats };
    let floats = if module.fast_math { loose } else { variant.floats };
    let mut context = Context {
        module,
        interface,
        functions: Vec::new(),
        faulting: module.faulting(),
        floats,
        lacks_fma: false,
        wraps_bodies,
        tile,
        names,
        support: Support::new(variant.int64),
    };
    for function in &module.functions {
        text += &FunctionWriter::write(&mut context, function);
    }
    text += &match module.tile {
        Some(size) => context.tile.entry_point(module, &context.interface, size),
        None => context.interface.entry_point(module, variant),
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
    if context.tile.has_subgroups {
        head += Shader::ENABLE_SUBGROUPS;
    }
    if needs_f64 {
        head += "enable wgpu_f64;\n";
    }
    if needs_f64 || mentions(module, is_long) || context.support.definitions().any(|text| text.contains("Long")) {
        let _ = writeln!(head, "alias Long = {};\n", if variant.int64 { "u64" } else { "vec2<u32>" });
    }
    Shader {
        text: head + &text,
        stages: None,
        high_halves: Vec::new(),
        can_fault: context.interface.shown.is_some(),
        needs_f64,
        lacks_fma: context.lacks_fma,
        is_precise,
        has_loops: module.statements().any(|statement| matches!(statement, Statement::Loop(..))),
        loops_end: loops_end && !context.tile.runs_on,
        runs_on: context.tile.runs_on,
        tile_bytes: context.tile.bytes(module),
    }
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
        || module.statements().any(|statement| {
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
