//! The rules on barriers, as far as one body shows them. The compiler applies them in full at the first launch.
//!
//! This reports only what is certain. It knows nothing of the result of a call, or of a variable that is assigned again.

mod uses;
mod varying;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Ident, Pat, Type};

use self::uses::{Uses, local_of, root_of};
use self::varying::Cause;
use crate::analysis::{Analysis, BarrierMisuse};
use crate::catalogue::{Code, MISSED_BARRIER, REFERENCE_ACROSS_BARRIER};
use crate::spelling::is_primitive;
use crate::syntax::{bare, is_among, last_name, type_name};

/// The methods of a tiled index, or of a subgroup, in which a thread waits for the others.
const WAITS: [&str; 7] =
    ["barrier", "tile_memory_barrier", "reduce", "inclusive_scan", "exclusive_scan", "broadcast", "shuffle"];
/// Those that make tile memory.
const DECLARATIONS: [&str; 3] = ["tile_static", "tile_view", "tile_scratch"];

pub(crate) fn of_function(signature: &syn::Signature, body: &Block, analysis: &Analysis) -> Vec<BarrierMisuse> {
    let typed = signature.inputs.iter().filter_map(|input| match input {
        syn::FnArg::Typed(typed) => Some((&*typed.pat, Some(&*typed.ty))),
        syn::FnArg::Receiver(_) => None,
    });
    misuses(&Vec::from_iter(typed), analysis, |visitor| visitor.visit_block(body))
}

pub(crate) fn of_closure(closure: &syn::ExprClosure, analysis: &Analysis) -> Vec<BarrierMisuse> {
    let typed = closure.inputs.iter().map(|it| (it, if let Pat::Type(typed) = it { Some(&*typed.ty) } else { None }));
    misuses(&Vec::from_iter(typed), analysis, |visitor| visitor.visit_expr(&closure.body))
}

/// Checks the body that `walk` visits, once for each parameter that is used as a tiled index is.
fn misuses<'a>(
    parameters: &[(&Pat, Option<&Type>)],
    analysis: &'a Analysis,
    walk: impl Fn(&mut dyn Visit<'a>),
) -> Vec<BarrierMisuse> {
    let uses = &Uses::of(analysis, &walk);
    let handles = parameters.iter().filter_map(|(pattern, ty)| bound(analysis, pattern).zip(handle((*ty)?)));
    let locals = parameters.iter().filter_map(|(pattern, _)| bound(analysis, pattern));
    let mut found = Vec::new();
    for thread in locals.filter(|local| uses.may_be_threads.contains(local) && !uses.replaced.contains(local)) {
        let kinds = handles.clone().collect();
        let state = State::default();
        walk(&mut Walker { analysis, uses, thread, kinds, state, control: None, loops: Vec::new(), found: &mut found });
    }
    found
}

/// The local that a pattern is, if it takes the whole value.
fn bound(analysis: &Analysis, pattern: &Pat) -> Option<usize> {
    match pattern {
        Pat::Type(typed) => bound(analysis, &typed.pat),
        Pat::Ident(name) if name.by_ref.is_none() => analysis.binder(name),
        _ => None,
    }
}

fn handle(ty: &Type) -> Option<Kind> {
    let (ty, depth) = if let Type::Reference(reference) = ty { (&*reference.elem, 1) } else { (ty, 0) };
    type_name(ty).filter(|name| *name == "TileStatic" || *name == "TileView").map(|_| Kind::Handle(depth))
}

/// What a local is known to hold.
#[derive(Clone)]
enum Kind {
    /// Each part of it differs between threads.
    Varying(Cause),
    Subgroup,
    /// A handle to tile memory, behind this many references.
    Handle(usize),
    /// A reference into tile memory that is written without atomics.
    Reference,
}

/// Where a jump leads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Return,
    Break(u32),
    Continue(u32),
}

/// What holds at one point of the body.
#[derive(Clone, Default)]
struct State {
    /// The jumps that some threads may have taken, and others not.
    escapes: BTreeMap<Target, Cause>,
    /// The locals that hold a [`Kind::Reference`].
    references: BTreeSet<usize>,
    /// Those of them that have lived across a barrier.
    stale: BTreeSet<usize>,
}

impl State {
    fn join(&mut self, other: Self) {
        self.escapes.extend(other.escapes);
        self.references.extend(other.references);
        self.stale.extend(other.stale);
    }
}

/// The barriers and the uses of references in a loop's body. They come again after whatever follows them in it.
#[derive(Default)]
struct LoopBody<'a> {
    barriers: Vec<&'a Ident>,
    references: Vec<(usize, &'a Ident)>,
}

struct Walker<'a, 'u> {
    analysis: &'a Analysis,
    uses: &'u Uses,
    /// The local that is taken for the tiled index.
    thread: usize,
    kinds: HashMap<usize, Kind>,
    state: State,
    /// Why only some threads get here, if an enclosing branch or loop diverges.
    control: Option<Cause>,
    loops: Vec<LoopBody<'a>>,
    found: &'u mut Vec<BarrierMisuse>,
}

