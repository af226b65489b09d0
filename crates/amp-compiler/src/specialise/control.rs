//! Branches, loops and jumps.

use amp_syntax::Scalar;
use amp_syntax::tree::{self, BinaryOp, Expr, Pattern};

use super::expr::RANGE_FIELDS;
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser, Stop};
use crate::ir::{self, Block, Label, Op, Range, Statement, Value};

/// How often a loop is compiled again because a reference outside it gained a target.
const MAX_ROUNDS: usize = 16;
/// An `else if` chain longer than this is written flat, since WGSL limits nesting.
const MAX_NESTED_ARMS: usize = 8;

/// Something that a jump can leave.
pub(super) struct Target {
    /// The user's label; none for a function's body.
    source: Option<tree::Label>,
    label: Label,
    /// How many scopes lie outside it.
    scopes: usize,
    /// Where a jump leaves its value, once one has been seen.
    result: Option<Place>,
}

impl Specialiser {
    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// Runs `fill` as the inside of something that jumps can leave.
    fn within(
        &mut self,
        source: Option<tree::Label>,
        fill: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow<(Target, Block, Option<Place>)> {
        let label = self.new_label();
        self.frame.targets.push(Target { source, label, scopes: self.frame.scopes.len(), result: None });
        let outcome = self.nested(fill);
        let target = self.frame.targets.pop().expect("targets are pushed and popped in pairs");
        outcome.map(|(block, value)| (target, block, value))
    }

    /// A labelled block, or with no label a function's body.
    pub(super) fn breakable(&mut self, source: Option<tree::Label>, body: &'static Expr) -> Flow {
        let fill = |this: &mut Self| if source.is_some() { this.value(body) } else { this.full_value(body) };
        let (Target { label, mut result, .. }, mut block, value) = self.within(source, fill)?;
        if result.is_none() {
            self.block.append(&mut block);
            return value.ok_or(Stop::Diverged);
        }
        self.merge_at_end(&mut block, &mut result, value)?;
        self.block.push(Statement::Block(label, block));
        self.merged(result)
    }

    fn merge_at_end(&mut self, block: &mut Block, result: &mut Option<Place>, value: Option<Place>) -> Flow<()> {
        if let Some(value) = value {
            block.append(&mut self.nested(|this| this.merge(result, value, "result"))?.0);
        }
        Ok(())
    }

    fn merged(&mut self, result: Option<Place>) -> Flow {
        self.load(&result.ok_or(Stop::Diverged)?)
    }

    fn target(&self, source: Option<tree::Label>) -> Flow<usize> {
        let position = self.frame.targets.iter().rposition(|target| target.source == source);
        position.map_or_else(|| self.unexpected("an enclosing loop"), Ok)
    }

    pub(super) fn leave(&mut self, source: Option<tree::Label>, value: Option<&'static Expr>) -> Flow {
        let value = value.map_or(Ok(Place::UNIT), |value| self.value(value))?;
        let target = self.target(source)?;
        self.drop_scopes(self.frame.targets[target].scopes)?;
        let mut result = self.frame.targets[target].result.take();
        self.merge(&mut result, value, "result")?;
        self.frame.targets[target].result = result;
        self.block.push(Statement::Break(self.frame.targets[target].label));
        Err(Stop::Diverged)
    }

    pub(super) fn next_trip(&mut self, source: tree::Label) -> Flow {
        let target = self.target(Some(source))?;
        self.drop_scopes(self.frame.targets[target].scopes)?;
        self.block.push(Statement::Continue(self.frame.targets[target].label));
        Err(Stop::Diverged)
    }

    fn condition(&mut self, condition: &'static Expr) -> Flow<Value> {
        self.scoped(Holds::Temporaries, |this| this.scalar_value(condition))
    }

    pub(super) fn branch(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        let (mut arms, mut last) = (vec![(condition, then)], otherwise);
        while let Some(&Expr::If(condition, then, otherwise)) = last {
            arms.push((condition, then));
            last = otherwise;
        }
        if arms.len() > MAX_NESTED_ARMS {
            return self.flat_chain(&arms, last);
        }
        let condition = self.condition(condition)?;
        let else_value = |this: &mut Self| otherwise.map_or(Ok(Place::UNIT), |otherwise| this.full_value(otherwise));
        match self.program.module.constant(condition) {
            Some(0) => return else_value(self),
            Some(_) => return self.full_value(then),
            None => {}
        }
        let (mut then_block, then_value) = self.nested(|this| this.full_value(then))?;
        let (mut else_block, else_value) = self.nested(else_value)?;
        let mut result = None;
        self.merge_at_end(&mut then_block, &mut result, then_value)?;
        self.merge_at_end(&mut else_block, &mut result, else_value)?;
        self.block.push(Statement::If(condition, then_block, else_block));
        self.merged(result)
    }

    fn flat_chain(&mut self, arms: &[(&'static Expr, &'static Expr)], last: Option<&'static Expr>) -> Flow {
        let (label, mut result) = (self.new_label(), None);
        let (block, _) = self.nested(|this| {
            for (condition, then) in arms {
                let condition = this.condition(condition)?;
                let (mut block, value) = this.nested(|this| this.full_value(then))?;
                if value.is_some() {
                    this.merge_at_end(&mut block, &mut result, value)?;
                    block.push(Statement::Break(label));
                }
                this.block.push(Statement::If(condition, block, Block::new()));
            }
            let value = last.map_or(Ok(Place::UNIT), |last| this.full_value(last))?;
            this.merge(&mut result, value, "result")
        })?;
        self.block.push(Statement::Block(label, block));
        self.merged(result)
    }

    /// `&&` or `||`, given as `&` or `|`. The result stays one operation, so that proofs can read it.
    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: &'static Expr, right: &'static Expr) -> Flow {
        let left = self.condition(left)?;
        let undecided = if op == BinaryOp::BitAnd { left } else { self.not(left) };
        match self.program.module.constant(undecided) {
            Some(0) => return Ok(Place::Value(left)),
            Some(_) => return self.full_value(right),
            None => {}
        }
        let (mut block, right) = self.nested(|this| this.condition(right))?;
        let right = match right {
            Some(right) if block.iter().all(|statement| self.can_run_early(statement)) => {
                let (checks, values) = block.into_iter().partition(|s| matches!(s, Statement::Check { .. }));
                self.block.extend::<Block>(values);
                self.block.push(Statement::If(undecided, checks, Block::new()));
                right
            }
            _ => {
                let result = self.in_variables(Place::Value(left), "condition")?;
                self.merge_at_end(&mut block, &mut Some(result.clone()), right.map(Place::Value))?;
                self.block.push(Statement::If(undecided, block, Block::new()));
                self.scalar(result)?
            }
        };
        Ok(Place::Value(self.raw(op, left, right)))
    }

