//! The methods of ranges.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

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

#[library]
impl<T: PartialEq> PartialEq for RangeInclusive<T> {
    fn eq(&self, other: &Self) -> bool {
        let [a, b]: [&Inclusive<T>; 2] = [same(self), same(other)];
        a.start == b.start && a.end == b.end && a.exhausted == b.exhausted
    }
}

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
    fn new(start: T, end: T) -> RangeInclusive<T> {
        start..=end
    }

    fn into_inner(self) -> (T, T) {
        let this: Inclusive<T> = same(self);
        (this.start, this.end)
    }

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

macro_rules! one_sided {
    ($($name:ident $range:ident, |$this:ident, $item:ident| $holds:expr;)*) => {$(
        #[library($name)]
        impl<T> $range<T> {
            fn contains(&self, $item: &T) -> bool
            where
                T: PartialOrd,
            {
                let $this = self;
                $holds
            }
        }
    )*};
}

one_sided! {
    RangeFromMethods RangeFrom, |range, item| range.start <= *item;
    RangeToMethods RangeTo, |range, item| *item < range.end;
    RangeToInclusiveMethods RangeToInclusive, |range, item| *item <= range.end;
}

impl<T> Leaf for RangeTo<T> {}
impl<T> Leaf for RangeToInclusive<T> {}
