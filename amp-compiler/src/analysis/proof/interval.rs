//! Arithmetic on ranges of integers.

use amp_syntax::tree::BinaryOp;

/// The integers from `low` to `high`. It is empty only in code that no thread reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const EMPTY: Self = Self::new(1, 0);
    /// Wider than any type.
    const UNKNOWN: Self = Self::new(-(1 << 100), 1 << 100);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn exact(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn within(self, outer: Self) -> bool {
        self.is_empty() || outer.low <= self.low && self.high <= outer.high
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(self.low.min(other.low), self.high.max(other.high)),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The results of a function that is monotonic in each operand.
    pub fn corners(self, other: Self, f: impl Fn(i128, i128) -> i128) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let [a, b, c, d] =
            [f(self.low, other.low), f(self.low, other.high), f(self.high, other.low), f(self.high, other.high)];
        let clamp = |value: i128| value.clamp(Self::UNKNOWN.low, Self::UNKNOWN.high);
        Self::new(clamp(a.min(b).min(c).min(d)), clamp(a.max(b).max(c).max(d)))
    }

    /// The members that compare so with some member of `other`.
    pub fn given(self, op: BinaryOp, other: Self) -> Self {
        let Self { low, high } = self;
        match op {
            _ if other.is_empty() => Self::EMPTY,
            BinaryOp::Lt => Self::new(low, high.min(other.high - 1)),
            BinaryOp::Le => Self::new(low, high.min(other.high)),
            BinaryOp::Gt => Self::new(low.max(other.low + 1), high),
            BinaryOp::Ge => Self::new(low.max(other.low), high),
            BinaryOp::Eq => self.intersection(other),
            _ => {
                Self::new(low + i128::from(other.exact() == Some(low)), high - i128::from(other.exact() == Some(high)))
            }
        }
    }

    /// The results of an operator, before any wrapping.
    pub fn apply(self, op: BinaryOp, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        match op {
            BinaryOp::Add => self.corners(other, |a, b| a + b),
            BinaryOp::Sub => self.corners(other, |a, b| a - b),
            BinaryOp::Mul => self.corners(other, i128::saturating_mul),
            BinaryOp::Div => self.quotient(other),
            BinaryOp::Rem => self.remainder(other),
            BinaryOp::Shl => self.corners(other, |a, count| a.saturating_mul(1 << count.clamp(0, 64))),
            BinaryOp::Shr => self.corners(other, |a, count| a >> count.clamp(0, 64)),
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => self.bitwise(op, other),
            _ => {
                let may = |op| !self.given(op, other).is_empty();
                Self::new((!may(negated(op))).into(), may(op).into())
            }
        }
    }

    /// A zero divisor gives no result, since its check faults first.
    fn quotient(self, divisor: Self) -> Self {
        let by = |op| self.corners(divisor.given(op, Self::exactly(0)), |a, b| a / b);
        if divisor.exact() == Some(0) { Self::UNKNOWN } else { by(BinaryOp::Lt).union(by(BinaryOp::Gt)) }
    }

    fn remainder(self, divisor: Self) -> Self {
        if self.low >= 0 && self.high < divisor.low {
            return self;
        }
        if let Some(by @ 1..) = divisor.exact()
            && self.low >= 0
            && self.low / by == self.high / by
        {
            return Self::new(self.low % by, self.high % by);
        }
        let most = (divisor.low.abs().max(divisor.high.abs()) - 1).max(0);
        Self::new(self.low.clamp(-most, 0), self.high.clamp(0, most))
    }

    fn bitwise(self, op: BinaryOp, other: Self) -> Self {
        let all_bits = |value: i128| (value.cast_unsigned() + 1).next_power_of_two().cast_signed() - 1;
        let keeps_all = |value: Self, mask: Self| mask.exact().is_some_and(|m| m == all_bits(m) && value.high <= m);
        match (op, self.low >= 0, other.low >= 0) {
            (BinaryOp::BitAnd, true, true) if keeps_all(self, other) => self,
            (BinaryOp::BitAnd, true, true) => Self::new(0, self.high.min(other.high)),
            (BinaryOp::BitAnd, true, false) => Self::new(0, self.high),
            (BinaryOp::BitAnd, false, true) => Self::new(0, other.high),
            (BinaryOp::BitOr, true, true) => Self::new(self.low.max(other.low), all_bits(self.high.max(other.high))),
            (_, true, true) => Self::new(0, all_bits(self.high.max(other.high))),
            _ => Self::UNKNOWN,
        }
    }
}

/// The comparison with its sides exchanged.
pub(crate) fn swapped(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Lt => BinaryOp::Gt,
        BinaryOp::Le => BinaryOp::Ge,
        BinaryOp::Gt => BinaryOp::Lt,
        BinaryOp::Ge => BinaryOp::Le,
        symmetric => symmetric,
    }
}

pub(crate) fn negated(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Eq => BinaryOp::Ne,
        BinaryOp::Ne => BinaryOp::Eq,
        BinaryOp::Lt => BinaryOp::Ge,
        BinaryOp::Le => BinaryOp::Gt,
        BinaryOp::Gt => BinaryOp::Le,
        _ => BinaryOp::Lt,
    }
}

#[cfg(test)]
mod tests {
    use BinaryOp::*;

    use super::*;

    fn small_intervals() -> impl Iterator<Item = Interval> + Clone {
        (-5..=8).flat_map(|low| (low..=8).map(move |high| Interval::new(low, high)))
    }

    fn result(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
        Some(match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a.checked_div(b)?,
            Rem => a.checked_rem(b)?,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            Shl => a << u32::try_from(b).ok()?,
            Shr => a >> u32::try_from(b).ok()?,
            Eq => (a == b).into(),
            Ne => (a != b).into(),
            Lt => (a < b).into(),
            Le => (a <= b).into(),
            Gt => (a > b).into(),
            Ge => (a >= b).into(),
        })
    }

    #[test]
    fn every_result_lies_in_its_interval() {
        for op in [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge] {
            for (left, right) in small_intervals().flat_map(|left| small_intervals().map(move |right| (left, right))) {
                let results = left.apply(op, right);
                let narrowed = left.given(op, right);
                for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                    let Some(result) = result(op, a, b) else { continue };
                    assert!(Interval::exactly(result).within(results), "{a} {op:?} {b} from {left:?} and {right:?}");
                    assert!(!op.compares() || result == 0 || Interval::exactly(a).within(narrowed));
                }
            }
        }
    }
}
