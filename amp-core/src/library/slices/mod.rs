//! The methods of slices and fixed arrays. This file has those that pick and move elements.

mod arrays;
mod ascii;
mod chunks;
mod comparison;
pub(crate) mod intrinsics;
mod parts;
mod searching;
mod selection;
mod sorting;
mod splits;

use std::clone::Clone as StdClone;
use std::ops::RangeBounds;
use std::slice::{self, GetDisjointMutError, SliceIndex};

pub use self::parts::Part;
use super::intrinsics::{element, element_mut, minus, plus, read, same, subslice};
use super::iterator::Positions;
use super::ranges::Inclusive;

/// The traits that hold these methods' siblings.
pub mod siblings {
    pub use super::SliceMethods as _;
    pub use super::arrays::{FixedArrayMethods as _, NestedSliceMethods as _, SubarrayMethods as _};
    pub use super::ascii::ByteSliceMethods as _;
    pub use super::chunks::{ChunkMethods as _, ChunksExactMutMethods as _, RChunksExactMethods as _};
    pub use super::chunks::{RChunksExactMutMethods as _, SliceIterMethods as _, SliceIterMutMethods as _};
    pub use super::comparison::SliceOrderMethods as _;
    pub use super::searching::{KeySearchMethods as _, SearchMethods as _};
    pub use super::selection::SelectMethods as _;
    pub use super::sorting::SortMethods as _;
    pub use super::splits::{
        SharedSliceMethods as _, SplitMethods as _, UniqueSliceMarkers as _, UniqueSliceMethods as _,
    };
}

#[library(foreign)]
#[derive(Clone, PartialEq)]
enum GetDisjointMutError {
    IndexOutOfBounds,
    OverlappingIndices,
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

    fn get_unchecked<I: SliceIndex<[T]> + Part>(&self, index: I) -> &I::Output {
        let Some(part) = self.get(index) else { panic!("`get_unchecked` was given an index that is out of bounds") };
        part
    }

    fn get_unchecked_mut<I: SliceIndex<[T]> + Part>(&mut self, index: I) -> &mut I::Output {
        same(self.get_unchecked(index))
    }

    fn get_disjoint_mut<I: SliceIndex<[T]> + Part, const N: usize>(
        &mut self,
        mut indices: [I; N],
    ) -> Result<[&mut I::Output; N], GetDisjointMutError> {
        let len = self.len();
        let bounds: [(usize, usize, bool); N] = array::from_fn(|k| read(&mut indices[k]).amp_bounds(len));
        // An inclusive range may not end before it starts, and an element ends after it.
        let spans = bounds.map(|(start, end, _)| (start, plus(end, I::IS_ELEMENT as usize)));
        for k in 0..N {
            let (start, end) = spans[k];
            if bounds[k].2 || end > len || start > end || I::CAN_BE_EXHAUSTED && start == end {
                return Err(GetDisjointMutError::IndexOutOfBounds);
            }
            for earlier in 0..k {
                if start < spans[earlier].1 && spans[earlier].0 < end {
                    return Err(GetDisjointMutError::OverlappingIndices);
                }
            }
        }
        Ok(spans.map(|(start, end)| {
            if I::IS_ELEMENT { same(element(self, start)) } else { same(subslice(self, start, minus(end, start))) }
        }))
    }

    fn get_disjoint_unchecked_mut<I: SliceIndex<[T]> + Part, const N: usize>(
        &mut self,
        indices: [I; N],
    ) -> [&mut I::Output; N] {
        let Ok(parts) = self.get_disjoint_mut(indices) else {
            panic!("`get_disjoint_unchecked_mut` was given indices that overlap or are out of bounds")
        };
        parts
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

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        same(self.split_first())
    }

    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        same(self.split_last())
    }

    fn split_at(&self, mid: usize) -> (&[T], &[T]) {
        assert!(mid <= self.len(), "mid > len");
        (subslice(self, 0, mid), subslice(self, mid, minus(self.len(), mid)))
    }

    fn split_at_mut(&mut self, mid: usize) -> (&mut [T], &mut [T]) {
        same(self.split_at(mid))
    }

    fn split_at_checked(&self, mid: usize) -> Option<(&[T], &[T])> {
        if mid <= self.len() {
            Some((subslice(self, 0, mid), subslice(self, mid, minus(self.len(), mid))))
        } else {
            None
        }
    }

    fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut [T], &mut [T])> {
        same(self.split_at_checked(mid))
    }

    fn split_at_unchecked(&self, mid: usize) -> (&[T], &[T]) {
        self.split_at(mid)
    }

    fn split_at_mut_unchecked(&mut self, mid: usize) -> (&mut [T], &mut [T]) {
        self.split_at_mut(mid)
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

    fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        if let [rest @ .., last] = self {
            for place in rest {
                T::clone_from(place, &value);
            }
            *last = value;
        }
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
        for place in self {
            *place = make();
        }
    }

    fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        assert!(self.len() == source.len(), "destination and source slices have different lengths");
        for k in 0..self.len() {
            T::clone_from(element_mut(self, k), element(source, k));
        }
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(self.len() == other.len(), "destination and source slices have different lengths");
        for k in 0..self.len() {
            mem::swap(element_mut(self, k), element_mut(other, k));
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

    fn iter(&self) -> slice::Iter<'_, T> {
        same(Positions { items: self, front: 0, back: self.len() })
    }

    fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        same(self.iter())
    }
}

macro_rules! empty_by_default {
    ($($ty:ty),*) => {$(
        #[library]
        impl<T> Default for $ty {
            fn default() -> Self {
                let none: [T; 0] = [];
                same(subslice(&none, 0, 0))
            }
        }
    )*};
}

empty_by_default!(&[T], &mut [T]);
