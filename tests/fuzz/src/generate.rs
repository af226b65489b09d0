//! Expands the grammar into a program. Types are right by construction, and every loop has a fixed bound.

use crate::family::Families;
use crate::random::Random;
use crate::rules::{RULES, Rule};
use crate::scope::{Access, Boundary, Place, Scope};
use crate::tree::{Node, Part};
use crate::types::{self, Bindings};

const MAX_DEPTH: usize = 5;

/// A function's body, from about `size` uses of rules.
pub fn program(mut random: Random, families: &Families, edition: u32, size: usize) -> Node {
    let families = families.sample(&mut random);
    let mut generator = Generator { random, families, edition, scope: Scope::default(), ids: 0, fuel: 0, depth: 0 };
    generator.body(size)
}

struct Generator {
    random: Random,
    families: Families,
    edition: u32,
    scope: Scope,
    ids: usize,
    fuel: usize,
    depth: usize,
}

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
        format!("{letter}{}", self.id)
    }
}

impl Generator {
    fn body(&mut self, size: usize) -> Node {
        self.scope.open();
        for (name, ty, needs) in [("a", "u32", ""), ("b", "i32", ""), ("c", "u32", ""), ("x", "f32", "floats")] {
            if self.families.weight(needs) > 0 {
                self.scope.declare(name, ty, false, 0);
            }
        }
        let (mut statements, mut left) = (Vec::new(), size);
        while left > 0 {
            // Variables come first and cheaply, so that the rest has something to work on.
            let (result, share) = if statements.len() < 2 { ("let", 2) } else { ("do", left.clamp(3, 6)) };
            self.fuel = share;
            statements.extend(self.statement(result));
            left = left.saturating_sub((share - self.fuel).max(1));
        }
        for place in self.scope.places(Access::Read, "0") {
            let call = format!("{}(c)", place.text);
            let digest = match &*place.ty {
                _ if !place.is_variable() || place.text.len() == 1 || place.ty.starts_with('&') => continue,
                "Fn" | "FnMut" | "FnOnce" => call,
                // Its drop reports it.
                "D<_>" => continue,
                ty => types::digest(&place.text, ty),
            };
            statements.push(self.node(None, vec![Part::Text(format!("log({digest});"))]));
        }
        self.node(None, statements.into_iter().map(Part::Node).collect())
    }

    fn node(&mut self, ty: Option<&str>, parts: Vec<Part>) -> Node {
        self.ids += 1;
        Node { id: self.ids, value: ty.map(|ty| (ty.into(), types::constant(ty, &mut self.random))), parts }
    }

    fn statement(&mut self, result: &str) -> Option<Node> {
        let fits = |rule: &Rule| rule.result == result || rule.result == "let";
        let (parts, _) = self.apply_one(|rule| fits(rule).then(Bindings::new))?;
        Some(self.node(None, parts))
    }

    fn expression(&mut self, ty: &str) -> Node {
        let expands = self.fuel > 0 && self.depth < MAX_DEPTH && self.random.percent(85 - 12 * self.depth);
        let fits = |rule: &Rule| match rule.result {
            "do" | "let" => None,
            result => types::unify(result, ty, &Bindings::new()),
        };
        let must_expand = types::is_opaque(ty) && (self.depth < 2 || self.fuel > 0);
        if (expands || must_expand)
            && let Some((mut parts, rule)) = self.apply_one(fits)
        {
            if needs_parentheses(rule.template) {
                parts.insert(0, Part::Text("(".into()));
                parts.push(Part::Text(")".into()));
            }
            return self.node(Some(ty), parts);
        }
        let wanted = self.random.percent(if types::is_copy(ty) { 80 } else { 55 });
        let place = if wanted { self.place(Access::Take, ty, &mut Bindings::new()) } else { None };
        let text = place.map(|place| place.text).unwrap_or_else(|| self.leaf(ty));
        self.node(Some(ty), vec![Part::Text(text)])
    }

    /// Prefers an input to a constant, which would be folded before it reached the device.
    fn leaf(&mut self, ty: &str) -> String {
        let input = self.random.pick(&["a", "b", "c"]).unwrap_or_default();
        match ty {
            "u32" if self.random.percent(50) => input.replace('b', "c"),
            "i32" if self.random.percent(50) => "b".into(),
            "f32" if self.random.percent(50) => "x".into(),
            "bool" => format!("({input} & {} == 0)", 1 << self.random.below(3)),
            "u64" | "i64" if self.random.percent(50) => format!("(({input} as {ty}) << 32 | a as {ty})"),
            "u8" | "i8" | "u16" | "i16" | "u64" | "i64" if self.random.percent(70) => format!("({input} as {ty})"),
            "f64" if self.random.percent(60) => "(x as f64)".into(),
            _ => types::constant(ty, &mut self.random),
        }
    }

    fn apply_one(&mut self, fits: impl Fn(&Rule) -> Option<Bindings>) -> Option<(Vec<Part>, &'static Rule)> {
        let weigh = |rule: &'static Rule| (rule.weight * self.families.weight(rule.families), rule);
        let rules = RULES.iter().filter(|rule| (self.edition >= 2024 || !rule.needs_2024) && fits(rule).is_some());
        let choices: Vec<_> = rules.map(weigh).collect();
        // A rule fails if it needs a kind of place that isn't there.
        for _ in 0..8 {
            let rule = self.random.weighted(&choices)?;
            let before = (self.scope.clone(), self.fuel);
            (self.fuel, self.depth, self.ids) = (self.fuel.saturating_sub(1), self.depth + 1, self.ids + 1);
            let parts = self.expand(rule.template, fits(rule)?);
            self.depth -= 1;
            match parts {
                Some(parts) => return Some((parts, rule)),
                None => (self.scope, self.fuel) = before,
            }
        }
        None
    }

    fn expand(&mut self, mut template: &str, bindings: Bindings) -> Option<Vec<Part>> {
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
            "do" => self.statements(out),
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
            let marker = format!("log({});", 300 + self.ids);
            return out.parts.push(Part::Node(self.node(None, vec![Part::Text(marker)])));
        }
        out.parts.extend(self.statement("do").map(Part::Node));
        if self.fuel > 0 && self.random.percent(50) {
            out.parts.extend(self.statement("do").map(Part::Node));
        }
    }

    fn instantiate(&mut self, pattern: &str, out: &mut Expansion) -> Option<String> {
        types::instantiate(pattern, &mut out.bindings, &self.families, &mut self.random)
    }

    fn place(&mut self, access: Access, pattern: &str, bindings: &mut Bindings) -> Option<Place> {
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

fn needs_parentheses(template: &str) -> bool {
    let mut depth = 0;
    let mut outside_holes = template.split('`').step_by(2).flat_map(str::chars);
    outside_holes.any(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth == 0 && " -!*&{".contains(c)
    })
}
