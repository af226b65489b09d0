//! `chain`. A side is dropped as soon as the iteration has passed it.

use std::iter;

use super::flags::{ODD_NTH, TRUSTED_LEN, when};
use super::lengths::{Hint, exactly, total};
use crate::library::intrinsics::same;

#[library]
pub struct Chain<A, B> {
    pub first: Option<A>,
    pub second: Option<B>,
}

/// The methods for one direction, which goes through the side `$near` and then through `$far`.
macro_rules! direction {
    ($trait:ident, $is_back:literal: $near:ident $far:ident, $next:ident $nth:ident $find:ident $each:ident $advance:ident; $($more:tt)*) => {
        #[library]
        impl<A: $trait, B: $trait<Item = A::Item>> $trait for iter::Chain<A, B> {
            fn $next(&mut self) -> Option<A::Item> {
                let this: &mut Chain<A, B> = same(self);
                if let Some(near) = &mut this.$near
                    && let Some(item) = near.$next()
                {
                    return Some(item);
                }
                this.$near = None;
                this.$far.as_mut()?.$next()
            }

            fn $nth(&mut self, mut n: usize) -> Option<A::Item> {
                let this: &mut Chain<A, B> = same(self);
                if let Some(near) = &mut this.$near {
                    n = near.$advance(n);
                    if n == 0
                        && let Some(item) = near.$next()
                    {
                        return Some(item);
                    }
                }
                this.$near = None;
                this.$far.as_mut()?.$nth(n)
            }

            fn $find<P: FnMut(&Self::Item) -> bool>(&mut self, mut holds: P) -> Option<A::Item> {
                let this: &mut Chain<A, B> = same(self);
                if let Some(near) = &mut this.$near
                    && let Some(item) = near.$find(|item| holds(item))
                {
                    return Some(item);
                }
                this.$near = None;
                this.$far.as_mut()?.$find(holds)
            }

            fn $each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
                let this: &mut Chain<A, B> = same(self);
                if let Some(near) = &mut this.$near
                    && !near.$each(is_fold, |item| visit(item))
                {
                    return false;
                }
                if is_fold {
                    release(this.$near.take(), $is_back, ());
                }
                this.$near = None;
                if let Some(far) = &mut this.$far { far.$each(is_fold, visit) } else { true }
            }

            fn $advance(&mut self, mut count: usize) -> usize {
                let this: &mut Chain<A, B> = same(self);
                if let Some(near) = &mut this.$near {
                    count = near.$advance(count);
                    if count == 0 {
                        return 0;
                    }
                }
                this.$near = None;
                if let Some(far) = &mut this.$far { far.$advance(count) } else { count }
            }

            $($more)*
        }
    };
}

direction! {
    Iterator, false: first second, next nth find amp_each amp_advance;

    const FLAGS: u32 = A::FLAGS & B::FLAGS & TRUSTED_LEN | when(!A::IS_COUNTED || B::HAS_ODD_NTH, ODD_NTH);

    fn count(self) -> usize {
        let this: Chain<A, B> = same(self);
        this.first.map_or(0, |first| first.count()) + this.second.map_or(0, |second| second.count())
    }

    fn last(self) -> Option<A::Item> {
        let this: Chain<A, B> = same(self);
        let earlier = this.first.and_then(|first| first.last());
        this.second.and_then(|second| second.last()).or(earlier)
    }

    fn size_hint(&self) -> Hint {
        let this: &Chain<A, B> = same(self);
        let first = this.first.as_ref().map_or(exactly(0), |first| first.size_hint());
        total(first, this.second.as_ref().map_or(exactly(0), |second| second.size_hint()))
    }

    fn amp_steps(&self) -> usize {
        let this: &Chain<A, B> = same(self);
        let first = this.first.as_ref().map_or(0, |first| first.amp_steps());
        first.saturating_add(this.second.as_ref().map_or(0, |second| second.amp_steps()))
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: Chain<A, B> = same(self);
        if is_back { release(this.first, true, closure) } else { release(this.second, false, closure) }
    }
}

direction! {
    DoubleEndedIterator, true: second first, next_back nth_back rfind amp_each_back amp_retreat;

    const HAS_OWN_RFOLD: bool = A::HAS_OWN_RFOLD;
}

/// Ends the fold of one side, if that is still there.
#[library]
pub(super) fn release<I: Iterator, C>(side: Option<I>, is_back: bool, closure: C) {
    if let Some(side) = side {
        side.amp_release(is_back, closure)
    }
}

cloned_by_fields!([A: Clone, B: Clone] iter::Chain<A, B>;);
