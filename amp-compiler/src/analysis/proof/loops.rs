//! How a loop moves its variables: which never rise, and whether it ends, so that wgpu need not count its trips.
//!
//! It ends if every trip moves one integer the same way without wrapping, since a type has few values.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::tree::BinaryOp;

use super::interval::swapped;
use super::{Truth, implied};
use crate::ir::{Expr, Label, Module, Op, Pointer, Reach, Root, Statement, Value, Variable, changed_variables, walk};

/// The module must still have its checks: one that passes shows that a step did not wrap.
pub(crate) fn loops_end(module: &Module) -> bool {
    !module.statements().any(|it| matches!(it, Statement::Loop(label, None, body) if !ends(module, *label, body)))
}

fn ends(module: &Module, label: Label, body: &[Statement]) -> bool {
    follow_trip(module, label, body).always_stepped.is_none_or(|variables| !variables.is_empty())
}

/// The variables that a loop changes only by lowering them, or by moving them towards 0.
pub(super) fn never_rising(module: &Module, label: Label, body: &[Statement]) -> Vec<Variable> {
    let Trip { changed, lowered, .. } = follow_trip(module, label, body);
    lowered.iter().copied().filter(|variable| count(&lowered, *variable) == count(&changed, *variable)).collect()
}

fn count(all: &[Variable], variable: Variable) -> usize {
    all.iter().filter(|it| **it == variable).count()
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
    truths: Vec<Truth>,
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
                Statement::Check { condition, .. } => path.truths.extend(implied(self.module, *condition, true)),
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, value) => {
                    self.store(&mut path, *variable, *value);
                }
                Statement::If(condition, then, otherwise) => {
                    let ends = [(then, true), (otherwise, false)].map(|(branch, holds)| {
                        let mut inner = path.clone();
                        inner.truths.extend(implied(self.module, *condition, holds));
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

    /// Notes what a store does to its variable, if `value` is an operation on something that it held in this loop.
    fn store(&mut self, path: &mut Path, variable: Variable, value: Value) {
        use BinaryOp::{Add, Div, Ge, Gt, Lt, Ne, Rem, Shr, Sub};
        let module = self.module;
        let Expr::Op(op, operands) = &module[value].expr else { return };
        let &[old, by] = &operands[..] else { return };
        let scalar = module.scalar(old);
        if scalar.is_float() || !self.defined.contains(&old) || module[old].expr != Expr::Load(variable.into()) {
            return;
        }
        let amount = module.constant(by).map(|bits| module.scalar(by).integer(bits));
        let knows = |test, bound: &dyn Fn(Value) -> bool| {
            let left = |&(op, a, b): &Truth| op == Op::Binary(test) && a == old && bound(b);
            let right = |&(op, a, b): &Truth| op == Op::Binary(swapped(test)) && b == old && bound(a);
            path.truths.iter().any(|truth| left(truth) || right(truth))
        };
        let is_zero = |bound| module.constant(bound) == Some(0);
        let is_above_something = knows(Gt, &|_| true);
        let is_positive = !scalar.is_signed() && (is_above_something || knows(Ne, &is_zero));

        // Whether `value` is at most the greater of 0 and `old`, on the host and on a device.
        let lowers = match (op, scalar.is_signed()) {
            (Op::Binary(Shr | Rem) | Op::Min, _) => true,
            (Op::Binary(Div) | Op::SaturatingSub, false) => true,
            (Op::Binary(Div), true) => amount > Some(0),
            (Op::Binary(Sub), false) if knows(Ge, &|bound| bound == by) || knows(Gt, &|bound| bound == by) => true,
            (Op::Binary(Sub), false) => amount == Some(1) && is_positive,
            (Op::Binary(Sub), true) => amount == Some(1) && (is_above_something || knows(Ge, &is_zero)),
            _ => false,
        };
        self.lowered.extend(lowers.then_some(variable));

        // A step moves the variable without wrapping, and nothing else in the loop can move it back.
        let moves = match (*op, amount) {
            (Op::Binary(op @ (Add | Sub)), Some(1..)) if path.truths.contains(&(Op::Fits(op), old, by)) => true,
            // A shader in which it does leave 32 bits asks again.
            (Op::Binary(Add | Sub), Some(1..)) if module[value].reach == Reach::Leaves => true,
            (Op::Binary(Add), Some(1)) => knows(Lt, &|_| true),
            (Op::Binary(Sub), Some(1)) => is_above_something || is_positive,
            (Op::Binary(Shr), Some(1..)) | (Op::Binary(Div), Some(2..)) => is_positive,
            _ => false,
        };
        path.stepped.extend((moves && count(&self.changed, variable) == 1).then_some(variable));
    }
}
