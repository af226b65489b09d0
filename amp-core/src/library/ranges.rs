//! The methods of ranges.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use amp_syntax::Composite;

use super::intrinsics::same;
use crate::twin::{Found, InParts, Leaf, any};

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

// SAFETY: there is no layout.
unsafe impl<T: InParts> InParts for RangeInclusive<T> {
    fn parts(&self) -> Composite {
        let exhausted = matches!(self.end_bound(), Bound::Excluded(_));
        let parts = vec![self.start().parts(), self.end().parts(), exhausted.parts()];
        Composite::Record(<Inclusive<T> as crate::twin::Marked>::shape(), "", parts)
    }
}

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
impl Leaf for RangeFull {}

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

#[library(BoundMethods)]
impl<T> Bound<T> {
    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Bound<U> {
        match self {
            Bound::Included(value) => Bound::Included(change(value)),
            Bound::Excluded(value) => Bound::Excluded(change(value)),
            Bound::Unbounded => Bound::Unbounded,
        }
    }
}

#[library(BorrowedBoundMethods)]
impl<'a, T> Bound<&'a T> {
    fn cloned(self) -> Bound<T>
    where
        T: Clone,
    {
        self.map(|value| <T as Clone>::clone(value))
    }
}

#[library]
fn borrowed<T>(bound: &Bound<T>) -> Bound<&T> {
    match bound {
        Bound::Included(value) => Bound::Included(value),
        Bound::Excluded(value) => Bound::Excluded(value),
        Bound::Unbounded => Bound::Unbounded,
    }
}

/// No twin imports this, so it is found only through a bound.
#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `RangeBounds` of `{Self}` is not restrict(amp)",
    note = "pass a range, or a pair of `Bound`s"
)]
pub trait RangeBoundsMirror<T>: RangeBounds<T> + RangeBoundsMarker {
    fn start_bound(&self) -> Bound<&T>;
    fn end_bound(&self) -> Bound<&T>;

    fn contains(&self, item: &T) -> bool
    where
        T: PartialOrd,
    {
        let is_after_start = match <Self as RangeBoundsMirror<T>>::start_bound(self) {
            Bound::Included(start) => *start <= *item,
            Bound::Excluded(start) => *start < *item,
            Bound::Unbounded => true,
        };
        is_after_start
            && match <Self as RangeBoundsMirror<T>>::end_bound(self) {
                Bound::Included(end) => *item <= *end,
                Bound::Excluded(end) => *item < *end,
                Bound::Unbounded => true,
            }
    }
}

super::by_name::markers!(RangeBoundsMarker [T]: _mkr_start_bound _mkr_end_bound _mkr_contains);

macro_rules! bounds {
    ($($range:ty, |$this:ident| $start:expr, $end:expr;)*) => {$(
        #[library]
        impl<T> RangeBoundsMirror<T> for $range {
            fn start_bound(&self) -> Bound<&T> {
                let $this = self;
                $start
            }

            fn end_bound(&self) -> Bound<&T> {
                let $this = self;
                $end
            }
        }
    )*};
}

bounds! {
    Range<T>, |range| Bound::Included(&range.start), Bound::Excluded(&range.end);
    RangeFrom<T>, |range| Bound::Included(&range.start), Bound::Unbounded;
    RangeTo<T>, |range| Bound::Unbounded, Bound::Excluded(&range.end);
    RangeToInclusive<T>, |range| Bound::Unbounded, Bound::Included(&range.end);
    RangeFull, |range| Bound::Unbounded, Bound::Unbounded;
    (Bound<T>, Bound<T>), |pair| borrowed(&pair.0), borrowed(&pair.1);
    RangeInclusive<T>, |range| Bound::Included(range.start()), {
        let this: &Inclusive<T> = same(range);
        if this.exhausted { Bound::Excluded(&this.end) } else { Bound::Included(&this.end) }
    };
}