impl<'a> Walker<'a, '_> {
    fn kind(&self, expr: &Expr) -> Option<&Kind> {
        self.kinds.get(&local_of(self.analysis, expr)?)
    }

    fn is_thread(&self, expr: &Expr) -> bool {
        local_of(self.analysis, expr) == Some(self.thread)
    }

    fn is_subgroup(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) => call.method == "subgroup" && self.is_thread(&call.receiver),
            _ => matches!(self.kind(expr), Some(Kind::Subgroup)),
        }
    }

    fn report(&mut self, token: &Ident, code: Code, problem: String, label: String, fix: &'static str) {
        let thread = self.analysis.locals[self.thread].clone();
        self.found.push(BarrierMisuse { thread, token: token.clone(), code, problem, label, fix });
    }

    fn report_missed(&mut self, method: &Ident, cause: &str) {
        let problem = format!("some threads of a tile could miss this `{method}`");
        let fix = "all threads of a tile must reach it, or none: guard only the work with the condition, \
                   and give every thread the same number of trips";
        self.report(method, MISSED_BARRIER, problem, format!("whether a thread gets here depends on `{cause}`"), fix);
    }

    fn report_stale(&mut self, local: usize, name: &Ident) {
        if self.kinds.remove(&local).is_some() {
            let problem = format!("`{name}` is a reference into tile memory, and lives across a barrier");
            let fix =
                "keep the handle and an index, and index again after the barrier; or copy the value out before it";
            let label = "other threads may have changed what it points to".into();
            self.report(name, REFERENCE_ACROSS_BARRIER, problem, label, fix);
        }
    }

    fn method_call(&mut self, call: &'a syn::ExprMethodCall) {
        visit::visit_expr_method_call(self, call);
        if !(self.is_thread(&call.receiver) || self.is_subgroup(&call.receiver)) {
            return;
        }
        if is_among(&call.method, &WAITS) {
            self.state.stale = self.state.references.clone();
        } else if !is_among(&call.method, &DECLARATIONS) {
            return;
        }
        match self.control.as_ref().or(self.state.escapes.values().next()).cloned() {
            Some(cause) => self.report_missed(&call.method, &cause),
            None => self.loops.last_mut().into_iter().for_each(|body| body.barriers.push(&call.method)),
        }
    }

    /// Visits code that only some threads run, if there is a cause.
    fn under(&mut self, cause: Option<Cause>, inside: impl FnOnce(&mut Self)) {
        let outer = self.control.clone();
        self.control = outer.clone().or(cause);
        inside(self);
        self.control = outer;
    }

    /// As [`Self::under`], for one arm of a branch. Returns the state at its end, and restores the one before it.
    fn branch(&mut self, cause: Option<Cause>, inside: impl FnOnce(&mut Self)) -> State {
        let before = self.state.clone();
        self.under(cause, inside);
        std::mem::replace(&mut self.state, before)
    }

    fn visit_match(&mut self, choice: &'a syn::ExprMatch) {
        self.visit_expr(&choice.expr);
        let value = self.varies(&choice.expr);
        let mut cause = None;
        let mut after = State::default();
        for (k, arm) in choice.arms.iter().enumerate() {
            self.bind(&arm.pat, &choice.expr);
            let own = match &arm.pat {
                Pat::Guard(guarded) => self.varies(&guarded.guard),
                _ => value.clone().filter(|_| k + 1 < choice.arms.len()),
            };
            cause = cause.or(own);
            after.join(self.branch(cause.clone(), |this| this.visit_expr(&arm.body)));
        }
        self.state = after;
    }

    /// `inside` visits the loop's test and body.
    fn visit_loop(&mut self, expr: &Expr, inside: impl FnOnce(&mut Self)) {
        let before = self.state.clone();
        self.loops.push(LoopBody::default());
        inside(self);
        let mut body = self.loops.pop().unwrap_or_default();
        let Some(label) = self.analysis.label(expr) else { return };
        self.state.escapes.remove(&Target::Continue(label));
        if let Some(cause) = self.state.escapes.values().next().cloned() {
            body.barriers.drain(..).for_each(|method| self.report_missed(method, &cause));
        }
        for &(local, name) in &body.references {
            if before.references.contains(&local) && self.state.stale.contains(&local) {
                self.report_stale(local, name);
            }
        }
        self.state.escapes.remove(&Target::Break(label));
        self.state.references.retain(|local| before.references.contains(local));
        self.state.join(before);
        if let Some(outer) = self.loops.last_mut() {
            outer.barriers.append(&mut body.barriers);
            outer.references.append(&mut body.references);
        }
    }

    fn jump(&mut self, expr: &'a Expr, target: Option<Target>) {
        visit::visit_expr(self, expr);
        // Nothing that follows is reached from here.
        self.state.references.clear();
        self.state.stale.clear();
        match (target, &self.control) {
            (Some(target), Some(cause)) => _ = self.state.escapes.insert(target, cause.clone()),
            (Some(target), None) => _ = self.state.escapes.remove(&target),
            (None, _) => {}
        }
    }

    /// What `let pattern = value` makes, where that is a handle or a reference.
    fn kind_bound_by(&self, pattern: &Pat, value: &Expr) -> Option<Kind> {
        let place = match bare(value) {
            _ if self.is_subgroup(value) => return Some(Kind::Subgroup),
            Expr::MethodCall(call) if self.is_thread(&call.receiver) => {
                return is_among(&call.method, &DECLARATIONS).then_some(Kind::Handle(0));
            }
            Expr::Reference(borrow) => &borrow.expr,
            _ => return None,
        };
        let (root, steps) = root_of(self.analysis, place)?;
        let is_coerced = matches!(pattern, Pat::Type(typed) if matches!(&*typed.ty, Type::Reference(to)
            if matches!(*to.elem, Type::Array(_) | Type::Slice(_)) || type_name(&to.elem).is_some_and(is_primitive)));
        let is_written = self.uses.stored.contains(&root)
            || bound(self.analysis, pattern).is_some_and(|it| self.uses.stored.contains(&it));
        match *self.kinds.get(&root)? {
            Kind::Handle(depth) if is_written && (steps > depth || is_coerced) => Some(Kind::Reference),
            Kind::Reference => Some(Kind::Reference),
            _ => None,
        }
    }
}

