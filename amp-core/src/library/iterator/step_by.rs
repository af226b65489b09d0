//! `step_by`.

use std::iter;

use super::flags::{ODD_NTH, RANDOM, STEPS, TRUSTED_LEN, has, when};
use super::lengths::{Hint, position_of};
use crate::library::intrinsics::{least, minus, plus, same, times};

#[library]
pub struct Striding<I> {
    pub inner: I,
    pub stride: usize,
    /// How many inner items come before the next one.
    pub gap: usize,
    pub is_first: bool,
}

#[library]
impl<I> Striding<I> {
    fn items_among(&self, len: usize) -> usize {
        len.saturating_sub(self.gap).div_ceil(self.stride)
    }

    /// How many inner items come after the last one.
    fn after_last(&self, len: usize) -> usize {
        let rest = len % self.stride;
        if self.is_first { minus(if rest == 0 { self.stride } else { rest }, 1) } else { rest }
    }

    /// Counts `count` items as taken, which is at least 1, and gives the inner iterator's index of the last.
    fn pass(&mut self, count: usize) -> usize {
        self.is_first = false;
        position_of(mem::replace(&mut self.gap, minus(self.stride, 1)), minus(count, 1), self.stride)
    }
}

#[library]
impl<I: Iterator> Iterator for iter::StepBy<I> {
    const FLAGS: u32 = I::FLAGS & ODD_NTH | when(has(I::FLAGS, RANDOM), TRUSTED_LEN) | when(I::IS_PURE, STEPS);

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        let position = this.pass(1);
        this.inner.nth(position)
    }

    fn nth(&mut self, mut n: usize) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        // std takes the first item with `next`, which an inner adaptor can tell from `nth`.
        if this.is_first && (I::HAS_ODD_NTH || n > 0) {
            this.pass(1);
            let first = this.inner.next();
            if I::HAS_ODD_NTH && n == 0 {
                return first;
            }
            n = minus(n, 1);
        }
        let position = this.pass(position_of(n, 1, 1));
        this.inner.nth(position)
    }

    fn size_hint(&self) -> Hint {
        let this: &Striding<I> = same(self);
        let (low, high) = this.inner.size_hint();
        (this.items_among(low), high.map(|high| this.items_among(high)))
    }

    fn amp_steps(&self) -> usize {
        let this: &Striding<I> = same(self);
        this.items_among(this.inner.amp_steps())
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        this.inner.amp_step(plus(this.gap, times(step, this.stride)))
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        if I::IS_PURE {
            return self.amp_by_steps(is_fold, visit);
        }
        // std's folds take the first item with `next`, as `nth` does.
        if I::HAS_ODD_NTH { iter::from_fn(|| self.nth(0)).amp_by_next(visit) } else { self.amp_by_next(visit) }
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        if !I::IS_PURE {
            return self.amp_discard(count);
        }
        let this: &mut Striding<I> = same(self);
        let taken = least(count, self.amp_steps());
        if taken > 0 {
            let position = this.pass(taken);
            this.inner.amp_advance(plus(position, 1));
        }
        minus(count, taken)
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.nth_back(0)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        let after_last = this.after_last(this.inner.len());
        let position = || n.saturating_mul(this.stride).saturating_add(after_last);
        this.inner.nth_back(if n == 0 { after_last } else { position() })
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, mut visit: F) -> bool {
        let this: &mut Striding<I> = same(self);
        let mut gap = this.after_last(this.inner.len());
        while let Some(item) = this.inner.nth_back(mem::replace(&mut gap, minus(this.stride, 1))) {
            if !visit(item) {
                return false;
            }
        }
        true
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::StepBy<I> {
    fn len(&self) -> usize {
        let this: &Striding<I> = same(self);
        this.items_among(this.inner.len())
    }
}

cloned_by_fields!([I: Clone] iter::StepBy<I>;);
