//! Partial unrolling, which drivers leave undone where the number of trips is unknown.
//!
//! A short loop that loads makes four trips at a time, so that their loads overlap and may join into vectors. The
//! original then makes the trips that are left.
//!
//! A short loop of arithmetic with a way out, as in an escape time, makes eight trips with no branch, and takes them
//! back if it should have left:
//!
//! ```text
//! loop { if done(x) { break }  x = f(x) }
//!     =>   loop { old = x; stop = done(x); x = f(x); stop |= done(x); ..; if stop { x = old; break } }
//!          loop { if done(x) { break }  x = f(x) }
//! ```
//!
//! Eight ordinary trips come before that, so that a loop that ends soon wastes none.

use std::collections::{BTreeSet, HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::bounds::Bounds;
use crate::analysis::linear::Linear;
use crate::analysis::proof::negated;
use crate::analysis::speculation::{cost, is_harmless};
use crate::ir::{
    Block, Builder, Expr, Label, Module, Op, Pointer, Range, Root, Statement, Value, changed_variables, ends_in_jump,
    walk, walk_mut,
};
use crate::passes::{Renaming, tidy};

const TRIPS_WITH_LOADS: i128 = 4;
const MAX_COST_WITH_LOADS: usize = 96;
/// A trip with more loads than this overlaps enough by itself.
const MAX_LOADS: usize = 6;
const TRIPS_WITH_EXITS: i128 = 8;
const MAX_COST_WITH_EXITS: usize = 24;
/// A driver unrolls the whole of a loop with a constant number of trips, up to this.
const MAX_CONSTANT_TRIPS: u64 = 32;

pub(super) fn unroll_partly(module: &mut Module) {
    let size = module.size();
    let done = module.unused_label();
    module.rewrite_functions(|module, function| {
        let waits = function.body.iter().any(Statement::waits);
        module.rewrite_block(&mut function.body, &mut |out, statement| match &statement {
            // A copy's bounds may differ between threads, so a loop that may jump past a wait stays whole.
            Statement::Loop(label, range, body)
                if range.is_none_or(|it| suits(out.module, it)) && !(waits && statement.leaves_outer()) =>
            {
                let looped = Loop { label: *label, range: *range, body };
                match (range, looped.kind(out.module)) {
                    (Some(range), Some(Kind::Loads)) => looped.overlap_loads(out, *range),
                    (_, Some(Kind::Exits)) => looped.run_ahead(out, done),
                    _ => out.block.push(statement),
                }
            }
            _ => out.block.push(statement),
        });
    });
    if module.size() > size {
        tidy(module);
    }
}

fn suits(module: &Module, Range { counter, start, end, inclusive }: Range) -> bool {
    let trips = module.constant(start).zip(module.constant(end)).map(|(start, end)| end.saturating_sub(start));
    !inclusive
        && matches!(module.scalar(counter), Scalar::Usize | Scalar::U32 | Scalar::I32)
        && trips.is_none_or(|trips| trips > MAX_CONSTANT_TRIPS)
}

enum Kind {
    Loads,
    Exits,
}

#[derive(Clone, Copy)]
struct Loop<'a> {
    label: Label,
    range: Option<Range>,
    body: &'a [Statement],
}

