//! `skip`.

use std::iter;

use super::counting::Counting;
use super::flags::{ODD_NTH, RANDOM, RANDOM_IN_FOLD, STEPS, TRUSTED_LEN, has, when};
use super::lengths::{Hint, position_of};
use crate::library::intrinsics::{least, minus, plus, same};

#[library]
impl<I: Iterator> Iterator for iter::Skip<I> {
    const FLAGS: u32 = I::FLAGS & (RANDOM_IN_FOLD | RANDOM | ODD_NTH)
        | when(has(I::FLAGS, RANDOM), TRUSTED_LEN)
        | when(I::IS_PURE, STEPS);
    const HAS_COPIES: fn() -> bool = I::HAS_COPIES;

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        if I::HAS_ODD_NTH && this.count == 0 { this.inner.next() } else { self.nth(0) }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let skipped = mem::replace(&mut this.count, 0);
        this.inner.nth(position_of(skipped, n, 1))
    }

    fn count(self) -> usize {
        let mut this: Counting<I> = same(self);
        if skip(&mut this.inner, this.count) { this.inner.count() } else { 0 }
    }

    fn last(self) -> Option<I::Item> {
        let mut this: Counting<I> = same(self);
        if skip(&mut this.inner, this.count) { this.inner.last() } else { None }
    }

    fn size_hint(&self) -> Hint {
        let this: &Counting<I> = same(self);
        let (low, high) = this.inner.size_hint();
        (low.saturating_sub(this.count), high.map(|high| high.saturating_sub(this.count)))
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
        if skip(&mut this.inner, skipped) {
            return this.inner.amp_each(is_fold, visit);
        }
        if is_fold {
            // This tells `amp_release` that the fold never reached the inner iterator.
            this.count = skipped;
        }
        true
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let this: &mut Counting<I> = same(self);
        let missing = this.inner.amp_advance(position_of(this.count, count, 1));
        // What could not be skipped is still owed, since an iterator may go on after a `None`.
        this.count = if I::IS_COUNTED { 0 } else { missing.saturating_sub(count) };
        least(count, missing)
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: Counting<I> = same(self);
        if !is_back && this.count == 0 { this.inner.amp_release(false, closure) } else { drop(closure) }
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.len() > 0 { same::<_, &mut Counting<I>>(self).inner.next_back() } else { None }
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let last = least(n, self.len().checked_sub(1)?);
        same::<_, &mut Counting<I>>(self).inner.nth_back(last).filter(|_| last == n)
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, visit: F) -> bool {
        let len = self.len();
        same::<_, &mut Counting<I>>(self).inner.by_ref().rev().take(len).amp_each(false, visit)
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        let taken = least(count, self.len());
        same::<_, &mut Counting<I>>(self).inner.amp_retreat(taken);
        minus(count, taken)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Skip<I> {
    fn len(&self) -> usize {
        let this: &Counting<I> = same(self);
        this.inner.len().saturating_sub(this.count)
    }
}

/// Passes over items with `nth`, and says whether there were so many.
#[library]
fn skip<I: Iterator>(inner: &mut I, count: usize) -> bool {
    count == 0 || inner.nth(minus(count, 1)).is_some()
}

cloned_by_fields!([I: Clone] iter::Skip<I>;);
