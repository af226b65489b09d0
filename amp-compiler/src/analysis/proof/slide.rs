//! Finds where a kernel treats every column alike, so that the CPU can slide its arrays along a row.
//!
//! `a[(i + 1).min(last)]` stops LLVM vectorising, though away from the edge it is only `a[i + 1]`.
//! There the CPU accelerator gives every thread the *same* index, and shifts each array by one more
//! element for each. Clamps, edge tests and bounds checks then leave the loop.
//!
//! That gives the same result if each array's last index grows with the column one for one, and
//! nothing else that the kernel does depends on the column.

use std::collections::HashMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::derive::ProofBuilder;
use super::{Node, NodeId};
use crate::ir::{Address, Expr, Module, Op, Pointer, Root, Statement, Value, Variable, walk};

/// What must be so for every thread of a run of columns.
#[derive(Debug, Default)]
pub(super) struct Slide {
    pub nodes: Vec<Node>,
    pub demands: Vec<Demand>,
}

/// Unless `reached` is false, `value` must be the same for every thread.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub reached: NodeId,
    pub value: NodeId,
    /// Whether that one value must be `true`.
    pub holds: bool,
}

/// How a value in a slid thread differs from the real thread's, provided that all demands are met.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Drift {
    /// It is the same as in the real thread, as is whatever is read from an array.
    #[default]
    Exact,
    /// It is the real thread's value, minus the shift.
    Lags,
    Unknown,
}

/// The drift of each value and variable of the kernel.
#[derive(Default)]
pub(super) struct Drifts {
    values: Vec<Drift>,
    variables: HashMap<Variable, Drift>,
}

impl Drifts {
    pub fn find(module: &Module) -> Self {
        let of_column = |expr: &Expr| if *expr == Expr::Thread(0) { Drift::Lags } else { Drift::Exact };
        let values = module.values.iter().map(|value| of_column(&value.expr)).collect();
        let mut drifts = Self { values, variables: HashMap::new() };
        // Only the kernel sees the index, and a call must be given nothing that drifts.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            walk(&module.kernel().body).for_each(|statement| changed |= drifts.update(module, statement));
        }
        drifts
    }

    fn of(&self, value: Value) -> Drift {
        self.values[value.0]
    }

    fn of_variable(&self, variable: Variable) -> Drift {
        self.variables.get(&variable).copied().unwrap_or_default()
    }

    fn are_exact(&self, values: &[Value]) -> bool {
        values.iter().all(|value| self.of(*value) == Drift::Exact)
    }

    fn update(&mut self, module: &Module, statement: &Statement) -> bool {
        let (drift, known) = match statement {
            Statement::Let(value) => (self.computed(module, *value), &mut self.values[value.0]),
            Statement::Loop(_, Some(range), _) => (self.of(range.start), &mut self.values[range.counter.0]),
            Statement::Store(Pointer { root: Root::Variable(variable), indices }, value) => {
                let whole_or_exact = indices.is_empty() || self.of(*value) == Drift::Exact;
                let drift = if whole_or_exact { self.of(*value) } else { Drift::Unknown };
                (drift, self.variables.entry(*variable).or_default())
            }
            _ => return false,
        };
        std::mem::replace(known, drift.max(*known)) < drift
    }

    fn computed(&self, module: &Module, value: Value) -> Drift {
        use {BinaryOp::*, Drift::*};
        let (op, operands) = match &module[value].expr {
            Expr::Load(Pointer { root: Root::Variable(variable), .. }) => return self.of_variable(*variable),
            Expr::Op(op, operands) if !self.are_exact(operands) => (*op, operands),
            _ => return Exact,
        };
        let is_integer = !module.scalar(value).is_float() && module.scalar(value) != Scalar::Bool;
        match (op, self.of(operands[0]), operands.get(1).map(|second| self.of(*second))) {
            (Op::Element(_) | Op::Fits(_), ..) => Exact,
            (Op::Binary(op), ..) if op.compares() => Exact,
            (Op::Cast, Lags, None) if is_integer => Lags,
            (Op::Binary(Add | Sub | Rem) | Op::Min | Op::Max | Op::SaturatingSub, Lags, Some(Exact))
            | (Op::Binary(Add) | Op::Min | Op::Max, Exact, Some(Lags)) => Lags,
            _ => Unknown,
        }
    }
}

