//! Arrays and views as slices: `&a[lo..hi]`, `Deref`, and the methods that both have.
//!
//! A slice in rustc's closure is a real reference to all its elements. The compiler sees each one that is used, and the
//! CPU accelerator shares the closure's threads only if none writes an element of another's slice. It never slides them.

use std::ops::{Bound, RangeBounds};
use std::ptr;
use std::slice::SliceIndex;

use amp_runtime::Result;

use super::device::layout_error;
use super::{Layout, View, ViewMut, Window};
use crate::data::Element;
use crate::extent::{Extent, Within};
use crate::library::intrinsics::same;
use crate::library::slices::intrinsics::{coordinates, lend};

impl<T, const N: usize> Window<T, N> {
    /// Its elements, which have no gaps. In host code this waits for them, and panics on an error.
    ///
    /// # Safety
    /// As for [`Self::on_host`].
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn slice(self, changes: bool) -> *mut [T] {
        // SAFETY: the caller vouches for it.
        self.slice_in(unsafe { self.elements(changes) })
    }

    /// Its elements in a storage that starts at `first`, with any gaps between them.
    #[inline(always)]
    pub(super) fn slice_in(&self, first: *mut T) -> *mut [T] {
        let hull = self.layout.hull();
        let start = if hull.is_empty() { ptr::dangling_mut() } else { first.wrapping_add(hull.start) };
        ptr::slice_from_raw_parts_mut(start, hull.len())
    }
}

impl<T> Window<T, 1> {
    /// The part that a range selects. It panics as a slice would.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn part_at<R: RangeBounds<usize> + SliceIndex<[()], Output = [()]>>(self, range: R) -> Self {
        let start = match range.start_bound() {
            Bound::Included(start) => *start,
            Bound::Excluded(before) => before.wrapping_add(1),
            Bound::Unbounded => 0,
        };
        let len = [(); usize::MAX][..self.layout.extent[0]][range].len();
        self.showing(Layout { base: self.layout.base.wrapping_add(start), ..Layout::of([len]) })
    }
}

/// Makes a type dereference to a slice, and at rank 1 take ranges, given the path to its window.
///
/// ```text
/// sliced!(mut [const N: usize] Array<T, N>, Array<T> => window());
/// ```
macro_rules! sliced {
    (mut [$($rank:tt)*] $dense:ty, $line:ty => $($window:tt)*) => {
        sliced!([$($rank)*] $dense, $line => $($window)*);

        /// In host code this waits for the elements, and the next launch on a GPU uploads them all.
        impl<T, $($rank)*> std::ops::DerefMut for $dense {
            #[inline(always)]
            #[track_caller]
            fn deref_mut(&mut self) -> &mut [T] {
                // SAFETY: as for `deref`, and `self` is borrowed mutably.
                unsafe { &mut *self.$($window)*.slice(true) }
            }
        }

        $crate::view::each_range!(unique_range, $line => $($window)*);

        const _: () = {
            use std::ops::IndexMut as StdIndexMut;

            use $crate::library::slices::{Part, intrinsics::lend};

            #[library]
            impl<T, $($rank)*> $crate::library::DerefMutMirror for $dense {
                fn deref_mut(&mut self) -> &mut [T] {
                    lend(self, 0, self.len())
                }
            }

            #[library]
            impl<T, R: Part> IndexMut<R> for $line
            where
                Self: StdIndexMut<R, Output = [T]>,
            {
                fn index_mut(&mut self, range: R) -> &mut [T] {
                    let (start, len) = range.amp_within(self.len());
                    lend(self, start, len)
                }
            }
        };
    };
    ([$($rank:tt)*] $dense:ty, $line:ty => $($window:tt)*) => {
        /// In host code this waits for the elements, and panics on an error.
        impl<T, $($rank)*> std::ops::Deref for $dense {
            type Target = [T];

            #[inline(always)]
            #[track_caller]
            fn deref(&self) -> &[T] {
                // SAFETY: the elements stay put while `self` is borrowed. No other thread writes them meanwhile, and
                // the compiler refuses a slice that lives across a barrier.
                unsafe { &*self.$($window)*.slice(false) }
            }
        }

        impl<T> $crate::facts::Line for $line {}
        $crate::view::each_range!(shared_range, $line => $($window)*);

        const _: () = {
            use std::ops::Index as StdIndex;

            use $crate::library::slices::{Part, intrinsics::lend};

            #[library]
            impl<T, $($rank)*> $crate::library::DerefMirror for $dense {
                fn deref(&self) -> &[T] {
                    lend(self, 0, self.len())
                }
            }

            #[library]
            impl<T, R: Part> Index<R> for $line
            where
                Self: StdIndex<R, Output = [T]>,
            {
                fn index(&self, range: R) -> &[T] {
                    let (start, len) = range.amp_within(self.len());
                    lend(self, start, len)
                }
            }
        };
    };
}
pub(crate) use sliced;

