//! Finds the wide values, as those whose upper bound does not fit 32 bits.
//!
//! Bounds show that `(low + high) / 2` and `hash >> 40` are narrow. An `isize` is only narrow or wide.

use std::collections::HashSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::facts::Facts;
use crate::analysis::sizes::{Holder, PerHolder, Step, steps};
use crate::ir::{Expr, Memory, Module, Op, Reach, Value, WideSource};

const NARROW: u64 = u32::MAX as u64;
const WIDE: u64 = u64::MAX;

pub(super) struct Ceilings(PerHolder<u64>);

impl Ceilings {
    pub fn find(module: &Module, sources: &[WideSource], facts: &Facts) -> Self {
        let mut found = Self(PerHolder::new(module, 0));
        let mut in_play = HashSet::new();
        module.memories().map(Holder::Memory).chain([Holder::Tables]).for_each(|it| _ = found.0.raise(it, NARROW));
        for source in sources {
            match *source {
                WideSource::Value(value) => in_play.insert(value),
                WideSource::Tables => found.0.raise(Holder::Tables, WIDE),
                WideSource::Buffer(index) => found.0.raise(Holder::Memory(Memory::Array(index)), WIDE),
                WideSource::Word(_) => false,
            };
        }
        for value in (0..module.values.len()).map(Value).filter(|value| module.is_pointer_sized(*value)) {
            let ceiling = match module[value].expr {
                Expr::Constant(bits) if module.scalar(value) == Scalar::Usize && !sources.is_empty() => bits,
                Expr::Constant(_) if module.is_wide_constant(value) && !sources.is_empty() => WIDE,
                Expr::Word(word) if sources.contains(&WideSource::Word(word)) => WIDE,
                ref expr if expr.is_global() => NARROW,
                _ => 0,
            };
            found.0.raise(value, ceiling);
        }
        let steps = if sources.is_empty() { Vec::new() } else { steps(module) };
        // Only three bounds pass through a copy, so that a loop soon settles. The least leaves room to add 1.
        let rounded = |ceiling: u64| if ceiling > NARROW { WIDE } else { ceiling.max(NARROW - 1) };
        let mut follow = |step: &Step| match *step {
            Step::Copy(from, to) => found.0.raise(to, rounded(found.0.of(from))),
            Step::Share(a, b) => found.0.raise(a, rounded(found.0.of(b))) | found.0.raise(b, rounded(found.0.of(a))),
            Step::Count(range) => {
                let [start, end] = [range.start, range.end].map(|bound| found.0.of(bound));
                found.0.raise(range.counter, if start.max(end) > NARROW { WIDE } else { end })
            }
            Step::Compute(value) => {
                found.0.raise(value, found.computed(module, value, in_play.contains(&value), facts))
            }
        };
        while steps.iter().filter(|step| follow(step)).count() > 0 {}
        found
    }

    pub fn of(&self, holder: impl Into<Holder>) -> u64 {
        self.0.of(holder)
    }

    pub fn is_wide(&self, holder: impl Into<Holder>) -> bool {
        self.of(holder) > NARROW
    }

    fn computed(&self, module: &Module, value: Value, is_in_play: bool, facts: &Facts) -> u64 {
        let Expr::Op(op, operands) = &module[value].expr else { return NARROW };
        let has_wide_operand = operands.iter().any(|operand| self.is_wide(*operand));
        let fits = facts.checked.contains(&value) && !is_in_play
            || if module[value].reach == Reach::Within { !has_wide_operand } else { !is_in_play }
            || matches!(op, Op::Element(_));
        let bound = match module.scalar(value) {
            Scalar::Usize => self.bound(module, *op, operands, is_in_play),
            _ if *op == Op::Binary(BinaryOp::Rem) && !self.is_wide(operands[1]) => NARROW,
            _ => WIDE,
        };
        let bound = match facts.bounded.get(&value) {
            Some(true) => bound.min(self.of(operands[1]).saturating_sub(1)),
            _ => bound,
        };
        if fits { bound.min(NARROW) } else { bound }
    }

    /// The greatest `usize` that an operation can give.
    fn bound(&self, module: &Module, op: Op, operands: &[Value], may_wrap: bool) -> u64 {
        let last = operands[operands.len() - 1];
        let [a, b] = [operands[0], last].map(|operand| self.of(operand));
        match (op, module.constant(last)) {
            (Op::Binary(BinaryOp::Add), _) => a.saturating_add(b),
            (Op::Binary(BinaryOp::Mul), _) => a.saturating_mul(b),
            (Op::Binary(BinaryOp::Shl), Some(count @ ..64)) => a.saturating_mul(1 << count),
            (Op::Binary(BinaryOp::Shr), count) => a >> count.unwrap_or(0).min(63),
            (Op::Binary(BinaryOp::Div), divisor) => a / divisor.unwrap_or(1).max(1),
            (Op::Binary(BinaryOp::Rem), _) => a.min(b.saturating_sub(1)),
            (Op::Binary(BinaryOp::BitAnd) | Op::Min, _) => a.min(b),
            (Op::Binary(BinaryOp::BitOr | BinaryOp::BitXor), _) => WIDE.unbounded_shr((a | b).leading_zeros()),
            (Op::Binary(BinaryOp::Sub), _) if !may_wrap => a,
            (Op::AndNot | Op::SaturatingSub, _) => a,
            (Op::Max, _) => a.max(b),
            _ => WIDE,
        }
    }
}
