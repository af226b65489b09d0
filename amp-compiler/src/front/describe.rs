//! Shows an `amp!` closure, and the closures in it, as the structs that they stand for.

use std::collections::BTreeMap;
use std::fmt::Write;

use amp_syntax::tree::Local;
use amp_syntax::{Definition, Function, Kind, Location, Type};

use super::eval::Evaluator;
use super::function::Instance;
use super::values::{Capture, Environment, Held, NestedClosure};
use crate::error::CompileError;
use crate::ir::Module;

/// What rustc says of an `amp!` closure.
pub struct Subject {
    /// Its body.
    pub function: amp_syntax::Reflector,
    /// Its captures, as a chain of pairs.
    pub captures: &'static Type,
    /// Its parameters and result.
    pub signature: String,
    /// The function that it is in, with its generic arguments.
    pub parent: &'static str,
    /// The rank of its index, or 0 if it has no parameters. With other parameters it can't be compiled alone.
    pub rank: Option<usize>,
}

pub(crate) fn describe(subject: &Subject, function: Function) -> Result<String, CompileError> {
    let instance = Instance::of_kernel(function)?;
    let definition = instance.definition;
    let module = Module { location: definition.location, rank: subject.rank.unwrap_or(0), ..Module::default() };
    let mut evaluator = Evaluator::new(instance, module);
    let has_captures = evaluator.capture(subject.captures).is_ok();
    let mut text = format!("// {}, in {}\n", definition.location, subject.parent);
    let fields = kernel_fields(definition, subject.captures, &evaluator.analysis().kernel_uses());
    text += &structure(&fields, &format!("Fn{}", subject.signature), "written: `amp!`");
    if subject.rank.is_some() && has_captures {
        // A kernel that can't be compiled still has the closures before its error.
        let _ = evaluator.run();
    }
    for closure in evaluator.closures().iter().filter(|closure| !closure.parent.definition.transparent) {
        let NestedClosure { parent, tree, environment } = &**closure;
        let _ = writeln!(text, "\n// {}", Location { line: tree.line, ..parent.definition.location });
        let origin = if parent.id == 0 { "the `amp!`".into() } else { format!("`{}`", parent.definition.name) };
        let fields: String =
            environment.captures.iter().map(|capture| nested_field(parent.definition, capture)).collect();
        text += &structure(&fields, kind(environment), &format!("inherited from {origin}"));
    }
    Ok(text)
}

fn kind(environment: &Environment) -> &'static str {
    match (environment.consumes, environment.changes) {
        (true, _) => "FnOnce",
        (_, true) => "FnMut",
        _ => "Fn",
    }
}

fn structure(fields: &str, kind: &str, origin: &str) -> String {
    let members = "call, constructor, Clone and Drop";
    format!("struct Closure {{\n{fields}}}\nimpl {kind} for Closure;\n// {members}: restrict(amp), {origin}\n")
}

fn field(path: &str, held: Held, ty: &str) -> String {
    match held {
        // A name that turned out to be a function leaves a unit among the captures.
        _ if ty == "()" => String::new(),
        Held::Shared => format!("    {path}: &{ty}, // by reference\n"),
        Held::Unique => format!("    {path}: &mut {ty}, // by mutable reference\n"),
        Held::Copied | Held::Owned => format!("    {path}: {ty}, // by value\n"),
    }
}

fn nested_field(parent: &Definition, capture: &Capture) -> String {
    let root = parent.captures.get(capture.local as usize).unwrap_or(&parent.locals[capture.local as usize]);
    let path = capture.names.iter().fold(root.to_string(), |path, name| format!("{path}.{name}"));
    field(&path, capture.held, capture.ty.unwrap_or("_"))
}

/// `writes` says, for each capture that the kernel uses, whether it writes to it.
fn kernel_fields(kernel: &Definition, mut chain: &'static Type, writes: &BTreeMap<Local, bool>) -> String {
    let mut fields = String::new();
    for (local, path) in (0..).zip(kernel.captures) {
        let Kind::Record([first, rest]) = chain.kind else { break };
        chain = rest.ty;
        let held = match writes.get(&local) {
            // It is a constant.
            None => continue,
            Some(_) if kernel.moves => Held::Owned,
            Some(true) => Held::Unique,
            Some(false) => Held::Shared,
        };
        // Through a reference, a closure that is not `move` borrows the target.
        let ty = (first.ty.name)();
        let ty = if kernel.moves { ty } else { ty.trim_start_matches('&').trim_start_matches("mut ") };
        fields += &field(path, held, ty);
    }
    fields
}
