//! The methods of ranges.

use std::ops::{Range, RangeFrom, RangeInclusive};

use super::intrinsics::same;
use crate::twin::Leaf;

#[library(foreign)]
#[derive(Clone, Default, PartialEq)]
struct Range<T> {
    start: T,
    end: T,
}

#[library(foreign)]
#[derive(Clone)]
struct RangeFrom<T> {
    start: T,
}

/// What the compiler makes of `start..=end`.
#[library]
pub struct Inclusive<T> {
    pub start: T,
    pub end: T,
    pub exhausted: bool,
}

impl<T> Leaf for RangeInclusive<T> {}

#[library(RangeMethods)]
impl<T> Range<T> {
    fn contains(&self, item: &T) -> bool
    where
        T: PartialOrd,
    {
        self.start <= *item && *item < self.end
    }

    fn is_empty(&self) -> bool
    where
        T: PartialOrd,
    {
        !(self.start < self.end)
    }
}

#[library(InclusiveRangeMethods)]
impl<T> RangeInclusive<T> {
    fn start(&self) -> &T {
        &same::<_, &Inclusive<T>>(self).start
    }

    fn end(&self) -> &T {
        &same::<_, &Inclusive<T>>(self).end
    }

    fn contains(&self, item: &T) -> bool
    where
        T: PartialOrd,
    {
        let this: &Inclusive<T> = same(self);
        this.start <= *item && if this.exhausted { *item < this.end } else { *item <= this.end }
    }

    fn is_empty(&self) -> bool
    where
        T: PartialOrd,
    {
        let this: &Inclusive<T> = same(self);
        this.exhausted || !(this.start <= this.end)
    }
}
