//! Takes a device's integer apart into a constant plus multiples of other values, modulo 2^32.
//!
//! ```text
//! (x * 4 + 1) + (n + 2)   is   4 x + n + 3
//! ```

use std::collections::BTreeMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Module, Op, Value};

/// How many operations are followed, which bounds the time for one value.
const MAX_STEPS: usize = 24;

/// Each value with its factor, which is not 0.
pub(crate) type Terms = BTreeMap<Value, u32>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub terms: Terms,
    pub constant: u32,
}

impl Linear {
    /// Whether a value is an integer that has 32 bits on a device.
    pub fn suits(module: &Module, value: Value) -> bool {
        [Scalar::Usize, Scalar::Isize, Scalar::U32, Scalar::I32]
            .into_iter()
            .any(|scalar| module[value].ty == scalar.into())
    }

    pub fn of(module: &Module, value: Value) -> Self {
        let mut sum = Self::default();
        sum.add(module, value, 1);
        sum
    }

    /// Adds `value * factor`.
    pub fn add(&mut self, module: &Module, value: Value, factor: u32) {
        self.follow(module, value, factor, &mut { MAX_STEPS });
        self.terms.retain(|_, factor| *factor != 0);
    }

    fn follow(&mut self, module: &Module, value: Value, factor: u32, steps: &mut usize) {
        let constant = |it: Value| module.constant(it).filter(|bits| module.scalar(it).fits_device(*bits));
        let times = |by: u64| factor.wrapping_mul(by as u32);
        if let Some(bits) = constant(value) {
            self.constant = self.constant.wrapping_add(times(bits));
            return;
        }
        let parts = match &module[value].expr {
            Expr::Op(op, operands) if *steps > 0 && Self::suits(module, operands[0]) => match (op, &operands[..]) {
                (Op::Cast, &[a]) => vec![(a, factor)],
                (Op::Binary(BinaryOp::Add), &[a, b]) => vec![(a, factor), (b, factor)],
                (Op::Binary(BinaryOp::Sub), &[a, b]) => vec![(a, factor), (b, factor.wrapping_neg())],
                (Op::Binary(BinaryOp::Mul), &[a, b]) if let Some(by) = constant(b) => vec![(a, times(by))],
                (Op::Binary(BinaryOp::Mul), &[a, b]) if let Some(by) = constant(a) => vec![(b, times(by))],
                (Op::Binary(BinaryOp::Shl), &[a, b]) if let Some(by @ ..32) = constant(b) => vec![(a, times(1 << by))],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        if parts.is_empty() {
            let sum = self.terms.entry(value).or_default();
            *sum = sum.wrapping_add(factor);
            return;
        }
        *steps -= 1;
        parts.into_iter().for_each(|(part, factor)| self.follow(module, part, factor, steps));
    }
}