/// Implements `Index` or `IndexMut` for each kind of range. A blanket impl would overlap the one for elements.
macro_rules! each_range {
    (shared_range [$range:ty] $line:ty => $($window:tt)*) => {
        impl<T> std::ops::Index<$range> for $line {
            type Output = [T];

            #[inline(always)]
            #[track_caller]
            fn index(&self, range: $range) -> &[T] {
                // SAFETY: as for `deref`.
                unsafe { &*self.$($window)*.part_at(range).slice(false) }
            }
        }
    };
    (unique_range [$range:ty] $line:ty => $($window:tt)*) => {
        impl<T> std::ops::IndexMut<$range> for $line {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, range: $range) -> &mut [T] {
                // SAFETY: as for `deref_mut`. The reference covers only the range, so other threads may have the rest.
                unsafe { &mut *self.$($window)*.part_at(range).slice(true) }
            }
        }
    };
    ($kind:ident, $($rest:tt)*) => {
        $crate::view::each_range!($kind [std::ops::Range<usize>] $($rest)*);
        $crate::view::each_range!($kind [std::ops::RangeFrom<usize>] $($rest)*);
        $crate::view::each_range!($kind [std::ops::RangeTo<usize>] $($rest)*);
        $crate::view::each_range!($kind [std::ops::RangeFull] $($rest)*);
        $crate::view::each_range!($kind [std::ops::RangeInclusive<usize>] $($rest)*);
        $crate::view::each_range!($kind [std::ops::RangeToInclusive<usize>] $($rest)*);
        $crate::view::each_range!($kind [(std::ops::Bound<usize>, std::ops::Bound<usize>)] $($rest)*);
    };
}
pub(crate) use each_range;

sliced!([] View<'_, T>, View<'_, T> => shared);
sliced!(mut [] ViewMut<'_, T>, ViewMut<'_, T> => window);

// A device's forms of the methods that have the name of a slice's, but return a `Result`.
#[library]
impl<'a, T, const N: usize> View<'a, T, N> {
    pub fn as_slice(&self) -> Result<&'a [T]> {
        if !self.shared.layout.is_dense() {
            return Err(layout_error());
        }
        if N == 1 {
            return Ok(lend(self, 0, self.len()));
        }
        let line = self.showing(Layout { base: self.shared.layout.base, extent: [self.len()], sides: [0] });
        Ok(lend(&line, 0, self.len()))
    }

    pub fn get<I: Within<Extent<N>>>(&self, index: I) -> Result<T>
    where
        T: Element,
    {
        let index: [usize; N] = coordinates(index);
        if self.extent().contains(index) { Ok(self[index]) } else { Err(layout_error()) }
    }
}

#[library]
impl<T, const N: usize> ViewMut<'_, T, N> {
    pub fn as_slice(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        same(self.as_slice())
    }

    pub fn get<I: Within<Extent<N>>>(&self, index: I) -> Result<T>
    where
        T: Element,
    {
        self.view().get(index)
    }

    pub fn fill(&mut self, value: T) -> Result<()>
    where
        T: Element,
    {
        for place in self.iter_mut() {
            *place = value;
        }
        Ok(())
    }

    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()>
    where
        T: Element,
    {
        if self.len() != elements.len() {
            return Err(layout_error());
        }
        for (place, value) in self.iter_mut().zip(elements) {
            *place = *value;
        }
        Ok(())
    }
}
