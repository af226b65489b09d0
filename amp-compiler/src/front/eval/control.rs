//! Branches and jumps.

use amp_syntax::Fact;
use amp_syntax::tree::{Expr, FactId, Label, Line};

use super::matches::has_let;
use super::{Evaluator, Node};
use crate::front::builder::{Emitter, Stop};
use crate::front::frame::Target;
use crate::front::implicit::Caller;
use crate::front::scopes::Holds;
use crate::front::values::{Flow, Place, Values};
use crate::ir::{Block, Statement, Value};

/// An `else if` chain longer than this is written flat, since WGSL limits nesting.
const MAX_NESTED_ARMS: usize = 8;

impl Evaluator {
    /// Runs `fill` as the inside of something that jumps can leave, and gives it the index of that target.
    pub(super) fn within(
        &mut self,
        source: Option<Label>,
        fill: impl FnOnce(&mut Self, usize) -> Flow,
    ) -> Flow<(Target, Block, Option<Place>)> {
        let label = self.ir().label();
        self.frame.targets.push(Target { source, label, scopes: self.frame.scopes.depth(), result: None });
        let outcome = self.nested(|this| fill(this, this.frame.targets.len() - 1));
        let target = self.frame.targets.pop().expect("it was pushed above");
        outcome.map(|(block, value)| (target, block, value))
    }

    /// A labelled block, or with no label a function's body.
    pub(super) fn breakable(&mut self, source: Option<Label>, fill: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
        let (Target { label, mut result, .. }, mut block, value) = self.within(source, fill)?;
        if result.is_none() {
            self.ir().block.append(&mut block);
            return value.ok_or(Stop::Diverged);
        }
        merge_at_end(&mut self.values, &mut block, &mut result, value)?;
        self.ir().push(Statement::Block(label, block));
        self.values.merged(result)
    }

    /// `break` or `return`.
    pub(super) fn leave(&mut self, source: Option<Label>, value: Option<Node>) -> Flow {
        let value = value.map_or(Ok(Place::UNIT), |value| self.value(value))?;
        self.jump(self.frame.target(&self.values.ir, source)?, value)
    }

    /// Leaves the target with this index.
    pub(super) fn jump<T>(&mut self, target: usize, value: Place) -> Flow<T> {
        self.drop_scopes(self.frame.targets[target].scopes)?;
        let Target { label, result, .. } = &mut self.frame.targets[target];
        self.values.merge(result, value, "result")?;
        self.values.ir.push(Statement::Break(*label));
        Err(Stop::Diverged)
    }

    pub(super) fn continue_loop<T>(&mut self, source: Label) -> Flow<T> {
        let Target { label, scopes, .. } = self.frame.targets[self.frame.target(&self.values.ir, Some(source))?];
        self.drop_scopes(scopes)?;
        self.ir().push(Statement::Continue(label));
        Err(Stop::Diverged)
    }

    /// `value?`, on an `Option` or a `Result`.
    pub(super) fn question_mark(&mut self, value: Node, fact: FactId, line: Line) -> Flow {
        let value = self.value(value)?;
        let Fact::Try(convert, success) = *self.fact(fact) else {
            return self.ir().unexpected("an `Option` or a `Result`");
        };
        self.at(line);
        let fails = self.values.is_variant(&value, 1 - success)?;
        self.only_if(fails, |this| {
            let failure = this.call(convert, vec![value.clone()])?;
            this.jump(this.frame.target(&this.values.ir, None)?, failure)
        })?;
        self.values.unwrap(value, success)
    }

    pub(super) fn condition(&mut self, condition: Node) -> Flow<Value> {
        self.scoped(Holds::Temporaries, |this| this.scalar(condition))
    }

    pub(super) fn else_value(&mut self, otherwise: Option<Node>) -> Flow {
        otherwise.map_or(Ok(Place::UNIT), |otherwise| self.full_value(otherwise))
    }

    pub(super) fn branch(&mut self, test: Node, then: Node, otherwise: Option<Node>) -> Flow {
        if has_let(test) {
            return self.if_let(test, then, otherwise);
        }
        let mut arms = vec![(test, then)];
        let mut last = otherwise;
        while let Some(&Expr::If(test, then, otherwise)) = last
            && !has_let(test)
        {
            arms.push((test, then));
            last = otherwise;
        }
        if arms.len() > MAX_NESTED_ARMS {
            return self.flat_chain(&arms, last);
        }
        let condition = self.condition(test)?;
        if let Some(holds) = self.ir().constant(condition) {
            return if holds == 0 { self.else_value(otherwise) } else { self.full_value(then) };
        }
        let (mut then_block, then_value) = self.nested(|this| this.full_value(then))?;
        let (mut else_block, else_value) = self.nested(|this| this.else_value(otherwise))?;
        let mut result = None;
        merge_at_end(&mut self.values, &mut then_block, &mut result, then_value)?;
        merge_at_end(&mut self.values, &mut else_block, &mut result, else_value)?;
        self.ir().push_if(condition, then_block, else_block);
        self.values.merged(result)
    }

    /// An `else if` chain as a row of `if`s in a block, each of which breaks out of it.
    fn flat_chain(&mut self, arms: &[(Node, Node)], last: Option<Node>) -> Flow {
        let label = self.ir().label();
        let mut result = None;
        let (block, _) = self.nested(|this| {
            for (test, then) in arms {
                let condition = this.condition(test)?;
                let (mut block, value) = this.nested(|this| this.full_value(then))?;
                if value.is_some() {
                    merge_at_end(&mut this.values, &mut block, &mut result, value)?;
                    block.push(Statement::Break(label));
                }
                this.ir().push(Statement::If(condition, block, Block::new()));
            }
            this.else_value(last).and_then(|value| this.values.merge(&mut result, value, "result"))
        })?;
        self.ir().push(Statement::Block(label, block));
        self.values.merged(result)
    }
}

/// Ends a block by storing its value, unless it diverges and has none.
fn merge_at_end(values: &mut Values, block: &mut Block, result: &mut Option<Place>, value: Option<Place>) -> Flow<()> {
    let Some(value) = value else { return Ok(()) };
    values.nested(|values| values.merge(result, value, "result")).map(|(stores, _)| block.extend(stores))
}
