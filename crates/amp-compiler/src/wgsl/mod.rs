//! Writes the IR as WGSL that a person can read: the user's names, and the Rust line in a comment.

mod expression;
mod function;
mod interface;
mod names;
mod quads;
mod support;

use std::collections::BTreeSet;
use std::fmt::Write;

use amp_syntax::Scalar;

use self::function::FunctionWriter;
use self::interface::Interface;
use self::names::Names;
use self::support::Support;
use crate::ir::{Block, Module, Statement, Ty, walk};
use crate::{CompileError, Program, Shader, Variant, passes};

/// WGSL allows 127 nested braces, and the writer adds a few of its own.
const MAX_NESTING: usize = 100;

pub(crate) fn check_limits(program: &Program) -> Result<(), CompileError> {
    fn nesting(block: &Block) -> usize {
        let braces = |statement: &Statement| {
            if matches!(statement, Statement::Loop(_, Some(range), _) if range.inclusive) { 2 } else { 1 }
        };
        let inner =
            block.iter().flat_map(|statement| statement.blocks().map(move |inner| braces(statement) + nesting(inner)));
        inner.max().unwrap_or(0)
    }
    match program.module.functions.iter().map(|function| nesting(&function.body)).max() {
        Some(depth) if depth > MAX_NESTING => Err(CompileError {
            location: program.location,
            message: format!(
                "branches and loops nest {depth} deep in this kernel and its callees; the limit is {MAX_NESTING}"
            ),
        }),
        _ => Ok(()),
    }
}

/// What the functions of one shader share.
struct Context<'a> {
    program: &'a Program,
    module: &'a Module,
    interface: Interface,
    /// The name of each function written so far.
    functions: Vec<String>,
    can_fault: bool,
    names: Names,
    support: BTreeSet<Support>,
}

pub(crate) fn write(program: &Program, variant: Variant<'_>) -> Shader {
    let mut module = program.module.clone();
    passes::drop_checks(&mut module, variant.checks);
    if variant.quads {
        passes::forget_positions(&mut module);
    }
    passes::prune(&mut module);
    let mut can_fault = false;
    for function in &module.functions {
        walk(&function.body, &mut |statement| can_fault |= matches!(statement, Statement::Check { .. }));
    }

    let mut names = Names::default();
    let interface = Interface::new(program, variant.quads, &mut names);
    let mut text = format!("// {}\n\n", names::comment(program.location));
    text += &interface.declarations(program, variant, can_fault);
    let (functions, support) = (Vec::new(), BTreeSet::new());
    let mut context = Context { program, module: &module, interface, functions, can_fault, names, support };
    for function in &module.functions {
        text += &FunctionWriter::write(&mut context, function);
    }
    text += &context.interface.entry_point(program, variant.workgroup, can_fault);
    for support in context.support {
        let _ = write!(text, "\n{}\n", support.definition());
    }
    Shader { text, can_fault, loops_end: program.proof.loops_end }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Usize { "u32" } else { scalar.name() }
}

fn type_name(ty: &Ty) -> String {
    ty.lengths.iter().rev().fold(scalar_name(ty.scalar).into(), |element, len| format!("array<{element}, {len}>"))
}

/// The same bits as another type. A `bool` is stored as 0 or 1.
fn reinterpret(text: String, from: Scalar, to: Scalar) -> String {
    match (scalar_name(from), scalar_name(to)) {
        (from, to) if from == to => text,
        ("bool", to) | (_, to @ "bool") => format!("{to}({text})"),
        (_, to) => format!("bitcast<{to}>({text})"),
    }
}
