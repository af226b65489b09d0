//! `chain`. A side is dropped as soon as the iteration has passed it.

use std::iter;

use amp_macros::library;

use super::powers::TRUSTED_LEN;
use crate::library::intrinsics::same;

#[library]
pub struct Chain<A, B> {
    pub first: Option<A>,
    pub second: Option<B>,
}

#[library]
impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for iter::Chain<A, B> {
    const POWERS: u32 = A::POWERS & B::POWERS & TRUSTED_LEN;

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
}

cloned_by_fields!([A: Clone, B: Clone] iter::Chain<A, B>;);
