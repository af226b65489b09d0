//! Which pins a shader can do without, where the driver can be told never to fuse or reorder its arithmetic.
//!
//! Such a driver may still assume that floats are finite and that zero has no sign, as in `x * 0` and `x + -x`. So the
//! result of arithmetic needs no pin to enter more arithmetic, but a negation does, and whatever may be a constant.

use std::collections::HashSet;

use amp_syntax::Intrinsic;
use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value, Variable, walk};

pub(super) struct Precise {
    /// The variables whose values are pinned on the way in, which is often outside a loop, and not on the way out.
    guarded: HashSet<Variable>,
}

impl Precise {
    /// `None` if it would save no pin, or would keep the driver from fusing what it may.
    pub fn find(module: &Module) -> Option<Self> {
        let (mut operands, mut lent, mut is_loose) = (Vec::new(), HashSet::<Variable>::new(), false);
        for function in &module.functions {
            lent.extend(&function.variables);
            walk(&function.body, &mut |statement| match statement {
                Statement::Let(value) => {
                    operands.extend(operands_of_arithmetic(module, *value));
                    is_loose |= matches!(module[*value].expr, Expr::Op(Op::Intrinsic(Intrinsic::Loose(_)), _));
                }
                Statement::Call { variables, .. } => lent.extend(variables),
                _ => {}
            });
        }
        let loaded = operands.iter().filter_map(|operand| loaded_variable(module, *operand));
        let precise = Self { guarded: loaded.filter(|variable| !lent.contains(variable)).collect() };
        (!is_loose && operands.iter().any(|operand| precise.is_unknown(module, *operand))).then_some(precise)
    }

    /// Whether the driver can't know this float, with no pin.
    pub fn is_unknown(&self, module: &Module, value: Value) -> bool {
        operands_of_arithmetic(module, value).iter().any(|operand| module.constant(*operand).is_none())
            || loaded_variable(module, value).is_some_and(|variable| self.guards(variable))
    }

    pub fn guards(&self, variable: Variable) -> bool {
        self.guarded.contains(&variable)
    }
}

pub(super) fn is_arithmetic(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div)
}

/// Empty unless the value is the result of arithmetic on floats.
fn operands_of_arithmetic(module: &Module, value: Value) -> &[Value] {
    match &module[value].expr {
        Expr::Op(Op::Binary(op), operands) if is_arithmetic(*op) && module.scalar(value).is_float() => operands,
        _ => &[],
    }
}

/// The variable that the value is all of.
fn loaded_variable(module: &Module, value: Value) -> Option<Variable> {
    match &module[value].expr {
        Expr::Load(Pointer { root: Root::Variable(variable), indices }) if indices.is_empty() => Some(*variable),
        _ => None,
    }
}
