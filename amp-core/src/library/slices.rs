//! The methods of slices and fixed arrays, and their indexing by ranges.

use std::array::TryFromSliceError;
// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::ops::{Index as StdIndex, IndexMut as StdIndexMut};
use std::ops::{Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::{self, SliceIndex};

use super::errors::UnitError;
use super::intrinsics::{element, element_mut, minus, plus, read, same, subslice};
use super::iterator::{Pieces, Positions};
use super::ranges::Inclusive;
use super::sorting::{Sortable, heapsort};

/// What selects a part of a slice.
#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't index a slice by a `{Self}`",
    note = "use a `usize` or a range"
)]
pub trait Part: Sized {
    const IS_ELEMENT: bool = false;
    const CAN_BE_EXHAUSTED: bool = false;

    /// The start, the exclusive end, and whether an inclusive end lay beyond the slice. That end is then left as it was
    /// written.
    fn amp_bounds(self, len: usize) -> (usize, usize, bool);

    fn amp_part_of<T>(self, items: &[T]) -> &[T] {
        let len = items.len();
        let (start, end, is_beyond) = self.amp_bounds(len);
        assert!(start <= len, "range start index {start} out of range for slice of length {len}");
        assert!(end <= len && !is_beyond, "range end index {end} out of range for slice of length {len}");
        assert!(start <= end, "slice index starts at {start} but ends at {end}");
        subslice(items, start, minus(end, start))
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
    RangeFrom<usize>: |range, len| (range.start, len, false);
    RangeTo<usize>: |range, _| (0, range.end, false);
    RangeFull: |_, len| (0, len, false);
    RangeToInclusive<usize>: |range, len| through(0, range.end, len);
    RangeInclusive<usize>, CAN_BE_EXHAUSTED: |range, len| {
        let range: Inclusive<usize> = same(range);
        through(plus(range.start, (range.exhausted && range.end < len) as usize), range.end, len)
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

#[library]
fn chunked<T, I>(items: &[T], size: usize, is_exact: bool) -> I {
    assert!(size != 0, "chunk size must be non-zero");
    same(Pieces { items, size, front: 0, back: if is_exact { items.len() / size } else { items.len().div_ceil(size) } })
}

#[library(SliceMethods)]
impl<T> [T] {
    #[intrinsic(Len)]
    fn len(&self) -> usize {}

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn get<I: SliceIndex<[T]> + Part>(&self, index: I) -> Option<&I::Output> {
        let (start, end, is_beyond) = index.amp_bounds(self.len());
        if I::IS_ELEMENT {
            if is_beyond { None } else { Some(same(element(self, start))) }
        } else if is_beyond || end > self.len() || start > end {
            None
        } else {
            Some(same(subslice(self, start, minus(end, start))))
        }
    }

    fn get_mut<I: SliceIndex<[T]> + Part>(&mut self, index: I) -> Option<&mut I::Output> {
        same(self.get(index))
    }

    fn first(&self) -> Option<&T> {
        if let [first, ..] = self { Some(first) } else { None }
    }

    fn first_mut(&mut self) -> Option<&mut T> {
        same(self.first())
    }

    fn last(&self) -> Option<&T> {
        if let [.., last] = self { Some(last) } else { None }
    }

    fn last_mut(&mut self) -> Option<&mut T> {
        if let [.., last] = self { Some(last) } else { None }
    }

    fn split_first(&self) -> Option<(&T, &[T])> {
        if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
    }

    fn split_last(&self) -> Option<(&T, &[T])> {
        if let [rest @ .., last] = self { Some((last, rest)) } else { None }
    }

    fn split_at(&self, mid: usize) -> (&[T], &[T]) {
        assert!(mid <= self.len(), "mid > len");
        (subslice(self, 0, mid), subslice(self, mid, minus(self.len(), mid)))
    }

    fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) {
        same(self.split_at(mid))
    }

    fn swap(&mut self, a: usize, b: usize) {
        let (first, second) = (&mut self[a], &mut self[b]);
        if a != b {
            mem::swap(first, second);
        }
    }

    fn reverse(&mut self) {
        for k in 0..self.len() / 2 {
            mem::swap(element_mut(self, k), element_mut(self, minus(self.len(), plus(k, 1))));
        }
    }

    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len());
        let (front, back) = self.split_at_mut(mid);
        front.reverse();
        back.reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len());
        let mid = minus(self.len(), k);
        self.rotate_left(mid);
    }

    fn sort_unstable(&mut self)
    where
        T: Ord + Sortable,
    {
        heapsort(self);
    }

    fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        if let [rest @ .., last] = self {
            for place in rest {
                *place = T::clone(&value);
            }
            *last = value;
        }
    }

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        let (from, to) = (source.len(), self.len());
        assert!(
            from == to,
            "copy_from_slice: source slice length ({from}) does not match destination slice length ({to})"
        );
        for k in 0..to {
            *element_mut(self, k) = *element(source, k);
        }
    }

    fn copy_within<R: RangeBounds<usize> + Part>(&mut self, source: R, to: usize)
    where
        T: Copy,
    {
        // Unlike indexing, this takes an exhausted range to exclude its end, and checks the end first.
        let len = self.len();
        let (start, end, is_beyond) = if R::CAN_BE_EXHAUSTED && same::<_, &Inclusive<usize>>(&source).exhausted {
            let range: Inclusive<usize> = same(source);
            (range.start, range.end, false)
        } else {
            source.amp_bounds(len)
        };
        assert!(end <= len && !is_beyond, "range end index {end} out of range for slice of length {len}");
        let count = (start..end).amp_part_of(self).len();
        assert!(to <= minus(len, count), "dest is out of bounds");
        for step in 0..count {
            // The two may overlap, so an element is read before it is overwritten.
            let k = if to <= start { step } else { minus(count, plus(step, 1)) };
            *element_mut(self, plus(to, k)) = *element(self, plus(start, k));
        }
    }

    fn starts_with(&self, prefix: &[T]) -> bool
    where
        T: PartialEq,
    {
        prefix.len() <= self.len() && *prefix == *subslice(self, 0, prefix.len())
    }

    fn ends_with(&self, suffix: &[T]) -> bool
    where
        T: PartialEq,
    {
        suffix.len() <= self.len() && *suffix == *subslice(self, minus(self.len(), suffix.len()), suffix.len())
    }

    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }

    fn iter(&self) -> slice::Iter<'_, T> {
        same(Positions { items: self, front: 0, back: self.len() })
    }

    fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        same(self.iter())
    }

    fn windows(&self, size: usize) -> slice::Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        same(Pieces { items: self, size, front: 0, back: self.len().saturating_sub(minus(size, 1)) })
    }

    fn chunks(&self, size: usize) -> slice::Chunks<'_, T> {
        chunked(self, size, false)
    }

    fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, T> {
        chunked(self, size, false)
    }

    fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, T> {
        chunked(self, size, true)
    }

    fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, T> {
        chunked(self, size, true)
    }
}

#[library(FixedArrayMethods)]
impl<T, const N: usize> [T; N] {
    fn as_slice(&self) -> &[T] {
        subslice(self, 0, N)
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        same(self.as_slice())
    }

    fn map<F: FnMut(T) -> U, U>(mut self, mut change: F) -> [U; N] {
        array::from_fn(|k| change(read(element_mut(&mut self, k))))
    }
}

macro_rules! copied_to_arrays {
    ($($slice:ty),*) => {$(
        #[library]
        impl<'a, T: Copy, const N: usize> TryFrom<$slice> for [T; N] {
            fn try_from(items: $slice) -> Result<[T; N], TryFromSliceError> {
                if items.len() == N { Ok(array::from_fn(|k| *element(items, k))) } else { Err(same(UnitError(()))) }
            }
        }
    )*};
}

copied_to_arrays!(&'a [T], &'a mut [T]);

#[library]
impl<T: PartialEq> PartialEq for [T] {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|k| *element(self, k) == *element(other, k))
    }
}
