//! The adaptors that select items by their position: `take`, `skip` and `step_by`.

use std::iter;

use amp_macros::library;

use super::counting::Counting;
use super::powers::{COUNTED, DENSE, RANDOM, RANDOM_IN_FOLD, STEPS, TRUSTED_LEN, has, when};
use crate::library::intrinsics::{least, minus, plus, same, times};

#[library]
impl<I: Iterator> Iterator for iter::Take<I> {
    const POWERS: u32 =
        I::POWERS & TRUSTED_LEN | when(has(I::POWERS, DENSE), COUNTED | DENSE) | when(I::IS_PURE, STEPS);

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        if this.count == 0 {
            return None;
        }
        this.count = minus(this.count, 1);
        this.inner.next()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let last = if this.count > 0 { least(n, minus(this.count, 1)) } else { return None };
        this.count = minus(this.count, plus(last, 1));
        this.inner.nth(last).filter(|_| last == n)
    }

    fn amp_steps(&self) -> usize {
        let this: &Counting<I> = same(self);
        least(this.count, this.inner.amp_steps())
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        same::<_, &mut Counting<I>>(self).inner.amp_step(step)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if Self::IS_PURE || const { Self::IS_COUNTED || has(I::POWERS, RANDOM) } && is_fold {
            return self.amp_by_steps(is_fold, visit);
        }
        let (this, mut goes_on): (&mut Counting<I>, _) = (same(self), true);
        if this.count > 0 {
            this.inner.amp_each(false, |item| {
                this.count = minus(this.count, 1);
                goes_on = visit(item);
                goes_on && this.count > 0
            });
        }
        goes_on
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let this: &mut Counting<I> = same(self);
        let allowed = least(count, this.count);
        let taken = minus(allowed, this.inner.amp_advance(allowed));
        this.count = minus(this.count, taken);
        minus(count, taken)
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let excess = if this.count > 0 { this.inner.len().saturating_sub(this.count) } else { return None };
        this.count = minus(this.count, 1);
        this.inner.amp_nth_back(excess)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Take<I> {
    fn len(&self) -> usize {
        let this: &Counting<I> = same(self);
        least(this.count, this.inner.len())
    }
}

#[library]
impl<I: Iterator> Iterator for iter::Skip<I> {
    const POWERS: u32 =
        I::POWERS & (RANDOM_IN_FOLD | RANDOM) | when(has(I::POWERS, RANDOM), TRUSTED_LEN) | when(I::IS_PURE, STEPS);

    fn next(&mut self) -> Option<I::Item> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let skipped = mem::replace(&mut this.count, 0);
        this.inner.nth(skipped + n)
    }

    fn last(self) -> Option<I::Item> {
        let mut this: Counting<I> = same(self);
        if this.count > 0 {
            this.inner.nth(minus(this.count, 1))?;
        }
        this.inner.last()
    }

    fn amp_steps(&self) -> usize {
        let this: &Counting<I> = same(self);
        this.inner.amp_steps().saturating_sub(this.count)
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        if !I::IS_PURE && step == 0 {
            for skipped in 0..this.count {
                this.inner.amp_step(skipped);
            }
        }
        this.inner.amp_step(plus(this.count, step))
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        if I::IS_PURE {
            return self.amp_by_steps(is_fold, visit);
        }
        let this: &mut Counting<I> = same(self);
        let skipped = mem::replace(&mut this.count, 0);
        skipped > 0 && this.inner.nth(minus(skipped, 1)).is_none() || this.inner.amp_each(is_fold, visit)
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let this: &mut Counting<I> = same(self);
        let skipped = mem::replace(&mut this.count, 0);
        least(count, this.inner.amp_advance(skipped + count))
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.len() > 0 { same::<_, &mut Counting<I>>(self).inner.next_back() } else { None }
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Skip<I> {
    fn len(&self) -> usize {
        let this: &Counting<I> = same(self);
        this.inner.len().saturating_sub(this.count)
    }
}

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
    fn among(&self, len: usize) -> usize {
        len.saturating_sub(self.gap).div_ceil(self.stride)
    }

    /// Counts this many items as taken, at least one, and gives the inner position of the last.
    fn pass(&mut self, count: usize) -> usize {
        self.is_first = false;
        mem::replace(&mut self.gap, minus(self.stride, 1)) + minus(count, 1) * self.stride
    }
}

#[library]
impl<I: Iterator> Iterator for iter::StepBy<I> {
    const POWERS: u32 = when(has(I::POWERS, RANDOM), TRUSTED_LEN) | when(I::IS_PURE, STEPS);

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        let position = this.pass(1);
        this.inner.nth(position)
    }

    fn nth(&mut self, mut n: usize) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        // std takes the first item with `next`, which an inner adaptor can tell from `nth`.
        if this.is_first && n > 0 {
            this.pass(1);
            n = minus(n, 1);
            this.inner.next();
        }
        let position = this.pass(n + 1);
        this.inner.nth(position)
    }

    fn amp_steps(&self) -> usize {
        let this: &Striding<I> = same(self);
        this.among(this.inner.amp_steps())
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        let this: &mut Striding<I> = same(self);
        this.inner.amp_step(plus(this.gap, times(step, this.stride)))
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        if !I::IS_PURE {
            return self.amp_discard(count);
        }
        let (this, taken): (&mut Striding<I>, _) = (same(self), least(count, self.amp_steps()));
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
        let this: &mut Striding<I> = same(self);
        let len = this.inner.len();
        this.inner.amp_nth_back(if len > this.gap { minus(len, plus(this.gap, 1)) % this.stride } else { len })
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::StepBy<I> {
    fn len(&self) -> usize {
        let this: &Striding<I> = same(self);
        this.among(this.inner.len())
    }
}

cloned_by_fields! {
    [I: Clone] iter::Take<I>;
    [I: Clone] iter::Skip<I>;
    [I: Clone] iter::StepBy<I>;
}
