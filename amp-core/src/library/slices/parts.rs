//! Indexing slices and fixed arrays by ranges.

use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::ops::{Index as StdIndex, IndexMut as StdIndexMut};

use crate::library::intrinsics::{minus, plus, same, subslice};
use crate::library::ranges::Inclusive;

/// What selects a part of a slice.
#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't index a slice by a `{Self}`",
    note = "use a `usize` or a range"
)]
pub trait Part: Sized {
    const IS_ELEMENT: bool = false;
    const CAN_BE_EXHAUSTED: bool = false;
    const IS_SUFFIX: bool = false;

    /// The start, the exclusive end, and whether an inclusive end lay beyond the slice. That end is then left as it was
    /// written.
    fn amp_bounds(self, len: usize) -> (usize, usize, bool);

    /// The start and the length of what it selects from `len` elements. It faults if that is out of range.
    fn amp_within(self, len: usize) -> (usize, usize) {
        let (start, end, is_beyond) = self.amp_bounds(len);
        assert!(start <= len, "range start index {start} out of range for slice of length {len}");
        assert!(end <= len && !is_beyond, "range end index {end} out of range for slice of length {len}");
        assert!(start <= end, "slice index starts at {start} but ends at {end}");
        (start, minus(end, start))
    }

    fn amp_part_of<T>(self, items: &[T]) -> &[T] {
        let (start, len) = self.amp_within(items.len());
        subslice(items, start, len)
    }
}

#[library]
fn through(start: usize, last: usize, len: usize) -> (usize, usize, bool) {
    (start, plus(last, (last < len) as usize), last >= len)
}

macro_rules! parts {
    ($($ty:ty $(, $flag:ident)?: |$this:pat_param, $len:pat_param| $bounds:expr;)*) => {$(
        #[library]
        impl Part for $ty {
            $(const $flag: bool = true;)?

            fn amp_bounds(self, $len: usize) -> (usize, usize, bool) {
                let $this = self;
                $bounds
            }
        }
    )*};
}

parts! {
    usize, IS_ELEMENT: |index, len| (index, index, index >= len);
    Range<usize>: |range, _| (range.start, range.end, false);
    RangeFrom<usize>, IS_SUFFIX: |range, len| (range.start, len, false);
    RangeTo<usize>: |range, _| (0, range.end, false);
    RangeFull: |_, len| (0, len, false);
    RangeToInclusive<usize>: |range, len| through(0, range.end, len);
    RangeInclusive<usize>, CAN_BE_EXHAUSTED: |range, len| {
        let range: Inclusive<usize> = same(range);
        through(plus(range.start, (range.exhausted && range.end < len) as usize), range.end, len)
    };
    (Bound<usize>, Bound<usize>): |(from, to), len| {
        let (_, end, is_beyond) = match to {
            Bound::Included(last) => through(0, last, len),
            Bound::Excluded(end) => (0, end, end > len),
            Bound::Unbounded => (0, len, false),
        };
        match from {
            Bound::Included(start) if !is_beyond => (start, end, false),
            Bound::Excluded(before) if !is_beyond => (plus(before, (before < end) as usize), end, before == end),
            _ => (0, end, is_beyond),
        }
    };
}

// The compiler doesn't tell `&` from `&mut`, so `same` can turn one into the other.
macro_rules! indexed_by_ranges {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        #[library]
        impl<$($parameters)*, R: Part> Index<R> for $ty
        where
            Self: StdIndex<R, Output = [T]>,
        {
            fn index(&self, range: R) -> &[T] {
                range.amp_part_of(self)
            }
        }

        #[library]
        impl<$($parameters)*, R: Part> IndexMut<R> for $ty
        where
            Self: StdIndexMut<R, Output = [T]>,
        {
            fn index_mut(&mut self, range: R) -> &mut [T] {
                same(range.amp_part_of(self))
            }
        }
    )*};
}

indexed_by_ranges!([T] [T]; [T, const N: usize] [T; N];);
