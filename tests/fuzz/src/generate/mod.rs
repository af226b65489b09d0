//! Expands the grammar into a program. Types are right by construction, and every loop has a fixed bound.

mod template;

use crate::family::Families;
use crate::form::{Form, Root};
use crate::harness::random::Random;
use crate::program::Program;
use crate::rules::{RULES, Rule};
use crate::scope::{Access, Scope};
use crate::tree::{Node, Part};
use crate::types::{self, Bindings};

const MAX_DEPTH: usize = 5;
/// What each outermost phrase gets, however much the earlier ones took.
const LEAST_FUEL: usize = 4;

/// A program, from about `size` uses of rules.
pub fn program(mut random: Random, form: &'static Form, families: &Families, edition: u32, size: usize) -> Program {
    let (mut families, has_log) = (families.sample(&mut random), matches!(form.root, Root::Function(_)));
    if !has_log {
        families.set("drops", 0).expect("a known family");
    }
    let scope = Scope::default();
    let mut generator = Generator { random, families, edition, has_log, scope, ids: 0, fuel: size / 2, depth: 0 };
    generator.declare_inputs();
    let body = match form.root {
        Root::Function(sort) => generator.function(sort, size),
        Root::Host(sort) => generator.phrase(sort).expect("a form has a rule that always applies"),
    };
    Program::new(form, body, &mut generator.random)
}

struct Generator {
    random: Random,
    families: Families,
    edition: u32,
    has_log: bool,
    scope: Scope,
    ids: usize,
    fuel: usize,
    depth: usize,
}

impl Generator {
    fn declare_inputs(&mut self) {
        self.scope.open();
        for (name, ty, needs) in [("a", "u32", ""), ("b", "i32", ""), ("c", "u32", ""), ("x", "f32", "floats")] {
            if self.families.weight(needs) > 0 {
                self.scope.declare(name, ty, false, 0);
            }
        }
    }

    /// The body of a function that logs.
    fn function(&mut self, sort: &str, size: usize) -> Node {
        let (mut statements, mut left) = (Vec::new(), size);
        while left > 0 {
            // Variables come first and cheaply, so that the rest has something to work on.
            let (result, share) = match statements.len() {
                0 | 1 => ("let", 2),
                2 => (sort, left.clamp(3, 6)),
                _ => ("do", left.clamp(3, 6)),
            };
            self.fuel = share;
            statements.extend(self.statement(result));
            left = left.saturating_sub(share.saturating_sub(self.fuel).max(1));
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
        if types::is_sort(result) {
            return self.phrase(result);
        }
        let fits = |rule: &Rule| rule.result == result || rule.result == "let";
        let (parts, _) = self.apply_one(|rule| fits(rule).then(Bindings::new))?;
        Some(self.node(None, parts))
    }

    /// A phrase of a sort. It shrinks to the sort's first rule, if that has no hole.
    fn phrase(&mut self, sort: &str) -> Option<Node> {
        if self.depth == 0 {
            self.fuel = self.fuel.max(LEAST_FUEL);
        }
        let may_recurse = self.fuel > 0 && self.depth < MAX_DEPTH;
        let bind = |rule: &Rule| types::unify(rule.result, sort, &Bindings::new());
        let (parts, rule) = self.apply_one(|rule| bind(rule).filter(|_| may_recurse || !rule.recurses()))?;
        let mut node = self.node(None, parts);
        if sort.starts_with('<') {
            node.parts = grouped(node.parts, rule);
            let first = RULES.iter().find(|rule| bind(rule).is_some()).filter(|rule| !rule.template.contains('`'));
            let simplest = first.and_then(|rule| Some(grouped(self.expand(rule.template, bind(rule)?)?, rule)));
            let simplest = Node { parts: simplest.unwrap_or_else(|| node.parts.clone()), ..node.clone() };
            node.value = Some((sort.into(), simplest.text(0)));
        }
        Some(node)
    }

    fn expression(&mut self, ty: &str) -> Node {
        let expands = self.fuel > 0 && self.depth < MAX_DEPTH && self.random.percent(85 - 12 * self.depth);
        let fits = |rule: &Rule| match rule.result {
            "do" | "let" => None,
            result => types::unify(result, ty, &Bindings::new()),
        };
        let must_expand = types::is_opaque(ty) && (self.depth < 2 || self.fuel > 0);
        if (expands || must_expand)
            && let Some((parts, rule)) = self.apply_one(fits)
        {
            return self.node(Some(ty), grouped(parts, rule));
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
            "u128" | "i128" if self.random.percent(50) => format!("(({input} as {ty}) << 90 ^ b as {ty})"),
            "u128" | "i128" if self.random.percent(70) => format!("({input} as {ty})"),
            "u8" | "i8" | "u16" | "i16" | "u64" | "i64" if self.random.percent(70) => format!("({input} as {ty})"),
            "f64" if self.random.percent(60) => "(x as f64)".into(),
            _ => types::constant(ty, &mut self.random),
        }
    }

    fn apply_one(&mut self, fits: impl Fn(&Rule) -> Option<Bindings>) -> Option<(Vec<Part>, &'static Rule)> {
        let weigh = |rule: &'static Rule| (rule.weight * self.families.weight(rule.families), rule);
        let is_allowed = |rule: &Rule| (self.edition >= 2024 || !rule.needs_2024) && (self.has_log || !rule.logs());
        let rules = RULES.iter().filter(|rule| fits(rule).is_some() && is_allowed(rule));
        let choices: Vec<_> = rules.map(weigh).collect();
        // A rule fails if it needs a kind of place that isn't there.
        for _ in 0..8 {
            let rule = self.random.weighted(&choices)?;
            let before = (self.scope.clone(), self.fuel);
            // A sort's rule is only a frame for others, unless it could go on for ever.
            let cost = usize::from(!types::is_sort(rule.result) || rule.recurses());
            (self.fuel, self.depth, self.ids) = (self.fuel.saturating_sub(cost), self.depth + cost, self.ids + 1);
            let parts = self.expand(rule.template, fits(rule)?);
            self.depth -= cost;
            match parts {
                Some(parts) => return Some((parts, rule)),
                None => (self.scope, self.fuel) = before,
            }
        }
        None
    }
}

/// The expansion in parentheses, if it needs them to be an operand.
fn grouped(parts: Vec<Part>, rule: &Rule) -> Vec<Part> {
    let is_items = rule.template.starts_with("pub ");
    if is_items || !needs_parentheses(rule.template) {
        return parts;
    }
    [vec![Part::Text("(".into())], parts, vec![Part::Text(")".into())]].concat()
}

fn needs_parentheses(template: &str) -> bool {
    let mut depth = 0;
    let mut outside_holes = template.split('`').step_by(2).flat_map(str::chars);
    outside_holes.any(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth == 0 && " -!*&{".contains(c)
    })
}
