//! `take`.

use std::iter;

use super::counting::Counting;
use super::flags::{COUNTED, DENSE, ODD_NTH, RANDOM, STEPS, TRUSTED_LEN, has, when};
use super::lengths::{Hint, exactly, shorter};
use crate::library::intrinsics::{least, minus, plus, same};

#[library]
impl<I: Iterator> Iterator for iter::Take<I> {
    const FLAGS: u32 =
        I::FLAGS & (TRUSTED_LEN | ODD_NTH) | when(has(I::FLAGS, DENSE), COUNTED | DENSE) | when(I::IS_PURE, STEPS);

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

    fn size_hint(&self) -> Hint {
        let this: &Counting<I> = same(self);
        if this.count == 0 { exactly(0) } else { shorter(this.inner.size_hint(), exactly(this.count)) }
    }

    fn amp_steps(&self) -> usize {
        let this: &Counting<I> = same(self);
        least(this.count, this.inner.amp_steps())
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        same::<_, &mut Counting<I>>(self).inner.amp_step(step)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if Self::IS_PURE || const { Self::IS_COUNTED || has(I::FLAGS, RANDOM) } && is_fold {
            return self.amp_by_steps(is_fold, visit);
        }
        let this: &mut Counting<I> = same(self);
        let mut goes_on = true;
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

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: Counting<I> = same(self);
        if is_back && this.count > 0 { this.inner.amp_release(true, closure) } else { drop(closure) }
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::Take<I> {
    const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;

    fn next_back(&mut self) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let excess = if this.count > 0 { this.inner.len().saturating_sub(this.count) } else { return None };
        this.count = minus(this.count, 1);
        this.inner.nth_back(excess)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let this: &mut Counting<I> = same(self);
        let len = this.inner.len();
        let has_item = n < this.count;
        let position = if has_item { plus(len.saturating_sub(this.count), n) } else { len.checked_sub(1)? };
        if has_item {
            this.count = minus(this.count, plus(n, 1));
        }
        this.inner.nth_back(position).filter(|_| has_item)
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        let this: &mut Counting<I> = same(self);
        let excess = if this.count > 0 { this.inner.len().saturating_sub(this.count) } else { return true };
        excess > 0 && this.inner.nth_back(minus(excess, 1)).is_none() || this.inner.amp_each_back(is_fold, visit)
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        let this: &mut Counting<I> = same(self);
        let excess = this.inner.len().saturating_sub(this.count);
        let wanted = excess.saturating_add(count);
        let taken = minus(minus(wanted, this.inner.amp_retreat(wanted)), excess);
        this.count = minus(this.count, taken);
        minus(count, taken)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Take<I> {
    fn len(&self) -> usize {
        let this: &Counting<I> = same(self);
        least(this.count, this.inner.len())
    }
}

cloned_by_fields!([I: Clone] iter::Take<I>;);