    /// Whether a statement's work is harmless even where its guard, or a check before it, fails.
    fn can_run_early(&self, statement: &Statement) -> bool {
        let divides = |op: &Op, operands: &[Value]| {
            matches!(op, Op::Binary(BinaryOp::Div | BinaryOp::Rem)) && self.scalar_of(operands[0]) != Scalar::F32
        };
        match statement {
            Statement::Let(value) => match &self.program.module[*value].expr {
                ir::Expr::Op(op, operands) => !divides(op, operands) && !matches!(op, Op::Element(_)),
                ir::Expr::Load(pointer) => pointer.indices.is_empty(),
                _ => true,
            },
            Statement::Line(_) | Statement::Check { .. } => true,
            _ => false,
        }
    }

    pub(super) fn for_loop(
        &mut self,
        source: tree::Label,
        pattern: &'static Pattern,
        range: &'static Expr,
        body: &'static Expr,
    ) -> Flow {
        self.scoped(Holds::Temporaries, |this| {
            let Place::Record(form, ends) = this.value(range)? else { return this.unexpected("a range") };
            let [Place::Value(start), Place::Value(end)] = ends[..] else { return this.unexpected("a range") };
            let counter = this.program.module.add(ir::Expr::Bound, this.scalar_of(start));
            let range = Range { counter, start, end, inclusive: form.names == RANGE_FIELDS[1] };
            this.repeat_body(source, Some((pattern, range)), body)
        })
    }

    pub(super) fn repeat_body(
        &mut self,
        source: tree::Label,
        counted: Option<(&'static Pattern, Range)>,
        body: &'static Expr,
    ) -> Flow {
        let slots = self.slots.len();
        for _ in 0..MAX_ROUNDS {
            let known = (self.count_targets(slots), self.count_late_owners());
            let (target, block, _) = self.within(Some(source), |this| {
                if let Some((pattern, range)) = counted {
                    this.bind(pattern, Place::Value(range.counter))?;
                }
                this.full_value(body)
            })?;
            // A later trip sees what this one stored, so every read must know every target, and
            // every exit every value to drop.
            if (self.count_targets(slots), self.count_late_owners()) == known {
                self.block.push(Statement::Loop(target.label, counted.map(|(_, range)| range), block));
                return if counted.is_some() { Ok(Place::UNIT) } else { self.merged(target.result) };
            }
        }
        self.error("a reference gets a new target on every trip of this loop; keep an index in its place")
    }
}
