//! Shows that a `while` or a `loop` ends, so that wgpu need not count its trips.
//!
//! It ends if every trip moves one integer the same way without wrapping, since a type has few values.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::tree::BinaryOp;

use super::interval::{mirrored, negated};
use crate::ir::{Expr, Label, Module, Op, Pointer, Root, Statement, Value, Variable, changed_variables, walk};

/// The module must still have its checks: one that passes shows that a step did not wrap.
pub(super) fn loops_end(module: &Module) -> bool {
    let mut all_end = true;
    for function in &module.functions {
        walk(&function.body, &mut |statement| {
            if let Statement::Loop(label, None, body) = statement {
                all_end = all_end && ends(module, *label, body);
            }
        });
    }
    all_end
}

fn ends(module: &Module, label: Label, body: &[Statement]) -> bool {
    let mut defined = HashSet::new();
    walk(body, &mut |statement| {
        if let Statement::Let(value) = statement {
            defined.insert(*value);
        }
    });
    let mut trip = Trip { module, label, changed: changed_variables(body), defined, always_stepped: None };
    if let Some(path) = trip.follow(body, Path::default()) {
        trip.go_round(&path);
    }
    trip.always_stepped.is_none_or(|variables| !variables.is_empty())
}

/// What is known on one way through a trip.
#[derive(Clone, Default)]
struct Path {
    /// Operations that gave `true`, with their two operands.
    truths: Vec<(Op, Value, Value)>,
    stepped: BTreeSet<Variable>,
}

struct Trip<'a> {
    module: &'a Module,
    label: Label,
    /// A variable appears once for each statement that changes it.
    changed: Vec<Variable>,
    defined: HashSet<Value>,
    /// The variables that have stepped on every way to the next trip, once there is such a way.
    always_stepped: Option<BTreeSet<Variable>>,
}

impl Trip<'_> {
    /// Returns what is known at the end of the block, unless it jumps.
    fn follow(&mut self, block: &[Statement], mut path: Path) -> Option<Path> {
        for statement in block {
            match statement {
                Statement::Check { condition, .. } => self.assume(&mut path, *condition, true),
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, value)
                    if self.is_step(&path, *variable, *value) =>
                {
                    path.stepped.insert(*variable);
                }
                Statement::If(condition, then, otherwise) => {
                    let ends = [(then, true), (otherwise, false)].map(|(branch, holds)| {
                        let mut inner = path.clone();
                        self.assume(&mut inner, *condition, holds);
                        self.follow(branch, inner)
                    });
                    match ends {
                        [Some(first), Some(second)] => path.stepped = &first.stepped & &second.stepped,
                        [first, second] => path = first.or(second)?,
                    }
                }
                Statement::Block(_, body) | Statement::Loop(_, _, body) => _ = self.follow(body, path.clone()),
                Statement::Continue(label) if *label == self.label => {
                    self.go_round(&path);
                    return None;
                }
                Statement::Break(_) | Statement::Continue(_) | Statement::Unreachable => return None,
                _ => {}
            }
        }
        Some(path)
    }

    fn go_round(&mut self, path: &Path) {
        self.always_stepped = Some(&path.stepped & self.always_stepped.as_ref().unwrap_or(&path.stepped));
    }

    fn assume(&self, path: &mut Path, condition: Value, holds: bool) {
        let Expr::Op(op, operands) = &self.module[condition].expr else { return };
        match (*op, &operands[..]) {
            (Op::Not, &[inner]) => self.assume(path, inner, !holds),
            (Op::Binary(op), &[a, b]) if op == if holds { BinaryOp::BitAnd } else { BinaryOp::BitOr } => {
                self.assume(path, a, holds);
                self.assume(path, b, holds);
            }
            (Op::Binary(op), &[a, b]) if op.compares() && !self.module.scalar(a).is_float() => {
                let op = if holds { op } else { negated(op) };
                path.truths.extend([(Op::Binary(op), a, b), (Op::Binary(mirrored(op)), b, a)]);
            }
            (Op::Fits(_), &[a, b]) if holds => path.truths.push((*op, a, b)),
            _ => {}
        }
    }

    /// Whether storing `value` moves the variable, and nothing else in the loop can move it back.
    fn is_step(&self, path: &Path, variable: Variable, value: Value) -> bool {
        let module = self.module;
        let Expr::Op(Op::Binary(op), operands) = &module[value].expr else { return false };
        let (old, by, scalar) = (operands[0], operands[1], module.scalar(value));
        let is_current = self.defined.contains(&old)
            && module[old].expr == Expr::Load(variable.into())
            && self.changed.iter().filter(|changed| **changed == variable).count() == 1;
        let Some(amount) = module.constant(by).filter(|_| is_current && !scalar.is_float()) else { return false };

        let bounds = |test| {
            let truths = path.truths.iter().filter(move |truth| (truth.0, truth.1) == (Op::Binary(test), old));
            truths.map(|(_, _, bound)| module.constant(*bound))
        };
        let is_below_something = bounds(BinaryOp::Lt).next().is_some();
        let is_above_something = bounds(BinaryOp::Gt).next().is_some();
        let is_positive = !scalar.is_signed() && (is_above_something || bounds(BinaryOp::Ne).any(|b| b == Some(0)));
        match (op, scalar.integer(amount)) {
            (BinaryOp::Add | BinaryOp::Sub, 1..) if path.truths.contains(&(Op::Fits(*op), old, by)) => true,
            (BinaryOp::Add, 1) => is_below_something,
            (BinaryOp::Sub, 1) => is_above_something || is_positive,
            (BinaryOp::Shr, 1..) | (BinaryOp::Div, 2..) => is_positive,
            _ => false,
        }
    }
}
