//! Recursion. rustc reports each function of a cycle as an opaque type that holds itself, and the
//! calls that join them are found in the source, by name.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use amp_check::catalogue::RECURSION;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

use super::call_graph::{Call, CallGraph, Function, Sources};
use super::restate::{self, expansions, has_code, is_our_macro, labelled, primary};

const FIX: &str = "write a loop; to walk a tree, keep a stack in a fixed array";

/// Whether the opaque type is one of ours, and not one that the user wrote.
pub fn is_recursion(diagnostic: &Diagnostic) -> bool {
    has_code(diagnostic, &["E0720"]) && diagnostic.spans.iter().flat_map(expansions).any(is_our_macro)
}

/// The errors for one of rustc's. Each function of a cycle gives the same one, which is then shown once.
pub fn restate(diagnostic: &Diagnostic, all: &[Diagnostic], sources: &mut Sources) -> Vec<Diagnostic> {
    let Some(span) = primary(diagnostic) else { return vec![diagnostic.clone()] };
    let blamed = all.iter().filter(|other| is_recursion(other)).filter_map(primary);
    let mut nodes: Vec<_> = blamed.flat_map(|span| functions_at(span, sources)).collect();
    nodes.sort_by(|one, other| one.key().cmp(&other.key()));
    nodes.dedup_by(|one, other| one.key() == other.key());

    let own = functions_at(span, sources);
    let starts = || (0..nodes.len()).filter(|start| own.iter().any(|node| node.key() == nodes[*start].key()));
    // A call on some other value of a method with the caller's name is seldom recursion, so it comes last.
    let cycles = [false, true]
        .into_iter()
        .map(|loose| starts().filter_map(|start| shortest_cycle(&nodes, start, loose)).collect());
    let cycles = cycles.into_iter().find(|cycles: &Vec<_>| !cycles.is_empty()).unwrap_or_default();
    if cycles.is_empty() {
        let problem = "amp code can't recurse, and this is part of a cycle of calls";
        return vec![restate::error(diagnostic, RECURSION, problem, vec![labelled(span, "reaches itself")], FIX)];
    }
    cycles.iter().map(|cycle| describe(cycle, &nodes, diagnostic, span)).collect()
}

struct Node {
    graph: Rc<CallGraph>,
    index: usize,
}

impl Node {
    fn key(&self) -> (&str, usize) {
        (&self.graph.file, self.index)
    }

    fn function(&self) -> &Function {
        &self.graph.functions[self.index]
    }

    fn call_of(&self, callee: &Self, loose: bool) -> Option<&Call> {
        let Function { name, owner, .. } = callee.function();
        let mut calls = self.graph.calls.iter().filter(|call| call.caller == Some(self.index));
        calls.find(|call| {
            let is_owner = if call.parent.is_some() { call.parent == *owner } else { self.key() != callee.key() };
            call.name == *name && call.is_method == owner.is_some() && (!call.is_method || is_owner || loose)
        })
    }
}

/// The function at a span. For one that calls itself, rustc points only at the attribute over it.
fn functions_at(span: &DiagnosticSpan, sources: &mut Sources) -> Vec<Node> {
    let Some(graph) = sources.graph(&span.file_name) else { return Vec::new() };
    let named = graph.functions.iter().position(|function| function.at.ends_like(span));
    let is_meant = |index: &usize| named.map_or(graph.functions[*index].is_marked_by(span), |named| named == *index);
    (0..graph.functions.len()).filter(is_meant).map(|index| Node { graph: graph.clone(), index }).collect()
}

/// Each caller and its call of the next, starting with the first of them in the source.
fn shortest_cycle(nodes: &[Node], start: usize, loose: bool) -> Option<Vec<(usize, &Call)>> {
    let mut pending = VecDeque::from([(start, Vec::new())]);
    let mut seen = BTreeSet::new();
    while let Some((caller, path)) = pending.pop_front() {
        for callee in 0..nodes.len() {
            let Some(call) = nodes[caller].call_of(&nodes[callee], loose).filter(|_| seen.insert(callee)) else {
                continue;
            };
            let mut path = [&path[..], &[(caller, call)]].concat();
            if callee == start {
                let first = (0..path.len()).min_by_key(|step| path[*step].0)?;
                path.rotate_left(first);
                return Some(path);
            }
            pending.push_back((callee, path));
        }
    }
    None
}

fn describe(cycle: &[(usize, &Call)], nodes: &[Node], model: &Diagnostic, model_span: &DiagnosticSpan) -> Diagnostic {
    let names: Vec<_> =
        cycle.iter().chain(cycle.first()).map(|(node, _)| format!("`{}`", nodes[*node].function().path())).collect();
    let spans = cycle.iter().enumerate().map(|(step, (node, call))| {
        let label = format!("{} calls {}", names[step], if cycle.len() == 1 { "itself" } else { &names[step + 1] });
        let mut span = labelled(&nodes[*node].graph.span(call.at, model_span), &label);
        span.is_primary = step == 0;
        span
    });
    restate::error(model, RECURSION, &format!("amp code can't recurse: {}", names.join(" -> ")), spans.collect(), FIX)
}
