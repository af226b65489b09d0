//! The methods of arrays, extents and ranges.

use std::ops::{Range, RangeFrom, RangeInclusive};

use amp_macros::library;

use super::intrinsics::same;
use crate::{Array, Extent};

#[library]
impl<T, const N: usize> Array<T, N> {
    pub fn extent(&self) -> Extent<N> {
        Extent(self.extent)
    }

    pub fn len(&self) -> usize {
        self.extent().size()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

// The axes are written out, since a loop over them would hide each length from the proofs.
#[library]
impl<const N: usize> Extent<N> {
    pub fn size(self) -> usize {
        let mut size = if N > 0 { self[0] } else { 1 };
        if N > 1 {
            size *= self[1];
        }
        if N > 2 {
            for axis in 2..N {
                size *= self[axis];
            }
        }
        size
    }

    pub fn contains(self, index: [usize; N]) -> bool {
        let mut beyond = true;
        if N > 3 {
            for axis in 3..N {
                beyond &= index[axis] < self[axis];
            }
        }
        (N < 1 || index[0] < self[0]) && (N < 2 || index[1] < self[1]) && (N < 3 || index[2] < self[2]) && beyond
    }
}

#[library]
impl From<usize> for Extent<1> {
    fn from(len: usize) -> Self {
        Extent([len])
    }
}

#[library]
impl<const N: usize> From<[usize; N]> for Extent<N> {
    fn from(lengths: [usize; N]) -> Self {
        Extent(lengths)
    }
}

#[library]
impl<const N: usize> From<Extent<N>> for [usize; N] {
    fn from(extent: Extent<N>) -> Self {
        extent.0
    }
}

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

impl<T> crate::__private::Leaf for RangeInclusive<T> {}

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
