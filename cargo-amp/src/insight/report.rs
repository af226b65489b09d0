//! What is found out about a closure, and its text.

use std::fmt::{self, Formatter};

use serde::{Serialize, Serializer};

use super::captures::Use;
use super::definitions::Written;
use super::modes::{Mode, Modes};
use super::specifier::Specifier;
use super::types::Ty;

#[derive(Serialize)]
pub struct Closure {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub parent: String,
    pub generics: Vec<String>,
    pub fields: Vec<Field>,
    /// What its body does with the captures.
    #[serde(serialize_with = "serialize_kind")]
    pub kind: Modes,
    pub parameters: Vec<Parameter>,
    pub result: Ty,
    pub call: Specifier,
    pub constructor: Specifier,
    /// None if a field can't be cloned.
    pub clone: Option<Member>,
    pub drop: Member,
    /// What the source leaves open.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Field {
    name: String,
    place: String,
    #[serde(rename = "type")]
    pub ty: Ty,
    /// The ways that it may be captured: more than one where the source can't tell.
    by: Vec<Mode>,
}

#[derive(Serialize)]
pub struct Parameter {
    pub pattern: String,
    #[serde(rename = "type")]
    pub ty: Ty,
}

/// The generated `Clone` or `Drop`.
#[derive(Serialize)]
pub struct Member {
    #[serde(flatten)]
    pub specifier: Specifier,
    pub runs: Vec<Written>,
}

impl Field {
    pub fn of(capture: &Use) -> Self {
        let place = &capture.place;
        let by = Vec::from_iter(capture.modes.iter());
        let ty = match by[..] {
            [Mode::Value] => place.ty.clone(),
            [mode] => place.ty.clone().reference(mode == Mode::MutableReference),
            _ => Ty::Unknown,
        };
        let name = place.names().join("_");
        Self { name: if name == "self" { "self_".into() } else { name }, place: place.text(), ty, by }
    }
}

fn traits(kind: Modes) -> Vec<&'static str> {
    kind.iter().map(Mode::closure_trait).collect()
}

fn serialize_kind<S: Serializer>(kind: &Modes, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(traits(*kind))
}

impl Closure {
    fn write_struct(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let generics = if self.generics.is_empty() { String::new() } else { format!("<{}>", self.generics.join(", ")) };
        write!(out, "struct {}{generics} {{", self.name)?;
        for Field { name, place, ty, by } in &self.fields {
            let ways: Vec<_> =
                by.iter().map(|mode| ["reference", "mutable reference", "value"][*mode as usize]).collect();
            write!(out, "\n    {name}: {ty}, // `{place}`, by {}", ways.join(" or "))?;
        }
        writeln!(out, "{}}}", if self.fields.is_empty() { "" } else { "\n" })
    }

    fn write_impl(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (method, receiver) =
            [("call", "&self"), ("call_mut", "&mut self"), ("call_once", "self")][self.kind.least() as usize];
        let parameters: String =
            self.parameters.iter().map(|each| format!(", {}: {}", each.pattern, each.ty)).collect();
        let result = format!(" -> {}", self.result);
        let result = if result == " -> ()" { "" } else { &result };
        let names: Vec<_> = self.fields.iter().map(|field| &*field.name).collect();
        writeln!(out, "impl {} for {} {{", traits(self.kind).join(" or "), self.name)?;
        writeln!(out, "    {}\n    fn {method}({receiver}{parameters}){result};", self.call)?;
        writeln!(out, "    {}\n    fn new({}) -> Self;", self.constructor, names.join(", "))?;
        match &self.clone {
            Some(clone) => clone.write(out, "fn clone(&self) -> Self;")?,
            None => writeln!(out, "    // No `clone`: a field has none.")?,
        }
        self.drop.write(out, "fn drop(&mut self);")?;
        writeln!(out, "}}")
    }

    fn types_are_exact(&self) -> bool {
        let types = self.fields.iter().map(|field| &field.ty).chain(self.parameters.iter().map(|each| &each.ty));
        types.chain([&self.result]).all(Ty::is_exact)
    }
}

impl Member {
    fn write(&self, out: &mut Formatter<'_>, signature: &str) -> fmt::Result {
        write!(out, "    {}\n    {signature}", self.specifier)?;
        let runs = self.runs.iter().map(|Written { function, specifier }| {
            format!("`{function}`, which is restrict({})", specifier.restriction.list())
        });
        let runs = runs.collect::<Vec<_>>().join("; ");
        writeln!(out, "{}{runs}", if runs.is_empty() { "" } else { " // runs " })
    }
}

impl fmt::Display for Closure {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "// {}:{}:{}, in {}", self.file, self.line, self.column, self.parent)?;
        self.write_struct(out)?;
        self.write_impl(out)?;
        if !self.types_are_exact() {
            writeln!(out, "// note: the source alone can't tell the types shown as `_` or in braces")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "// note: {note}"))
    }
}