impl ProofBuilder<'_> {
    /// Notes what the statement itself needs in order to run slid.
    pub(super) fn demand_for(&mut self, statement: &Statement) {
        let drifts = self.drifts;
        let is_possible = match statement {
            Statement::Let(value) => match &self.module[*value].expr {
                // Natively, a slice is not shifted.
                Expr::Op(Op::Element(memory), _) if self.module[*memory].is_sliced => false,
                Expr::Op(Op::Element(_), operands) => {
                    let (indices, layout) = operands.split_at(Address::of(operands).indices.len());
                    let (last, others) = indices.split_last().expect("an array has an axis");
                    drifts.of(*last) == Drift::Lags && drifts.are_exact(others) && drifts.are_exact(layout)
                }
                Expr::Op(op, operands) if !drifts.are_exact(operands) => return self.demand_of(*value, *op, operands),
                expr => drifts.are_exact(expr.operands()),
            },
            Statement::Store(Pointer { root: Root::Variable(variable), indices }, value) => {
                drifts.are_exact(indices)
                    && [drifts.of(*value), Drift::Unknown].contains(&drifts.of_variable(*variable))
            }
            // Its message would show the wrong operands.
            Statement::Check { condition, operands, .. } if !drifts.are_exact(operands) => {
                let condition = self.range(*condition);
                return self.demand(condition, true);
            }
            Statement::Loop(_, Some(range), _) => {
                let drift = drifts.of(range.counter);
                drift != Drift::Unknown && drifts.of(range.start) == drift && drifts.of(range.end) == drift
            }
            Statement::Call { values, variables, .. } => {
                drifts.are_exact(values) && variables.iter().all(|lent| drifts.of_variable(*lent) == Drift::Exact)
            }
            _ => drifts.are_exact(&statement.operands(self.module)),
        };
        if !is_possible {
            let never = self.node(Node::Constant(0));
            self.demand(never, true);
        }
    }

    /// Demands what gives an operation on drifting operands the drift that it was assigned.
    fn demand_of(&mut self, value: Value, op: Op, operands: &[Value]) {
        match self.drifts.of(value) {
            Drift::Unknown => return,
            Drift::Exact => {
                let result = self.range(value);
                return self.demand(result, false);
            }
            Drift::Lags => {}
        }
        let first = operands[0];
        let last = operands[operands.len() - 1];
        let scalar = self.module.scalar(operands[0]);
        let (a, b) = (self.range(first), self.range(last));
        let (lagging, bound) = if self.drifts.of(first) == Drift::Lags { (a, b) } else { (b, a) };
        let (node, holds) = match op {
            // A remainder grows evenly while its quotient stands still.
            Op::Binary(BinaryOp::Rem) => (Node::Binary(BinaryOp::Div, a, b, scalar), false),
            Op::Binary(op) => (Node::Fits(op, a, b, scalar), true),
            Op::Min => (Node::Binary(BinaryOp::Le, lagging, bound, scalar), true),
            Op::Max | Op::SaturatingSub => (Node::Binary(BinaryOp::Ge, lagging, bound, scalar), true),
            // A cast keeps a value that its new type holds.
            _ => (Node::Fits(BinaryOp::Add, a, self.node(Node::Constant(0)), self.module.scalar(value)), true),
        };
        let node = self.node(node);
        self.demand(node, holds);
    }

    fn demand(&mut self, value: NodeId, holds: bool) {
        self.proof.slide.demands.push(Demand { reached: self.reached, value, holds });
    }
}
