//! `cycle`.

use std::iter;

use super::flags::ODD_NTH;
use super::lengths::{Hint, UNENDING};
use crate::library::intrinsics::same;

#[library]
pub struct Cycling<I> {
    pub original: I,
    pub inner: I,
}

#[library]
impl<I: Iterator + Clone> Iterator for iter::Cycle<I> {
    const FLAGS: u32 = I::FLAGS & ODD_NTH;

    fn next(&mut self) -> Option<I::Item> {
        let this: &mut Cycling<I> = same(self);
        if let Some(item) = this.inner.next() {
            return Some(item);
        }
        this.inner = I::clone(&this.original);
        this.inner.next()
    }

    fn size_hint(&self) -> Hint {
        let (low, high) = same::<_, &Cycling<I>>(self).original.size_hint();
        if low > 0 { UNENDING } else { (0, high.filter(|high| *high == 0)) }
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if is_fold {
            return self.amp_by_next(visit);
        }
        let this: &mut Cycling<I> = same(self);
        // std stops only if the first whole round is empty.
        let (mut is_whole, mut has_items) = (false, false);
        while this.inner.amp_each(false, |item| {
            has_items = is_whole;
            visit(item)
        }) {
            if is_whole && !has_items {
                return true;
            }
            this.inner = I::clone(&this.original);
            is_whole = true;
        }
        false
    }

    fn amp_advance(&mut self, mut count: usize) -> usize {
        let this: &mut Cycling<I> = same(self);
        let mut is_whole = false;
        loop {
            let missing = this.inner.amp_advance(count);
            if missing == 0 || is_whole && missing == count {
                return missing;
            }
            this.inner = I::clone(&this.original);
            (is_whole, count) = (true, missing);
        }
    }
}

cloned_by_fields!([I: Clone] iter::Cycle<I>;);
