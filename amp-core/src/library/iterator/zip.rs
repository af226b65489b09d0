//! `zip`.
//!
//! Where both sides have random access, std indexes them and never asks the longer for an extra item. Otherwise it
//! calls `next` on each in turn, except that a fold over two trusted lengths stops at the shorter.

use std::iter;

use amp_syntax::tree::BinaryOp;

use super::flags::{COUNTED, DENSE, RANDOM, RANDOM_IN_FOLD, STEPS, TRUST, TRUSTED_LEN, has, when};
use super::lengths::{Hint, exactly, shorter};
use crate::library::intrinsics::{least, minus, plus, same};

/// With random access the two sides stay put, and `front..back` is what is left of them. Otherwise both are 0.
#[library]
pub struct Zip<A, B> {
    pub left: A,
    pub right: B,
    pub front: usize,
    pub back: usize,
}

#[library]
impl<A: Iterator, B: Iterator> Iterator for iter::Zip<A, B> {
    const FLAGS: u32 = A::FLAGS & B::FLAGS & TRUST
        | when(A::IS_PURE && B::IS_PURE, STEPS)
        | when(has(A::FLAGS & B::FLAGS, RANDOM) || A::IS_PURE && has(B::FLAGS, DENSE), COUNTED | DENSE);
    const HAS_COPIES: fn() -> bool = || (A::HAS_COPIES)() && (B::HAS_COPIES)();

    fn next(&mut self) -> Option<Self::Item> {
        let this: &mut Zip<A, B> = same(self);
        if const { !has(Self::FLAGS, RANDOM) } {
            return Some((this.left.next()?, this.right.next()?));
        }
        let item = if this.front < this.back { self.amp_step(0) } else { return None };
        this.front = plus(this.front, 1);
        item
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        if const { !has(Self::FLAGS, RANDOM) || Self::IS_PURE } {
            return if self.amp_advance(n) == 0 { self.next() } else { None };
        }
        // Here std drops each left item before it evaluates the right one.
        let this: &mut Zip<A, B> = same(self);
        for _ in 0..least(n, self.amp_steps()) {
            this.left.amp_step(this.front);
            this.right.amp_step(this.front);
            this.front = plus(this.front, 1);
        }
        self.next()
    }

    fn size_hint(&self) -> Hint {
        let this: &Zip<A, B> = same(self);
        if const { has(Self::FLAGS, RANDOM) } {
            exactly(self.amp_steps())
        } else {
            shorter(this.left.size_hint(), this.right.size_hint())
        }
    }

    fn amp_steps(&self) -> usize {
        let this: &Zip<A, B> = same(self);
        if const { has(Self::FLAGS, RANDOM) } {
            minus(this.back, this.front)
        } else {
            least(this.left.amp_steps(), this.right.amp_steps())
        }
    }

    fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
        let this: &mut Zip<A, B> = same(self);
        let step = plus(this.front, step);
        Some((this.left.amp_step(step)?, this.right.amp_step(step)?))
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let has_steps = const { Self::IS_COUNTED || has(A::FLAGS & B::FLAGS, DENSE | TRUSTED_LEN) }
            || const { has(Self::FLAGS, RANDOM_IN_FOLD) } && has_copies::<Self>(0, 0);
        if Self::IS_PURE || has_steps && is_fold {
            self.amp_by_steps(is_fold, visit)
        } else if const { has(Self::FLAGS, TRUSTED_LEN) } && is_fold {
            (0..self.amp_steps()).all(|_| self.next().is_some_and(|item| visit(item)))
        } else {
            self.amp_by_next(visit)
        }
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        if !Self::IS_PURE {
            return self.amp_discard(count);
        }
        let this: &mut Zip<A, B> = same(self);
        let taken = least(count, self.amp_steps());
        if const { has(Self::FLAGS, RANDOM) } {
            this.front = plus(this.front, taken);
        } else {
            this.left.amp_advance(taken);
            this.right.amp_advance(taken);
        }
        minus(count, taken)
    }
}

#[library]
impl<A, B> DoubleEndedIterator for iter::Zip<A, B>
where
    A: DoubleEndedIterator + ExactSizeIterator,
    B: DoubleEndedIterator + ExactSizeIterator,
{
    fn next_back(&mut self) -> Option<Self::Item> {
        let this: &mut Zip<A, B> = same(self);
        let is_random = const { has(A::FLAGS & B::FLAGS, RANDOM) };
        if is_random && this.front >= this.back {
            return None;
        }
        let (left, right) = (this.left.len(), this.right.len());
        if !is_random || this.back == least(left, right) {
            for _ in right..left {
                this.left.next_back();
            }
            for _ in left..right {
                this.right.next_back();
            }
        }
        if is_random {
            this.back = minus(this.back, 1);
            self.amp_step(minus(this.back, this.front))
        } else {
            this.left.next_back().zip(this.right.next_back())
        }
    }
}

#[library]
impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for iter::Zip<A, B> {
    fn len(&self) -> usize {
        let this: &Zip<A, B> = same(self);
        if const { has(A::FLAGS & B::FLAGS, RANDOM) } {
            self.amp_steps()
        } else {
            least(this.left.len(), this.right.len())
        }
    }
}

/// Turns `I::HAS_COPIES` into a constant. The host calls it to choose between `0 == 0` and `0 != 0`.
#[library]
#[intrinsic(Compare(if (I::HAS_COPIES)() { BinaryOp::Eq } else { BinaryOp::Ne }))]
fn has_copies<I: Iterator>(_: u32, _: u32) -> bool {
    unreachable!()
}

/// Whether `T` is `Copy`, found by watching std. Its `zip` indexes an array only if the elements are `Copy`, and then
/// sees that this one is empty before it asks the left side for an item.
#[expect(clippy::iter_out_of_bounds, reason = "`skip` hides the length, which `zip` would otherwise trust")]
pub fn is_copy<T>() -> bool {
    let mut is_asked = false;
    let none: [T; 0] = [];
    (0..1).map(|_| is_asked = true).zip(none.into_iter().skip(1)).for_each(drop);
    !is_asked
}

cloned_by_fields!([A: Clone, B: Clone] iter::Zip<A, B>;);