impl Loop<'_> {
    fn kind(self, module: &Module) -> Option<Kind> {
        let (mut exits, mut is_harmful) = (false, false);
        let (mut loaded, mut stored) = (Vec::new(), Vec::new());
        for statement in self.body {
            let root = statement.pointer(module).map(|pointer| pointer.root);
            match statement {
                Statement::Let(value) => {
                    loaded.extend(root.filter(|root| matches!(root, Root::Buffer(_))));
                    is_harmful |= !is_harmless(module, *value);
                }
                Statement::Store(Pointer { root, .. }, _) => {
                    stored.push(*root);
                    is_harmful |= !matches!(root, Root::Variable(it) if module.variables[it.0].ty.lengths.is_empty());
                }
                Statement::If(_, then, otherwise) if otherwise.is_empty() && self.is_exit(then) => exits = true,
                Statement::Line(_) => {}
                _ => return None,
            }
        }
        let cost = cost(module, self.body);
        if exits {
            return (!is_harmful && cost <= MAX_COST_WITH_EXITS).then_some(Kind::Exits);
        }
        // A load can't start before an earlier trip's store to the same memory.
        let overlaps = (1..=MAX_LOADS).contains(&loaded.len()) && !loaded.iter().any(|root| stored.contains(root));
        (overlaps && cost <= MAX_COST_WITH_LOADS).then_some(Kind::Loads)
    }

    fn is_exit(self, branch: &[Statement]) -> bool {
        let stays = |it: &Statement| matches!(it, Statement::Continue(to) if *to == self.label);
        let is_awkward = |it: &Statement| matches!(it, Statement::Loop(..) | Statement::Block(..)) || it.waits();
        ends_in_jump(branch) && !walk(branch).any(|it| stays(it) || is_awkward(it))
    }

    fn overlap_loads(self, out: &mut Builder, range: Range) {
        let rounds = Rounds::of(out, range, TRIPS_WITH_LOADS);
        let body = out.nested(|out| self.trips(out, Some(rounds), TRIPS_WITH_LOADS));
        out.block.push(Statement::Loop(self.label, Some(rounds.range), body));
        let start = rounds.first_trip(out, rounds.range.end);
        out.block.push(Statement::Loop(self.label, Some(Range { start, ..range }), self.body.to_vec()));
    }

    /// Nothing else has the label `done`, except for other such loops, which are never nested in this one.
    fn run_ahead(self, out: &mut Builder, done: Label) {
        let all = out.nested(|out| {
            let mut range = self.range;
            let first = match &mut range {
                Some(range) => {
                    let trips = count(out, *range);
                    let most = out.integer(TRIPS_WITH_EXITS, Scalar::U32);
                    let trips = out.op(Op::Min, &[trips, most], Scalar::U32);
                    let end = advanced(out, range.start, trips);
                    Range { start: std::mem::replace(&mut range.start, end), end, ..*range }
                }
                None => {
                    let end = out.integer(TRIPS_WITH_EXITS, Scalar::U32);
                    from_zero(out, end)
                }
            };
            let mut first =
                Renaming::default().copy(out.module, &[Statement::Loop(self.label, Some(first), self.body.to_vec())]);
            walk_mut(&mut first, &mut |statement| {
                if matches!(statement, Statement::Break(to) if *to == self.label) {
                    *statement = Statement::Break(done);
                }
            });
            out.block.append(&mut first);

            let rounds = range.map(|range| Rounds::of(out, range, TRIPS_WITH_EXITS));
            let finished = out.variable("rounds", Scalar::U32);
            rounds.inspect(|rounds| out.store(finished, rounds.range.end));
            let round = out.nested(|out| {
                let variables = BTreeSet::from_iter(changed_variables(self.body));
                let mut undo =
                    Vec::from_iter(variables.into_iter().map(|it| Statement::Store(it.into(), out.load(it))));
                undo.extend(rounds.map(|rounds| Statement::Store(finished.into(), rounds.range.counter)));
                undo.push(Statement::Break(self.label));
                let trips = out.nested(|out| self.trips(out, rounds, TRIPS_WITH_EXITS));
                let goes_on = without_exits(out, trips);
                out.block.push(Statement::If(goes_on, Block::new(), undo));
            });
            out.block.push(Statement::Loop(self.label, rounds.map(|rounds| rounds.range), round));
            if let Some((range, rounds)) = range.as_mut().zip(rounds) {
                let finished = out.load(finished);
                range.start = rounds.first_trip(out, finished);
            }
            out.block.push(Statement::Loop(self.label, range, self.body.to_vec()));
        });
        out.block.push(Statement::Block(done, all));
    }

    /// Writes the trips of one round.
    fn trips(self, out: &mut Builder, rounds: Option<Rounds>, count: i128) {
        let first = rounds.map(|rounds| rounds.first_trip(out, rounds.range.counter));
        for trip in 0..count {
            let mut renaming = Renaming::default();
            if let Some((range, first)) = self.range.zip(first) {
                renaming.values.insert(range.counter, out.with_constant(BinaryOp::Add, first, trip));
            }
            out.block.append(&mut renaming.copy(out.module, self.body));
        }
    }
}

