//! Loops.

use amp_syntax::tree::{self, BinaryOp, Expr, FactId, Pattern};
use amp_syntax::{Fact, Iteration, Scalar};

use super::condition::has_let;
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser};
use crate::ir::{self, Op, Range, Statement, Value};

/// How often a loop is compiled again because a variable outside it gained a target or a variant.
const MAX_ROUNDS: usize = 64;

impl Specialiser {
    /// A loop whose every trip is `trip`, which is given the loop as a target.
    pub(super) fn repeat_trip(
        &mut self,
        source: tree::Label,
        range: Option<Range>,
        mut trip: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let sent_all_tables = self.inputs.sends_all_tables;
        for round in 0..MAX_ROUNDS {
            self.inputs.sends_all_tables |= round > 1;
            let (slots, lates) = (self.slots.len(), self.lates.len());
            let knowledge =
                |this: &Self| (this.count_targets(slots), this.count_shapes(lates), this.count_late_owners());
            let known = knowledge(self);
            let (target, block, _) = self.within(Some(source), &mut trip)?;
            // A later trip sees what this one stored, so every read must know every target and
            // variant, and every exit every value to drop.
            if knowledge(self) == known {
                self.inputs.sends_all_tables = sent_all_tables;
                self.block.push(Statement::Loop(target.label, range, block));
                return if range.is_some() { Ok(Place::UNIT) } else { self.merged(target.result) };
            }
        }
        self.error(match self.module.tile_memory.is_empty() {
            true => "a reference gets a new target on every trip of this loop; keep an index in its place",
            false => {
                "a reference, or a handle to tile memory, gets a new target on every trip of this loop; keep an \
                      index in its place, or declare two handles before the loop and `mem::swap` them"
            }
        })
    }

    pub(super) fn while_loop(&mut self, source: tree::Label, condition: &'static Expr, body: &'static Expr) -> Flow {
        self.repeat_trip(source, None, |this, target| {
            if has_let(condition) {
                this.try_condition(target, condition, &mut |this| {
                    this.full_value(body).and_then(|_| this.next_trip(source))
                })?;
                return this.jump(target, Place::UNIT);
            }
            let ends = this.condition(condition).map(|holds| this.not(holds))?;
            this.only_if(ends, |this| this.jump(target, Place::UNIT))?;
            this.full_value(body)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        source: tree::Label,
        pattern: &'static Pattern,
        (items, fact): (&'static Expr, FactId),
        body: &'static Expr,
    ) -> Flow {
        let run_body = |this: &mut Self, item: Place| {
            this.scoped(Holds::Variables, |this| {
                this.own(item).and_then(|item| this.bind(pattern, item))?;
                this.full_value(body)
            })
        };
        self.scoped(Holds::Temporaries, |this| match (items, this.fact(fact)) {
            (_, &Fact::Iteration(iteration)) => this.iterate(source, items, iteration, run_body),
            (&Expr::Range(Some(start), Some(end), inclusive), _) => {
                let (start, end) = (this.scalar_value(start)?, this.scalar_value(end)?);
                let range = this.range_of(start, end, inclusive);
                this.repeat_trip(source, Some(range), |this, _| {
                    this.skip_surrogates(source, range.counter)?;
                    run_body(this, Place::Value(range.counter))
                })
            }
            _ => this.unexpected("a range"),
        })
    }

    fn range_of(&mut self, start: Value, end: Value, inclusive: bool) -> Range {
        Range { counter: self.module.add(ir::Expr::Bound, self.scalar_of(start)), start, end, inclusive }
    }

    fn skip_surrogates(&mut self, source: tree::Label, counter: Value) -> Flow<()> {
        if self.scalar_of(counter) != Scalar::Char {
            return Ok(());
        }
        let code = self.op(Op::Cast, &[counter], Scalar::U32);
        let block = self.with_constant(BinaryOp::Shr, code, 11);
        let is_surrogate = self.with_constant(BinaryOp::Eq, block, 0xd800 >> 11);
        self.only_if(is_surrogate, |this| this.next_trip(source))
    }

    fn iterate(
        &mut self,
        source: tree::Label,
        items: &'static Expr,
        Iteration { into_iter, next, counted }: Iteration,
        run_body: impl Fn(&mut Self, Place) -> Flow,
    ) -> Flow {
        let iterator = self.value(items).and_then(|items| self.call(into_iter, vec![items]))?;
        let range = counted.map(|[steps, _]| {
            let steps =
                self.borrow(&iterator).and_then(|it| self.call(steps, vec![it])).and_then(|it| self.scalar(it))?;
            let zero = self.integer(0, Scalar::Usize);
            Ok(self.range_of(zero, steps, false))
        });
        let (range, step) = (range.transpose()?, counted.map_or(next, |[_, step]| step));
        // A `&mut` to an iterator is never changed itself.
        let iterator = match iterator {
            Place::Reference(_) => iterator,
            _ => self.temporary(items, iterator).and_then(|iterator| self.writable(iterator))?,
        };
        self.repeat_trip(source, range, |this, target| {
            let counter = range.map(|range| Place::Value(range.counter));
            let item = this.call(step, [iterator.clone().reference()].into_iter().chain(counter).collect())?;
            let is_none = this.is_variant(&item, 0)?;
            this.only_if(is_none, |this| {
                if range.is_some() { this.next_trip(source) } else { this.jump(target, Place::UNIT) }
            })?;
            let item = this.payload(item, 1).and_then(|some| this.field(some, "0")).and_then(|it| this.present(it))?;
            run_body(this, item)
        })
    }
}