impl<'a> Visit<'a> for Walker<'a, '_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let label = || self.analysis.label(expr);
        match expr {
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Path(path) => {
                let Some(local) = local_of(self.analysis, expr) else { return };
                let name = last_name(&path.path);
                if self.state.stale.contains(&local) {
                    self.report_stale(local, name);
                } else if let Some(body) = self.loops.last_mut().filter(|_| self.state.references.contains(&local)) {
                    body.references.push((local, name));
                }
            }
            Expr::Assign(it) => [&it.right, &it.left].into_iter().for_each(|side| self.visit_expr(side)),
            Expr::Binary(syn::ExprBinary { op: BinOp::And(_) | BinOp::Or(_), left, right, .. }) => {
                self.visit_expr(left);
                let after = self.branch(self.varies(left), |this| this.visit_expr(right));
                self.state.join(after);
            }
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.bind(&test.pat, &test.expr);
            }
            Expr::If(syn::ExprIf { cond, then_branch, else_branch, .. }) => {
                self.visit_expr(cond);
                let cause = self.varies(cond);
                let after = self.branch(cause.clone(), |this| this.visit_block(then_branch));
                self.under(cause, |this| else_branch.iter().for_each(|(_, otherwise)| this.visit_expr(otherwise)));
                self.state.join(after);
            }
            Expr::Match(choice) => self.visit_match(choice),
            Expr::Loop(repeat) => self.visit_loop(expr, |this| this.visit_block(&repeat.body)),
            Expr::While(repeat) => {
                let leaving = label().map(Target::Break);
                self.visit_loop(expr, |this| {
                    this.visit_expr(&repeat.cond);
                    let cause = this.varies(&repeat.cond);
                    this.state.escapes.extend(leaving.zip(cause));
                    this.visit_block(&repeat.body);
                });
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                let [start, end] = self.bounds(&repeat.expr);
                self.mark(&repeat.pat, start.clone());
                self.visit_loop(expr, |this| this.under(start.or(end), |this| this.visit_block(&repeat.body)));
            }
            Expr::Block(block) if let Some(label) = label() => {
                self.visit_block(&block.block);
                self.state.escapes.remove(&Target::Break(label));
            }
            Expr::Break(_) => self.jump(expr, label().map(Target::Break)),
            Expr::Continue(_) => self.jump(expr, label().map(Target::Continue)),
            Expr::Return(_) => self.jump(expr, Some(Target::Return)),
            // It runs where it is called, if at all.
            Expr::Closure(closure) => {
                let state = std::mem::take(&mut self.state);
                let control = self.control.take();
                let loops = std::mem::take(&mut self.loops);
                self.visit_expr(&closure.body);
                self.state = state;
                self.control = control;
                self.loops = loops;
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        let Some(init) = &local.init else { return };
        self.visit_expr(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            let after = self.branch(self.varies(&init.expr), |this| this.visit_expr(otherwise));
            self.state.escapes.extend(after.escapes);
        }
        self.bind(&local.pat, &init.expr);
        let name = bound(self.analysis, &local.pat).filter(|name| !self.uses.assigned.contains(name));
        if let Some(name) = name
            && let Some(kind) = self.kind_bound_by(&local.pat, &init.expr)
        {
            self.state.references.extend(matches!(kind, Kind::Reference).then_some(name));
            self.kinds.insert(name, kind);
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

#[cfg(test)]
mod tests;
