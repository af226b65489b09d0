//! `chain`. A side is dropped as soon as the iteration has passed it.

use std::iter;

use amp_macros::library;

use super::flags::{ODD_NTH, TRUSTED_LEN, when};
use crate::library::intrinsics::same;

#[library]
pub struct Chain<A, B> {
    pub first: Option<A>,
    pub second: Option<B>,
}

#[library]
impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for iter::Chain<A, B> {
    const FLAGS: u32 = A::FLAGS & B::FLAGS & TRUSTED_LEN | when(!A::IS_COUNTED || B::HAS_ODD_NTH, ODD_NTH);

    fn next(&mut self) -> Option<A::Item> {
        let this: &mut Chain<A, B> = same(self);
        if let Some(first) = &mut this.first
            && let Some(item) = first.next()
        {
            return Some(item);
        }
        this.first = None;
        this.second.as_mut()?.next()
    }

    fn nth(&mut self, mut n: usize) -> Option<A::Item> {
        let this: &mut Chain<A, B> = same(self);
        if let Some(first) = &mut this.first {
            n = first.amp_advance(n);
            if n == 0
                && let Some(item) = first.next()
            {
                return Some(item);
            }
        }
        this.first = None;
        this.second.as_mut()?.nth(n)
    }

    fn count(self) -> usize {
        let this: Chain<A, B> = same(self);
        this.first.map_or(0, |first| first.count()) + this.second.map_or(0, |second| second.count())
    }

    fn last(self) -> Option<A::Item> {
        let this: Chain<A, B> = same(self);
        let earlier = this.first.and_then(|first| first.last());
        this.second.and_then(|second| second.last()).or(earlier)
    }

    fn amp_steps(&self) -> usize {
        let this: &Chain<A, B> = same(self);
        let first = this.first.as_ref().map_or(0, |first| first.amp_steps() as u32);
        first.saturating_add(this.second.as_ref().map_or(0, |second| second.amp_steps() as u32)) as usize
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut Chain<A, B> = same(self);
        if let Some(first) = &mut this.first
            && !first.amp_each(is_fold, |item| visit(item))
        {
            return false;
        }
        if is_fold {
            release(this.first.take(), false, ());
        }
        this.first = None;
        if let Some(second) = &mut this.second { second.amp_each(is_fold, visit) } else { true }
    }

    fn amp_advance(&mut self, mut count: usize) -> usize {
        let this: &mut Chain<A, B> = same(self);
        if let Some(first) = &mut this.first {
            count = first.amp_advance(count);
            if count == 0 {
                return 0;
            }
        }
        this.first = None;
        if let Some(second) = &mut this.second { second.amp_advance(count) } else { count }
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: Chain<A, B> = same(self);
        if is_back { release(this.first, true, closure) } else { release(this.second, false, closure) }
    }
}

#[library]
impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator for iter::Chain<A, B> {
    fn next_back(&mut self) -> Option<A::Item> {
        let this: &mut Chain<A, B> = same(self);
        if let Some(second) = &mut this.second
            && let Some(item) = second.next_back()
        {
            return Some(item);
        }
        this.second = None;
        this.first.as_mut()?.next_back()
    }

    fn amp_nth_back(&mut self, mut n: usize) -> Option<A::Item> {
        let this: &mut Chain<A, B> = same(self);
        if let Some(second) = &mut this.second {
            n = second.amp_retreat(n);
            if n == 0
                && let Some(item) = second.next_back()
            {
                return Some(item);
            }
        }
        this.second = None;
        this.first.as_mut()?.amp_nth_back(n)
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut Chain<A, B> = same(self);
        if let Some(second) = &mut this.second
            && !second.amp_each_back(is_fold, |item| visit(item))
        {
            return false;
        }
        if is_fold {
            release(this.second.take(), true, ());
        }
        this.second = None;
        if let Some(first) = &mut this.first { first.amp_each_back(is_fold, visit) } else { true }
    }

    fn amp_retreat(&mut self, mut count: usize) -> usize {
        let this: &mut Chain<A, B> = same(self);
        if let Some(second) = &mut this.second {
            count = second.amp_retreat(count);
            if count == 0 {
                return 0;
            }
        }
        this.second = None;
        if let Some(first) = &mut this.first { first.amp_retreat(count) } else { count }
    }
}

/// Ends the fold of one side, if that is still there.
#[library]
fn release<I: Iterator, C>(side: Option<I>, is_back: bool, closure: C) {
    if let Some(side) = side {
        side.amp_release(is_back, closure)
    }
}

cloned_by_fields!([A: Clone, B: Clone] iter::Chain<A, B>;);