/// Writes trips with their exits left out. Returns a condition that is true only if none would have been taken.
fn without_exits(out: &mut Builder, trips: Block) -> Value {
    let mut contents = HashMap::new();
    // Each condition, and what it must be.
    let mut wanted = Vec::new();
    for statement in trips {
        match (&statement, statement.pointer(out.module).map(|pointer| pointer.root)) {
            (Statement::If(exits, ..), _) => {
                wanted.push((*exits, false));
                continue;
            }
            (Statement::Store(_, value), Some(variable)) => _ = contents.insert(variable, *value),
            // This shows how a counter grows from trip to trip.
            (Statement::Let(value), Some(variable)) => {
                let known = *contents.entry(variable).or_insert(*value);
                if known != *value {
                    out.module.values[value.0].expr = Expr::Op(Op::Cast, vec![known]);
                }
            }
            _ => {}
        }
        out.block.push(statement);
    }

    let mut bounds = Bounds::default();
    let mut all = out.integer(1, Scalar::Bool);
    let mut seen = HashSet::new();
    while let Some((condition, holds)) = wanted.pop() {
        use BinaryOp::{BitAnd, BitOr, Ge, Gt, Le, Lt};
        match out.module[condition].expr.clone() {
            _ if !seen.insert((condition, holds)) => {}
            Expr::Op(Op::Not, inner) => wanted.push((inner[0], !holds)),
            Expr::Op(Op::Binary(op), pair) if op == if holds { BitAnd } else { BitOr } => {
                wanted.extend([(pair[0], holds), (pair[1], holds)]);
            }
            Expr::Op(Op::Binary(op @ (Lt | Le | Gt | Ge)), pair) if Linear::suits(out.module, pair[0]) => {
                bounds.add(out.module, pair[0], if holds { op } else { negated(op) }, pair[1]);
            }
            _ => {
                let passes = if holds { condition } else { out.op(Op::Not, &[condition], Scalar::Bool) };
                all = out.binary(BitAnd, all, passes);
            }
        }
    }
    let within = bounds.test(out);
    out.binary(BinaryOp::BitAnd, all, within)
}

/// Counts the whole rounds in a range of trips.
#[derive(Clone, Copy)]
struct Rounds {
    range: Range,
    start: Value,
    trips_each: i128,
}

impl Rounds {
    fn of(out: &mut Builder, trips: Range, trips_each: i128) -> Self {
        let all = count(out, trips);
        let end = out.with_constant(BinaryOp::Div, all, trips_each);
        Self { range: from_zero(out, end), start: trips.start, trips_each }
    }

    fn first_trip(self, out: &mut Builder, round: Value) -> Value {
        let trips = out.with_constant(BinaryOp::Mul, round, self.trips_each);
        advanced(out, self.start, trips)
    }
}

/// How many trips a range has, as a `u32`.
fn count(out: &mut Builder, Range { start, end, .. }: Range) -> Value {
    let scalar = out.module.scalar(end);
    let is_ordered = out.module.constant(start) == Some(0) && !scalar.is_signed();
    let end = if is_ordered { end } else { out.op(Op::Max, &[start, end], scalar) };
    let difference = out.binary(BinaryOp::Sub, end, start);
    out.cast(difference, Scalar::U32)
}

fn advanced(out: &mut Builder, start: Value, trips: Value) -> Value {
    let trips = out.cast(trips, out.module.scalar(start));
    out.binary(BinaryOp::Add, start, trips)
}

fn from_zero(out: &mut Builder, end: Value) -> Range {
    let counter = out.module.add(Expr::Bound, Scalar::U32);
    out.module.values[counter.0].name = Some("round");
    Range { counter, start: out.integer(0, Scalar::U32), end, inclusive: false }
}

#[cfg(test)]
mod tests;
