//! How a loop moves its variables: which never rise, and whether it ends, so that wgpu need not count its trips.
//!
//! It ends if every trip moves one integer the same way without wrapping, since a type has few values.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::tree::BinaryOp;

use super::interval::{mirrored, negated};
use crate::ir::{Expr, Label, Module, Op, Pointer, Root, Statement, Value, Variable, changed_variables, walk};

/// The module must still have its checks: one that passes shows that a step did not wrap.
pub(super) fn loops_end(module: &Module) -> bool {
    !module.statements().any(|it| matches!(it, Statement::Loop(label, None, body) if !ends(module, *label, body)))
}

fn ends(module: &Module, label: Label, body: &[Statement]) -> bool {
    follow_trip(module, label, body).always_stepped.is_none_or(|variables| !variables.is_empty())
}

/// The variables that a loop changes only by lowering them, or by moving them towards 0.
pub(super) fn never_rising(module: &Module, label: Label, body: &[Statement]) -> Vec<Variable> {
    let Trip { changed, lowered, .. } = follow_trip(module, label, body);
    let count = |all: &[Variable], variable| all.iter().filter(|it| **it == variable).count();
    lowered.iter().copied().filter(|variable| count(&lowered, *variable) == count(&changed, *variable)).collect()
}

fn follow_trip<'a>(module: &'a Module, label: Label, body: &[Statement]) -> Trip<'a> {
    let defined = walk(body).flat_map(Statement::results).copied().collect();
    let mut trip =
        Trip { module, label, changed: changed_variables(body), defined, lowered: Vec::new(), always_stepped: None };
    if let Some(path) = trip.follow(body, Path::default()) {
        trip.go_round(&path);
    }
    trip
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
    /// And here once for each that can't raise it.
    lowered: Vec<Variable>,
    /// The variables that have stepped on every way to the next trip, once there is such a way.
    always_stepped: Option<BTreeSet<Variable>>,
}

impl Trip<'_> {
    /// Returns what is known at the end of the block, unless it jumps.
    fn follow(&mut self, block: &[Statement], mut path: Path) -> Option<Path> {
        for statement in block {
            match statement {
                Statement::Check { condition, .. } => self.assume(&mut path, *condition, true),
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, value) => {
                    self.lowered.extend(self.lowers(&path, *variable, *value).then_some(*variable));
                    path.stepped.extend(self.is_step(&path, *variable, *value).then_some(*variable));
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

    /// Whether `value` is at most the greater of 0 and something that the variable held in this loop, on any machine.
    fn lowers(&self, path: &Path, variable: Variable, value: Value) -> bool {
        use BinaryOp::{Div, Ge, Gt, Ne, Rem, Shr, Sub};
        let module = self.module;
        let Expr::Op(op, operands) = &module[value].expr else { return false };
        let &[old, by] = &operands[..] else { return false };
        let scalar = module.scalar(old);
        let amount = module.constant(by).map(|bits| module.scalar(by).integer(bits));
        let knows = |test, bound: &dyn Fn(Value) -> bool| {
            path.truths.iter().any(|truth| (truth.0, truth.1) == (Op::Binary(test), old) && bound(truth.2))
        };
        let is_zero = |bound| module.constant(bound) == Some(0);
        let never_wraps = match (op, scalar.is_signed()) {
            (Op::Binary(Shr | Rem) | Op::Min, _) => true,
            (Op::Binary(Div) | Op::SaturatingSub, false) => true,
            (Op::Binary(Div), true) => amount > Some(0),
            (Op::Binary(Sub), false) if knows(Ge, &|bound| bound == by) || knows(Gt, &|bound| bound == by) => true,
            (Op::Binary(Sub), signed) => {
                amount == Some(1) && (knows(Gt, &|_| true) || knows(if signed { Ge } else { Ne }, &is_zero))
            }
            _ => false,
        };
        never_wraps
            && !scalar.is_float()
            && self.defined.contains(&old)
            && module[old].expr == Expr::Load(variable.into())
    }

    /// Whether storing `value` moves the variable, and nothing else in the loop can move it back.
    fn is_step(&self, path: &Path, variable: Variable, value: Value) -> bool {
        let module = self.module;
        let Expr::Op(Op::Binary(op), operands) = &module[value].expr else { return false };
        let old = operands[0];
        let by = operands[1];
        let scalar = module.scalar(value);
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
