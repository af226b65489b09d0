//! `peekable`.

use std::iter;

use super::flags::{ODD_NTH, TRUSTED_LEN};
use super::lengths::{Hint, exactly, total};
use crate::library::intrinsics::{minus, read, same};

/// `peeked` is what `next` has returned to a `peek`, so `Some(None)` means that the end has been seen.
#[library]
pub struct Peeking<I, T> {
    pub inner: I,
    pub peeked: Option<Option<T>>,
}

type Of<I> = Peeking<I, <I as Iterator>::Item>;

#[library]
impl<I: Iterator> Iterator for iter::Peekable<I> {
    const FLAGS: u32 = I::FLAGS & (TRUSTED_LEN | ODD_NTH);

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Of<I> = same(self);
        if let Some(peeked) = this.peeked.take() { peeked } else { this.inner.next() }
    }

    fn nth(&mut self, mut n: usize) -> Option<I::Item> {
        let this: &mut Of<I> = same(self);
        let peeked = this.peeked.take();
        if let Some(item) = &peeked {
            if n == 0 || item.is_none() {
                return peeked.flatten();
            }
            n = minus(n, 1);
        }
        this.inner.nth(n)
    }

    fn size_hint(&self) -> Hint {
        let this: &Of<I> = same(self);
        if let Some(None) = this.peeked {
            return exactly(0);
        }
        total(this.inner.size_hint(), exactly(this.peeked.is_some() as usize))
    }

    fn count(self) -> usize {
        let this: Of<I> = same(self);
        if let Some(None) = this.peeked { 0 } else { this.peeked.is_some() as usize + this.inner.count() }
    }

    fn last(self) -> Option<I::Item> {
        let this: Of<I> = same(self);
        if let Some(None) = this.peeked { None } else { this.inner.last().or(this.peeked.flatten()) }
    }

    fn amp_steps(&self) -> usize {
        let this: &Of<I> = same(self);
        this.inner.amp_steps().saturating_add(matches!(this.peeked, Some(Some(_))) as usize)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut Of<I> = same(self);
        match this.peeked.take() {
            Some(Some(item)) => {
                if !visit(item) {
                    return false;
                }
            }
            Some(None) => {
                // This tells `amp_release` that the fold never reached the inner iterator.
                this.peeked = is_fold.then_some(None);
                return true;
            }
            None => {}
        }
        this.inner.amp_each(is_fold, visit)
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: Of<I> = same(self);
        if this.peeked.is_none() { this.inner.amp_release(is_back, closure) } else { drop(closure) }
    }
}

#[library]
impl<I: DoubleEndedIterator> DoubleEndedIterator for iter::Peekable<I> {
    const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;

    fn next_back(&mut self) -> Option<I::Item> {
        let this: &mut Of<I> = same(self);
        if let Some(None) = this.peeked {
            None
        } else {
            this.inner.next_back().or_else(|| this.peeked.as_mut()?.take())
        }
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut Of<I> = same(self);
        if !matches!(this.peeked, Some(None)) && !this.inner.amp_each_back(is_fold, |item| visit(item)) {
            return false;
        }
        let Some(peeked) = this.peeked.take() else { return true };
        this.peeked = is_fold.then_some(None);
        let Some(item) = peeked else { return true };
        if is_fold {
            read(&mut this.inner).amp_release(true, ());
        }
        visit(item)
    }
}

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Peekable<I> {
    fn len(&self) -> usize {
        self.size_hint().0
    }
}

#[library(PeekableMethods)]
impl<I: Iterator + super::IteratorMirror> iter::Peekable<I> {
    fn peek(&mut self) -> Option<&I::Item> {
        same(self.peek_mut())
    }

    fn peek_mut(&mut self) -> Option<&mut I::Item> {
        let this: &mut Of<I> = same(self);
        this.peeked.get_or_insert_with(|| this.inner.next()).as_mut()
    }

    fn next_if(&mut self, holds: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        self.next_if_map(|item| if holds(&item) { Ok(item) } else { Err(item) })
    }

    fn next_if_eq<T>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| *item == *expected)
    }

    fn next_if_map<R>(&mut self, change: impl FnOnce(I::Item) -> Result<R, I::Item>) -> Option<R> {
        let kept = match self.next() {
            Some(item) => match change(item) {
                Ok(changed) => return Some(changed),
                Err(item) => Some(item),
            },
            None => None,
        };
        same::<_, &mut Of<I>>(self).peeked = Some(kept);
        None
    }

    fn next_if_map_mut<R>(&mut self, change: impl FnOnce(&mut I::Item) -> Option<R>) -> Option<R> {
        self.next_if_map(|mut item| if let Some(changed) = change(&mut item) { Ok(changed) } else { Err(item) })
    }
}

cloned_by_fields!([I: Clone + Iterator<Item: Clone>] iter::Peekable<I>;);
