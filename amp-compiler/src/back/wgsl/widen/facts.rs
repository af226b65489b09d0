//! Writes down what checks and branches show about the `usize`s after them.

use std::collections::{HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::analysis::proof::implied;
use crate::ir::{Block, Expr, Module, Op, Statement, Value, ends_in_jump};

#[derive(Default)]
pub(super) struct Facts {
    /// After `a < b`, a new value `min(a, b)` stands for `a`. These are those values, and whether `a` is less.
    pub bounded: HashMap<Value, bool>,
    /// The results that a check has shown to fit.
    pub checked: HashSet<Value>,
}

/// What holds to the end of a block.
#[derive(Clone, Default)]
struct Scope {
    renamed: HashMap<Value, Value>,
    fitting: HashSet<Expr>,
}

impl Scope {
    fn rename(&self, value: &mut Value) {
        while let Some(new) = self.renamed.get(value) {
            *value = *new;
        }
    }
}

impl Facts {
    pub fn add_to(module: &mut Module) -> Self {
        let mut facts = Self::default();
        module.rewrite_functions(|module, function| facts.block(module, &mut function.body, None, Scope::default()));
        facts
    }

    /// `given` is a condition, and the value that it has in the block.
    fn block(&mut self, module: &mut Module, block: &mut Block, given: Option<(Value, bool)>, mut scope: Scope) {
        let old = std::mem::take(block);
        self.assume(module, block, given, &mut scope);
        for mut statement in old {
            statement.values_mut().0.into_iter().for_each(|value| scope.rename(value));
            let mut shown = None;
            match &mut statement {
                Statement::Let(value) => {
                    let expr = &mut module.values[value.0].expr;
                    expr.operands_mut().iter_mut().for_each(|operand| scope.rename(operand));
                    self.checked.extend(scope.fitting.contains(expr).then_some(*value));
                }
                Statement::Check { condition, .. } => shown = Some((*condition, true)),
                Statement::If(condition, then, otherwise) => {
                    shown =
                        (ends_in_jump(then) || ends_in_jump(otherwise)).then(|| (*condition, ends_in_jump(otherwise)));
                    self.block(module, then, Some((*condition, true)), scope.clone());
                    self.block(module, otherwise, Some((*condition, false)), scope.clone());
                }
                other => other.blocks_mut().for_each(|inner| self.block(module, inner, None, scope.clone())),
            }
            block.push(statement);
            self.assume(module, block, shown, &mut scope);
        }
    }

    fn assume(&mut self, module: &mut Module, block: &mut Block, given: Option<(Value, bool)>, scope: &mut Scope) {
        let truths = given.map(|(condition, holds)| implied(module, condition, holds)).unwrap_or_default();
        for (op, a, b) in truths {
            let is_unsigned = module.scalar(a) == Scalar::Usize;
            let (mut pair, is_less) = match op {
                Op::Fits(op) if module.is_pointer_sized(a) && !(is_unsigned && op == BinaryOp::Sub) => {
                    scope.fitting.insert(Expr::Op(Op::Binary(op), vec![a, b]));
                    continue;
                }
                Op::Binary(op @ (BinaryOp::Lt | BinaryOp::Le)) if is_unsigned => ([a, b], op == BinaryOp::Lt),
                Op::Binary(op @ (BinaryOp::Gt | BinaryOp::Ge)) if is_unsigned => ([b, a], op == BinaryOp::Gt),
                _ => continue,
            };
            pair.iter_mut().for_each(|value| scope.rename(value));
            if module.constant(pair[0]).is_none() {
                let bounded = module.add(Expr::Op(Op::Min, pair.into()), Scalar::Usize);
                block.push(Statement::Let(bounded));
                self.bounded.insert(bounded, is_less);
                scope.renamed.insert(pair[0], bounded);
            }
        }
    }
}
