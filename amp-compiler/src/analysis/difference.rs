//! Finds the difference of two `usize`s among the values that they were computed from.
//!
//! The length of `a[i * n..(i + 1) * n]` is `n`, which is the same in every thread. The arithmetic wraps, so this holds
//! at any width, whether or not a step overflows.

use std::collections::BTreeMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Module, Op, Value};

/// How many operations are followed, and how many terms kept. These bound the time for one difference.
const MAX_STEPS: usize = 32;
const MAX_TERMS: usize = 8;

pub(crate) enum Difference {
    Constant(u32),
    Value(Value),
}

/// The factor of each product of values. None is 0.
type Polynomial = BTreeMap<Vec<Value>, i64>;

/// `end - start`, if that is a constant or a part of `end`.
pub(crate) fn difference(module: &Module, end: Value, start: Value) -> Option<Difference> {
    if module[end].ty != Scalar::Usize.into() || module.constant(start).is_some() {
        return None;
    }
    let mut expander = Expander { module, parts: Vec::new(), steps: MAX_STEPS };
    let start = expander.expand(start)?;
    expander.parts.clear();
    let wanted = sum(expander.expand(end)?, start, -1)?;
    if wanted.keys().all(Vec::is_empty) {
        return u32::try_from(wanted.into_values().sum::<i64>()).ok().map(Difference::Constant);
    }
    expander.parts.into_iter().find(|(_, part)| *part == wanted).map(|(value, _)| Difference::Value(value))
}

struct Expander<'a> {
    module: &'a Module,
    /// Each value that has been expanded.
    parts: Vec<(Value, Polynomial)>,
    steps: usize,
}

impl Expander<'_> {
    fn expand(&mut self, value: Value) -> Option<Polynomial> {
        let polynomial = match self.module[value].expr {
            Expr::Constant(bits) => return sum(Polynomial::new(), [(Vec::new(), i32::try_from(bits).ok()?.into())], 1),
            Expr::Op(Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)), ref operands) => {
                self.steps = self.steps.checked_sub(1)?;
                let (a, b) = (self.expand(operands[0])?, self.expand(operands[1])?);
                match op {
                    BinaryOp::Mul => product(&a, &b)?,
                    _ => sum(a, b, if op == BinaryOp::Add { 1 } else { -1 })?,
                }
            }
            _ => Polynomial::from([(vec![value], 1)]),
        };
        self.parts.push((value, polynomial.clone()));
        Some(polynomial)
    }
}

/// `a + b * factor`
fn sum(mut a: Polynomial, b: impl IntoIterator<Item = (Vec<Value>, i64)>, factor: i64) -> Option<Polynomial> {
    for (values, own) in b {
        let total = a.entry(values).or_default();
        *total = total.checked_add(own.checked_mul(factor)?)?;
    }
    a.retain(|_, factor| *factor != 0);
    (a.len() <= MAX_TERMS).then_some(a)
}

fn product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    a.iter().try_fold(Polynomial::new(), |total, (left, factor)| {
        let terms = b.iter().map(|(right, own)| {
            let mut values = [&left[..], right].concat();
            values.sort();
            (values, *own)
        });
        sum(total, terms, *factor)
    })
}
