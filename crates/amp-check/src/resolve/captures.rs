//! What closures take from the code around them.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Expr, Ident, Member};

use crate::catalogue::UNSUPPORTED;
use crate::hygiene::Hygienic;
use crate::spelling::member_name;
use crate::{Analysis, Capture, Name, NestedCapture, Variable};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Copied or moved.
    Value,
    /// Copied or moved into an operator, a cast or an index.
    Operand,
    Borrow,
    /// Overwritten by `=`.
    Assign,
    /// Borrowed mutably.
    Change,
    /// Indexed or dereferenced on the way to a change.
    Through,
    /// The receiver of a method, which may do anything with it.
    Receiver,
    /// Called with this many arguments.
    Call(usize),
}

impl Access {
    pub fn may_change(self) -> bool {
        !matches!(self, Self::Value | Self::Operand | Self::Borrow)
    }

    fn may_move(self) -> bool {
        matches!(self, Self::Value | Self::Operand | Self::Receiver | Self::Call(_))
    }
}

/// One mention of something outside an `amp!` closure.
struct OuterUse {
    root: Ident,
    key: (Hygienic, bool),
    fields: Vec<Member>,
    /// The root's expression, then each field's.
    nodes: Vec<*const Expr>,
    access: Access,
}

#[derive(Default)]
struct LocalUses {
    changed: BTreeSet<Vec<String>>,
    may_move: bool,
}

struct Closure {
    node: *const Expr,
    moves: bool,
    /// Locals from this one on are the closure's own.
    first_local: usize,
    locals: BTreeMap<usize, LocalUses>,
    outer_uses: Vec<usize>,
}

/// A closure, held in a local, that shares a variable which it may in truth have moved.
///
/// Only types could tell. It matters only if the variable is assigned while the closure lives on.
struct Hazard {
    holder: usize,
    variable: usize,
    assigned: bool,
}

#[derive(Default)]
pub(super) struct Captures {
    is_mutable: Vec<bool>,
    outer_uses: Vec<OuterUse>,
    open: Vec<Closure>,
    closed: Vec<Closure>,
    hazards: Vec<Hazard>,
}

fn fields(chain: &[&Expr]) -> Vec<Member> {
    chain
        .iter()
        .filter_map(|node| if let Expr::Field(field) = node { Some(field.member.clone()) } else { None })
        .collect()
}

impl Captures {
    pub fn declare(&mut self, mutable: bool) {
        self.is_mutable.push(mutable);
    }

    pub fn open(&mut self, node: &Expr, moves: bool) {
        let first_local = self.is_mutable.len();
        self.open.push(Closure { node, moves, first_local, locals: BTreeMap::new(), outer_uses: Vec::new() });
    }

    pub fn close(&mut self) {
        self.closed.extend(self.open.pop());
    }

    pub fn name_last_closure(&mut self, holder: usize) {
        let Some(closure) = self.closed.last().filter(|closure| !closure.moves) else { return };
        let at_risk = closure
            .locals
            .iter()
            .filter(|(local, uses)| self.is_mutable[**local] && uses.may_move && !uses.changed.is_empty());
        self.hazards.extend(at_risk.map(|(variable, _)| Hazard { holder, variable: *variable, assigned: false }));
    }

    pub fn use_local(
        &mut self,
        local: usize,
        name: &Ident,
        chain: &[&Expr],
        access: Access,
        analysis: &mut Analysis,
    ) -> syn::Result<()> {
        analysis.names.insert(chain[0], Name { variable: Variable::Local(local), is_operand: false });
        let mut path: Vec<_> = fields(chain).iter().map(member_name).collect();
        if matches!(access, Access::Through | Access::Receiver | Access::Call(_)) {
            path.push("*".into());
        }
        for closure in self.open.iter_mut().filter(|closure| local < closure.first_local) {
            let uses = closure.locals.entry(local).or_default();
            uses.changed.extend(access.may_change().then(|| path.clone()));
            uses.may_move |= access.may_move() && chain.len() == 1 || access == Access::Receiver;
        }
        for hazard in &mut self.hazards {
            hazard.assigned |= hazard.variable == local && access == Access::Assign && chain.len() == 1;
        }
        match self.hazards.iter().position(|hazard| hazard.holder == local && hazard.assigned) {
            Some(hazard) => {
                let variable = analysis.locals[self.hazards.remove(hazard).variable].to_token_stream();
                let problem = format!(
                    "amp code does not support using `{name}` after assigning to `{variable}`, which it captures, yet"
                );
                Err(UNSUPPORTED.error(name, problem, "write the closure with `move`, or assign to a new variable"))
            }
            None => Ok(()),
        }
    }

    pub fn use_outer(&mut self, root: &Ident, chain: &[&Expr], access: Access) {
        self.open.iter_mut().for_each(|closure| closure.outer_uses.push(self.outer_uses.len()));
        let key = (Hygienic::of(root), matches!(access, Access::Call(_)));
        let nodes = chain.iter().map(|node| std::ptr::from_ref(*node)).collect();
        self.outer_uses.push(OuterUse { root: root.clone(), key, fields: fields(chain), nodes, access });
    }

    pub fn finish(self, analysis: &mut Analysis) {
        let captures = self.merge_outer_uses(analysis);
        for closure in self.closed {
            let whole = || if closure.moves { Vec::new() } else { vec![Vec::new()] };
            let outer: BTreeSet<_> = closure.outer_uses.iter().map(|used| captures[*used]).collect();
            let outer = outer
                .into_iter()
                .map(|capture| NestedCapture { variable: Variable::Capture(capture), shared: whole() });
            let locals = closure.locals.into_iter().map(|(local, uses)| NestedCapture {
                variable: Variable::Local(local),
                shared: if self.is_mutable[local] { uses.changed.into_iter().collect() } else { whole() },
            });
            analysis.closures.insert(closure.node, outer.chain(locals).collect());
        }
    }

    /// Captures the shortest of the paths that overlap, so that an array is never captured twice.
    /// Returns the capture for each use.
    fn merge_outer_uses(&self, analysis: &mut Analysis) -> Vec<usize> {
        let covers =
            |short: &OuterUse, long: &OuterUse| short.key == long.key && long.fields.starts_with(&short.fields);
        let mut shortest: Vec<&OuterUse> = Vec::new();
        for used in &self.outer_uses {
            if !shortest.iter().any(|known| covers(known, used)) {
                shortest.retain(|known| !covers(used, known));
                shortest.push(used);
            }
        }
        let capture = |used: &&OuterUse| Capture {
            root: used.root.clone(),
            fields: used.fields.clone(),
            arity: if let Access::Call(arity) = used.access { Some(arity) } else { None },
        };
        analysis.captures = shortest.iter().map(capture).collect();
        let resolve = |used: &OuterUse| {
            let capture = shortest.iter().position(|known| covers(known, used)).expect("every use was covered above");
            let name = Name {
                variable: Variable::Capture(capture),
                is_operand: used.access == Access::Operand && used.fields.is_empty(),
            };
            analysis.names.insert(used.nodes[shortest[capture].fields.len()], name);
            capture
        };
        self.outer_uses.iter().map(resolve).collect()
    }
}
