//! Branches and jumps.

use amp_syntax::tree::{self, BinaryOp, Expr};

use super::condition::has_let;
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser, Stop};
use crate::ir::{self, Block, Label, Op, Pointer, Root, Statement, Value};

/// The label of what no jump of the user's can name.
const UNNAMED: tree::Label = tree::Label::MAX;
/// An `else if` chain longer than this is written flat, since WGSL limits nesting.
const MAX_NESTED_ARMS: usize = 8;

/// Something that a jump can leave.
pub(super) struct Target {
    /// The user's label; none for a function's body.
    source: Option<tree::Label>,
    pub label: Label,
    /// How many scopes lie outside it.
    scopes: usize,
    /// Where a jump leaves its value, once one has been seen.
    pub result: Option<Place>,
}

impl Specialiser {
    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// Runs `fill` as the inside of something that jumps can leave, and gives it that target.
    pub(super) fn within(
        &mut self,
        source: Option<tree::Label>,
        fill: impl FnOnce(&mut Self, usize) -> Flow,
    ) -> Flow<(Target, Block, Option<Place>)> {
        let label = self.new_label();
        self.frame.targets.push(Target { source, label, scopes: self.frame.scopes.len(), result: None });
        let outcome = self.nested(|this| fill(this, this.frame.targets.len() - 1));
        let target = self.frame.targets.pop().expect("targets are pushed and popped in pairs");
        outcome.map(|(block, value)| (target, block, value))
    }

    /// A labelled block, or with no label a function's body.
    pub(super) fn breakable(&mut self, source: Option<tree::Label>, body: &'static Expr) -> Flow {
        self.block_with(source, |this, _| if source.is_some() { this.value(body) } else { this.full_value(body) })
    }

    /// A block that only the compiler's own jumps leave.
    pub(super) fn with_exit(&mut self, fill: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
        self.block_with(Some(UNNAMED), fill)
    }

    fn block_with(&mut self, source: Option<tree::Label>, fill: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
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

    pub(super) fn merged(&mut self, result: Option<Place>) -> Flow {
        let start = self.block.len();
        let value = self.load(&result.ok_or(Stop::Diverged)?)?;
        let module = &mut self.module;
        for statement in &self.block[start..] {
            if let Some(&Pointer { root: Root::Variable(variable), .. }) = statement.pointer(module) {
                module.variables[variable.0].is_result = true;
            }
        }
        Ok(value)
    }

    pub(super) fn target(&self, source: Option<tree::Label>) -> Flow<usize> {
        let position = self.frame.targets.iter().rposition(|target| target.source == source);
        position.map_or_else(|| self.unexpected("an enclosing loop"), Ok)
    }

    pub(super) fn leave(&mut self, source: Option<tree::Label>, value: Option<&'static Expr>) -> Flow {
        let value = value.map_or(Ok(Place::UNIT), |value| self.value(value))?;
        self.jump(self.target(source)?, value)
    }

    pub(super) fn jump<T>(&mut self, target: usize, value: Place) -> Flow<T> {
        self.drop_scopes(self.frame.targets[target].scopes)?;
        let mut result = self.frame.targets[target].result.take();
        self.merge(&mut result, value, "result")?;
        self.frame.targets[target].result = result;
        self.block.push(Statement::Break(self.frame.targets[target].label));
        Err(Stop::Diverged)
    }

    pub(super) fn next_trip<T>(&mut self, source: tree::Label) -> Flow<T> {
        let target = self.target(Some(source))?;
        self.drop_scopes(self.frame.targets[target].scopes)?;
        self.block.push(Statement::Continue(self.frame.targets[target].label));
        Err(Stop::Diverged)
    }

    /// Runs `act` if the condition holds.
    pub(super) fn only_if(&mut self, condition: Value, act: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match self.module.constant(condition) {
            Some(0) => Ok(()),
            Some(_) => act(self),
            None => self.nested(act).map(|(block, _)| self.push_if(condition, block, Block::new())),
        }
    }

    /// An `if` that only panics, with a fixed message, becomes a check.
    fn push_if(&mut self, condition: Value, then: Block, otherwise: Block) {
        let mut effects = then.iter().filter(|statement| !matches!(statement, Statement::Line(_)));
        match (effects.next(), effects.next()) {
            (Some(&Statement::Check { check, condition: never, ref operands }), Some(Statement::Unreachable))
                if operands.is_empty() && otherwise.is_empty() && self.module.constant(never) == Some(0) =>
            {
                let condition = self.not(condition);
                self.block.push(Statement::Check { check, condition, operands: Vec::new() });
            }
            _ => self.block.push(Statement::If(condition, then, otherwise)),
        }
    }

    pub(super) fn condition(&mut self, condition: &'static Expr) -> Flow<Value> {
        self.scoped(Holds::Temporaries, |this| this.scalar_value(condition))
    }

    pub(super) fn branch(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        if has_let(condition) {
            return self.if_let(condition, then, otherwise);
        }
        let (mut arms, mut last) = (vec![(condition, then)], otherwise);
        while let Some(&Expr::If(condition, then, otherwise)) = last
            && !has_let(condition)
        {
            arms.push((condition, then));
            last = otherwise;
        }
        if arms.len() > MAX_NESTED_ARMS {
            return self.flat_chain(&arms, last);
        }
        let condition = self.condition(condition)?;
        let else_value = |this: &mut Self| otherwise.map_or(Ok(Place::UNIT), |otherwise| this.full_value(otherwise));
        match self.module.constant(condition) {
            Some(0) => return else_value(self),
            Some(_) => return self.full_value(then),
            None => {}
        }
        let (mut then_block, then_value) = self.nested(|this| this.full_value(then))?;
        let (mut else_block, else_value) = self.nested(else_value)?;
        let mut result = None;
        self.merge_at_end(&mut then_block, &mut result, then_value)?;
        self.merge_at_end(&mut else_block, &mut result, else_value)?;
        self.push_if(condition, then_block, else_block);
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

    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: &'static Expr, right: &'static Expr) -> Flow {
        self.condition(left).and_then(|left| self.lazily(op, left, |this| this.condition(right))).map(Place::Value)
    }

    /// `&&` or `||`, given as `&` or `|`. The result stays one operation, so that proofs can read it.
    pub(super) fn lazily(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let undecided = if op == BinaryOp::BitAnd { left } else { self.not(left) };
        match self.module.constant(undecided) {
            Some(0) => return Ok(left),
            Some(_) => return right(self),
            None => {}
        }
        let (mut block, right) = self.nested(right)?;
        let right = match right {
            // Its effects remain, but what it decides is known.
            Some(right) if self.module.constant(right).is_some() => {
                self.block.push(Statement::If(undecided, block, Block::new()));
                right
            }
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
        Ok(self.raw(op, left, right))
    }

    /// Whether a statement's work is harmless even where its guard, or a check before it, fails.
    fn can_run_early(&self, statement: &Statement) -> bool {
        let divides = |op: &Op, operands: &[Value]| {
            matches!(op, Op::Binary(BinaryOp::Div | BinaryOp::Rem)) && !self.scalar_of(operands[0]).is_float()
        };
        match statement {
            Statement::Let(value) => match &self.module[*value].expr {
                ir::Expr::Op(op, operands) => !divides(op, operands) && !matches!(op, Op::Element(_)),
                ir::Expr::Load(pointer) => pointer.indices.is_empty(),
                _ => true,
            },
            Statement::Line(_) | Statement::Check { .. } => true,
            _ => false,
        }
    }
}
