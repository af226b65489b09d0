//! Expands one rule's template, hole by hole.

use super::{Generator, MAX_DEPTH};
use crate::program::REFUSABLE;
use crate::scope::{Access, Boundary, Place};
use crate::tree::Part;
use crate::types::{self, Bindings};

/// The state of one use of a rule.
struct Expansion {
    id: usize,
    bindings: Bindings,
    since: usize,
    parts: Vec<Part>,
}

impl Expansion {
    fn write(&mut self, text: &str) {
        self.parts.push(Part::Text(text.into()));
    }

    fn name(&self, letter: &str) -> String {
        // From 1000, since `f16` and `u8` are types.
        format!("{letter}{}", 1000 + self.id)
    }
}

impl Generator {
    pub(super) fn expand(&mut self, mut template: &str, bindings: Bindings) -> Option<Vec<Part>> {
        let mut out = Expansion { id: self.ids, bindings, since: self.scope.now(), parts: Vec::new() };
        while let Some(at) = template.find(['`', '$', '@', '{', '}']) {
            out.write(&template[..at]);
            let (mark, rest) = template[at..].split_at(1);
            template = rest;
            match mark {
                "`" => {
                    let (hole, rest) = rest.split_once('`').expect("a hole is closed");
                    self.fill(hole, &mut out)?;
                    template = rest;
                }
                "$" => {
                    let ty = self.instantiate(&format!("${}", &rest[..1]), &mut out)?;
                    // In `None::<D<_>>`, nothing could infer the log's type.
                    out.write(&ty.replace('_', "L"));
                    template = &rest[1..];
                }
                "@" if !rest.starts_with(' ') => {
                    out.write(&out.name(&rest[..1]));
                    template = &rest[1..];
                }
                _ => out.write(mark),
            }
            match mark {
                "{" => self.scope.open(),
                "}" => self.scope.close(),
                _ => {}
            }
        }
        out.write(template);
        Some(out.parts)
    }

    fn fill(&mut self, hole: &str, out: &mut Expansion) -> Option<()> {
        let (command, argument) = hole.split_once(' ').unwrap_or((hole, ""));
        match command {
            "do" if argument.is_empty() => self.statements(out),
            _ if types::is_sort(hole) => {
                let sort = self.instantiate(hole, out)?;
                out.parts.push(Part::Node(self.phrase(&sort)?));
            }
            "refusable" => out.write(REFUSABLE),
            "salt" => out.write(&self.random.below(1000).to_string()),
            "any" => out.write(self.random.pick(&argument.split(' ').collect::<Vec<_>>())?),
            "jump" => out.write(&self.random.pick(&self.scope.jumps())?),
            "loop" => self.scope.set_boundary(Boundary::Loop(out.name(argument))),
            "label" => self.scope.set_boundary(Boundary::Label(out.name(argument))),
            "borrowing" | "moving" => {
                self.scope.set_boundary(Boundary::Closure { kind: argument.into(), moves: command == "moving" });
            }
            "let" | "var" => {
                let (letter, pattern) = argument.split_once(' ').expect("a name and a type");
                let ty = self.instantiate(pattern, out)?;
                self.scope.declare(&out.name(letter), &ty, command == "var", out.since);
            }
            "const" => {
                let ty = self.instantiate(argument, out)?;
                out.write(&types::constant(&ty, &mut self.random));
            }
            "mut" | "own" | "place" | "show" => {
                let access = match command {
                    "mut" => Access::Write,
                    "own" => Access::Take,
                    _ => Access::Read,
                };
                let place = self.place(access, argument, &mut out.bindings)?;
                out.write(&if command == "show" { types::digest(&place.text, &place.ty) } else { place.text });
            }
            "vacant" => {
                let place = self.choose(self.scope.vacant(), argument, &mut out.bindings)?;
                out.write(&place.text);
            }
            "ref" => match self.random.percent(75).then(|| self.place(Access::Read, argument, &mut out.bindings)) {
                Some(Some(place)) => out.write(&place.text),
                _ => self.fill(argument, out)?,
            },
            _ => {
                // A type that some variable has connects this expression to the rest of the program.
                if self.random.percent(40) {
                    self.choose(self.scope.places(Access::Take, "0"), hole, &mut out.bindings);
                }
                let ty = self.instantiate(hole, out)?;
                out.parts.push(Part::Node(self.expression(&ty)));
            }
        }
        Some(())
    }

    fn statements(&mut self, out: &mut Expansion) {
        if self.fuel == 0 || self.depth >= MAX_DEPTH {
            // An empty block would not show whether it ran, or when.
            let marker = self.has_log.then(|| Part::Text(format!("log({});", 300 + self.ids)));
            return out.parts.push(Part::Node(self.node(None, marker.into_iter().collect())));
        }
        out.parts.extend(self.statement("do").map(Part::Node));
        if self.fuel > 0 && self.random.percent(50) {
            out.parts.extend(self.statement("do").map(Part::Node));
        }
    }

    fn instantiate(&mut self, pattern: &str, out: &mut Expansion) -> Option<String> {
        types::instantiate(pattern, &mut out.bindings, &self.families, &mut self.random)
    }

    pub(super) fn place(&mut self, access: Access, pattern: &str, bindings: &mut Bindings) -> Option<Place> {
        let index = self.random.pick(&["0", "2", "a as usize % 3", "c as usize % 3"])?;
        let place = self.choose(self.scope.places(access, index), pattern, bindings)?;
        self.scope.record(&place, access);
        Some(place)
    }

    fn choose(&mut self, mut places: Vec<Place>, pattern: &str, bindings: &mut Bindings) -> Option<Place> {
        places.retain(|place| types::unify(pattern, &place.ty, bindings).is_some());
        // The lesser of two draws favours recent variables.
        let count = places.len().max(1);
        let place = places.get(self.random.below(count).min(self.random.below(count)))?.clone();
        *bindings = types::unify(pattern, &place.ty, bindings)?;
        Some(place)
    }
}
