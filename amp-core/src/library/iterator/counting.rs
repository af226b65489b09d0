//! The adaptors that keep every item as it is: `enumerate` and `by_ref`.

use std::iter;

use super::flags::{COUNTED, DENSE, ODD_NTH, ONE_SHOT, TRUSTED_LEN, has, when};
use super::lengths::Hint;
use crate::library::intrinsics::{minus, plus, same};

/// An iterator, and how many items it has yielded, may yield or must skip.
#[library]
pub struct Counting<I> {
    pub inner: I,
    pub count: usize,
}

#[library]
impl<I: Iterator> Iterator for iter::Enumerate<I> {
    const FLAGS: u32 = I::FLAGS & !ONE_SHOT & !when(!has(I::FLAGS, DENSE), COUNTED);
    const HAS_COPIES: fn() -> bool = I::HAS_COPIES;

    fn next(&mut self) -> Option<Self::Item> {
        let this: &mut Counting<I> = same(self);
        let item = this.inner.next()?;
        this.count += 1;
        Some((minus(this.count, 1), item))
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let this: &mut Counting<I> = same(self);
        let item = this.inner.nth(n)?;
        this.count += n + 1;
        Some((minus(this.count, 1), item))
    }

    fn count(self) -> usize {
        same::<_, Counting<I>>(self).inner.count()
    }

    fn size_hint(&self) -> Hint {
        same::<_, &Counting<I>>(self).inner.size_hint()
    }

    fn amp_steps(&self) -> usize {
        same::<_, &Counting<I>>(self).inner.amp_steps()
    }

    fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
        let this: &mut Counting<I> = same(self);
        Some((plus(this.count, step), this.inner.amp_step(step)?))
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if Self::IS_PURE || Self::IS_COUNTED && is_fold {
            return self.amp_by_steps(is_fold, visit);
        }
        let this: &mut Counting<I> = same(self);
        this.inner.amp_each(is_fold, |item| {
            this.count += 1;
            visit((minus(this.count, 1), item))
        })
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let this: &mut Counting<I> = same(self);
        let missing = this.inner.amp_advance(count);
        this.count += minus(count, missing);
        missing
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        same::<_, Counting<I>>(self).inner.amp_release(is_back, closure)
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for iter::Enumerate<I> {
    const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;

    fn next_back(&mut self) -> Option<Self::Item> {
        let this: &mut Counting<I> = same(self);
        let item = this.inner.next_back()?;
        Some((plus(this.count, this.inner.len()), item))
    }

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        let this: &mut Counting<I> = same(self);
        let item = this.inner.nth_back(n)?;
        Some((plus(this.count, this.inner.len()), item))
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut Counting<I> = same(self);
        let mut position = plus(this.count, this.inner.len());
        this.inner.amp_each_back(is_fold, |item| {
            position = minus(position, 1);
            visit((position, item))
        })
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        same::<_, &mut Counting<I>>(self).inner.amp_retreat(count)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Enumerate<I> {
    fn len(&self) -> usize {
        same::<_, &Counting<I>>(self).inner.len()
    }
}

#[library]
impl<I: Iterator> Iterator for &mut I {
    // Steps would not move the borrowed iterator on, and std forwards no random access.
    const FLAGS: u32 = I::FLAGS & (TRUSTED_LEN | ODD_NTH | ONE_SHOT);

    fn next(&mut self) -> Option<I::Item> {
        <I as Iterator>::next(*self)
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        <I as Iterator>::nth(*self, n)
    }

    fn size_hint(&self) -> Hint {
        I::size_hint(*self)
    }

    // Where `self` is a `&mut`, method lookup finds this for `self.amp_steps()`.
    fn amp_steps(&self) -> usize {
        I::amp_steps(*self)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, visit: F) -> bool {
        I::amp_each(*self, false, visit)
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        I::amp_advance(*self, count)
    }
}

#[library]
impl<I: DoubleEndedIterator> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(*self)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        I::nth_back(*self, n)
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, visit: F) -> bool {
        I::amp_each_back(*self, false, visit)
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        I::amp_retreat(*self, count)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for &mut I {
    fn len(&self) -> usize {
        I::len(*self)
    }
}

cloned_by_fields!([I: Clone] iter::Enumerate<I>;);
