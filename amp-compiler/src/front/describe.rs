//! Shows an `amp!` closure, and the closures in it, as the structs that they stand for.

use std::fmt::Write;

use amp_syntax::{Function, Kind, Location, Type};

use super::captures::{Held, Plan};
use super::closure::Code;
use super::{Instance, Specialiser};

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

pub(crate) fn describe(subject: &Subject, function: Function) -> String {
    let instance = match Instance::of_closure(function) {
        Ok(instance) => instance,
        Err(error) => return error.to_string(),
    };
    let definition = instance.definition;
    let mut specialiser = Specialiser::new(&instance, subject.rank.unwrap_or(0), false);
    let mut text = format!("// {}, in {}\n", definition.location, subject.parent);
    let fields = specialiser.kernel_fields(&instance, subject.captures);
    write_struct(&mut text, &fields, &format!("Fn{}", subject.signature), "written: `amp!`");
    if subject.rank.is_some() {
        // A kernel that can't be compiled still has the closures before its error.
        let _ = specialiser.run(instance, subject.captures);
    }
    for code in &specialiser.closures {
        let Code::Nested(parent, closure, plan) = code else { continue };
        let (definition, kind) = (parent.definition, kind(plan));
        if !definition.transparent {
            let location = Location { line: closure.line, ..definition.location };
            let _ = writeln!(text, "\n// {location}");
            let origin = if parent.id == 0 { "the `amp!`".into() } else { format!("`{}`", definition.name) };
            write_struct(&mut text, &nested_fields(parent, plan), kind, &format!("inherited from {origin}"));
        }
    }
    text
}

fn kind(plan: &Plan) -> &'static str {
    match (plan.consumes, plan.changes) {
        (true, _) => "FnOnce",
        (_, true) => "FnMut",
        _ => "Fn",
    }
}

/// A capture: its path, how it is held, and its type.
type Field = (String, Held, &'static str);

/// A name that turned out to be a function leaves a unit in its place.
fn is_capture((_, _, ty): &Field) -> bool {
    *ty != "()"
}

fn write_struct(text: &mut String, fields: &[Field], kind: &str, origin: &str) {
    text.push_str("struct Closure {\n");
    for (path, held, ty) in fields {
        let (prefix, how) = match held {
            Held::Shared => ("&", "by reference"),
            Held::Unique => ("&mut ", "by mutable reference"),
            Held::Copied | Held::Owned => ("", "by value"),
        };
        let _ = writeln!(text, "    {path}: {prefix}{ty}, // {how}");
    }
    let _ =
        writeln!(text, "}}\nimpl {kind} for Closure;\n// call, constructor, Clone and Drop: restrict(amp), {origin}");
}

fn nested_fields(parent: &Instance, plan: &Plan) -> Vec<Field> {
    let field = |capture: &super::captures::Capture| {
        let local = capture.local as usize;
        let root = parent.definition.captures.get(local).unwrap_or(&parent.definition.locals[local]);
        let path = std::iter::once(root.to_string()).chain(capture.names.clone()).collect::<Vec<_>>().join(".");
        (path, capture.held, capture.ty.unwrap_or("_"))
    };
    plan.captures.iter().map(field).filter(is_capture).collect()
}

impl Specialiser {
    fn kernel_fields(&mut self, instance: &Instance, mut chain: &'static Type) -> Vec<Field> {
        let definition = instance.definition;
        self.frame.locals = (0..).zip(self.captured_values(definition, chain, 0).unwrap_or_default()).collect();
        let (uses, mut fields) = (self.uses_of_captures(&definition.body.value), Vec::new());
        for (local, path) in (0..).zip(definition.captures) {
            let Kind::Record([first, rest]) = chain.kind else { break };
            chain = rest.ty;
            let ty = (first.ty.name)();
            // A constant has no uses.
            let Some(changes) = uses.get(&local) else { continue };
            let held = match changes {
                _ if definition.moves => Held::Owned,
                true => Held::Unique,
                false => Held::Shared,
            };
            // Through a reference, a closure that is not `move` borrows the target.
            let ty = if definition.moves { ty } else { ty.trim_start_matches('&').trim_start_matches("mut ") };
            fields.push((path.to_string(), held, ty));
        }
        fields.retain(is_capture);
        fields
    }
}
