//! Loops.

use amp_syntax::tree::{self, BinaryOp, Expr, FactId, Pattern};
use amp_syntax::{Fact, Iteration, Scalar};

use super::matches::{has_let, links};
use super::{Evaluator, Node};
use crate::front::builder::{Builder, Emitter};
use crate::front::implicit::{Caller, writable};
use crate::front::numbers::{self, Number};
use crate::front::scopes::Holds;
use crate::front::values::{Flow, Place};
use crate::ir::{self, Range, Statement, Value};

/// How often one loop's body may be compiled.
const MAX_ROUNDS: usize = 64;

impl Evaluator {
    /// A loop whose every iteration is `body`, which is given the index of the loop as a target.
    ///
    /// An iteration sees what the one before it stored. So if compiling the body gives a variable outside it a new
    /// target, a new variant or something to drop, the code before that store was wrong, and is compiled again.
    pub(super) fn iterate(
        &mut self,
        source: tree::Label,
        range: Option<Range>,
        mut body: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let sent_all_tables = self.values.inputs.sends_all_tables;
        for round in 0..MAX_ROUNDS {
            self.values.inputs.sends_all_tables |= round > 1;
            let has_changed = self.values.watch();
            let maybe_uninit = self.frame.scopes.count_maybe_uninit();
            let (target, block, _) = self.within(Some(source), &mut body)?;
            if !has_changed(&self.values) && self.frame.scopes.count_maybe_uninit() == maybe_uninit {
                self.values.inputs.sends_all_tables = sent_all_tables;
                self.ir().push(Statement::Loop(target.label, range, block));
                return if range.is_some() { Ok(Place::UNIT) } else { self.values.merged(target.result) };
            }
        }
        self.values.ir.error(if self.values.ir.module.tile_memory.is_empty() {
            "a reference gets a new target on every trip of this loop; keep an index in its place"
        } else {
            "a reference, or a handle to tile memory, gets a new target on every trip of this loop; keep an \
             index in its place, or declare two handles before the loop and `mem::swap` them"
        })
    }

    pub(super) fn while_loop(&mut self, source: tree::Label, test: Node, body: Node) -> Flow {
        self.iterate(source, None, |this, target| {
            if has_let(test) {
                let mut then = |this: &mut Self| this.full_value(body).and_then(|_| this.continue_loop(source));
                this.try_links(target, &links(test), &mut then)?;
                return this.jump(target, Place::UNIT);
            }
            let ends = this.condition(test).map(|holds| this.ir().not(holds))?;
            this.only_if(ends, |this| this.jump(target, Place::UNIT))?;
            this.full_value(body)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        source: tree::Label,
        pattern: &'static Pattern,
        items: Node,
        fact: FactId,
        body: Node,
    ) -> Flow {
        let run_body = |this: &mut Self, item| {
            this.scoped(Holds::Variables, |this| this.bind_argument(pattern, item).and_then(|()| this.full_value(body)))
        };
        self.scoped(Holds::Temporaries, |this| match (items, this.fact(fact)) {
            (_, &Fact::Iteration(iteration)) => this.over_iterator(source, items, iteration, run_body),
            (&Expr::Range(Some(start), Some(end), inclusive), _) => {
                let range = match [this.number(start)?, this.number(end)?] {
                    [Number::Scalar(start), Number::Scalar(end)] => range(this.ir(), start, end, inclusive),
                    ends => return this.over_wide_range(source, ends, inclusive, run_body),
                };
                this.iterate(source, Some(range), |this, _| {
                    if let Some(is_surrogate) = is_surrogate(this.ir(), range.counter) {
                        this.only_if(is_surrogate, |this| this.continue_loop(source))?;
                    }
                    run_body(this, Place::Value(range.counter))
                })
            }
            _ => this.ir().unexpected("a range"),
        })
    }

    /// A loop of the IR has a scalar counter, so one of 128 bits is a variable, with a flag for whether it is in range.
    fn over_wide_range(
        &mut self,
        source: tree::Label,
        [start, end]: [Number; 2],
        inclusive: bool,
        run_body: impl Fn(&mut Self, Place) -> Flow,
    ) -> Flow {
        let is_empty = numbers::compare(self, if inclusive { BinaryOp::Gt } else { BinaryOp::Ge }, start, end)?;
        let is_over = self.values.in_variables(Place::Value(is_empty), "is_over")?;
        let counter = self.values.in_variables(start.into(), "counter")?;
        self.iterate(source, None, |this, target| {
            this.values
                .scalar(is_over.clone())
                .and_then(|it| this.only_if(it, |this| this.jump(target, Place::UNIT)))?;
            let item = numbers::load(this, counter.clone())?;
            let next = numbers::successor(this, item)?;
            let is_last = numbers::compare(this, BinaryOp::Eq, if inclusive { item } else { next }, end)?;
            this.values.store(&is_over, Place::Value(is_last))?;
            this.values.store(&counter, next.into())?;
            run_body(this, item.into())
        })
    }

    /// An iterator that can be walked by a counter becomes a loop over a range, which proofs can read.
    fn over_iterator(
        &mut self,
        source: tree::Label,
        items: Node,
        Iteration { into_iter, next, counted }: Iteration,
        run_body: impl Fn(&mut Self, Place) -> Flow,
    ) -> Flow {
        let iterator = self.value(items).and_then(|items| self.call(into_iter, vec![items]))?;
        let range = counted.map(|[count, _]| {
            let count = self.values.borrow(&iterator).and_then(|it| self.call(count, vec![it]))?;
            let end = self.values.scalar(count)?;
            let start = self.ir().index(0);
            Ok(range(self.ir(), start, end, false))
        });
        let range = range.transpose()?;
        let step = counted.map_or(next, |[_, step]| step);
        // A `&mut` to an iterator is never changed itself.
        let iterator = match iterator {
            Place::Reference(_) => iterator,
            _ => self.temporary(items, iterator).and_then(|iterator| writable(self, iterator))?,
        };
        self.iterate(source, range, |this, target| {
            let counter = range.map(|range| Place::Value(range.counter));
            let item = this.call(step, [iterator.clone().reference()].into_iter().chain(counter).collect())?;
            let is_none = this.values.is_variant(&item, 0)?;
            this.only_if(is_none, |this| {
                if range.is_some() { this.continue_loop(source) } else { this.jump(target, Place::UNIT) }
            })?;
            this.values.unwrap(item, 1).and_then(|item| run_body(this, item))
        })
    }
}

fn range(ir: &mut Builder, start: Value, end: Value, inclusive: bool) -> Range {
    let scalar = ir.scalar(start);
    Range { counter: ir.module.add(ir::Expr::Bound, scalar), start, end, inclusive }
}

/// For a counter that is a `char`, whether it is one of the codes that a range of them skips.
fn is_surrogate(ir: &mut Builder, counter: Value) -> Option<Value> {
    let code = (ir.scalar(counter) == Scalar::Char).then(|| ir.cast(counter, Scalar::U32))?;
    let block = ir.with_constant(BinaryOp::Shr, code, 11);
    Some(ir.with_constant(BinaryOp::Eq, block, 0xd800 >> 11))
}
