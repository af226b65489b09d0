//! What a chain can start from.

use std::ops::{Range, RangeInclusive};

use super::{Chain, Integer};
use crate::view::Window;
use crate::{Array, Element, Fn1, View, ViewMut, amp, restrict};

/// What has `amp_iter()`: arrays and views of any rank, in row-major order; ranges of integers; and a [`Chain`].
///
/// `FILTERED` is true of a chain that has a `filter`, whose items have no known positions:
///
/// ```compile_fail,E0277
/// use amp::prelude::*;
///
/// let numbered = (0..9u32).amp_iter().filter(amp!(|n| n > 4)).enumerate();
/// ```
#[diagnostic::on_unimplemented(
    message = "AMP0004: `{Self}` is not a sequence whose items have known positions",
    label = "not an array, a view, a range, or a chain without a `filter`",
    note = "pass an array or a view by reference, as in `zip(&y)`",
    note = "`zip`, `enumerate` and reductions of rows or segments come before any `filter`, or after a `collect`"
)]
pub trait AmpIterable<const FILTERED: bool = false> {
    /// What the chain yields.
    type Item: Element;

    /// Starts a chain. Nothing runs until one of its endings is called.
    fn amp_iter(self) -> Chain<Self::Item, impl Fn1<usize, Option<Self::Item>>, FILTERED>;
}

#[diagnostic::do_not_recommend]
impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> AmpIterable<FILTERED> for Chain<T, F, FILTERED> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>, FILTERED> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> AmpIterable for &Array<T, N> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        let flat = self.view().reshape(self.len()).expect("an array is contiguous");
        Chain::new(flat.len(), elements(flat))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> AmpIterable for &View<'_, T, N> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        in_row_major_order(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> AmpIterable for &ViewMut<'_, T, N> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        in_row_major_order(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> AmpIterable for Range<T> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        counting(self.start, self.end.amp_widened())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Integer> AmpIterable for RangeInclusive<T> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        counting(*self.start(), if self.is_empty() { self.start().amp_widened() } else { self.end().amp_widened() + 1 })
    }
}

pub(super) fn elements<T: Element>(view: View<'_, T>) -> impl Fn1<usize, Option<T>> {
    amp!(move |i: usize| Some(view.in_first_row(i)))
}

fn counting<T: Integer>(start: T, end: i128) -> Chain<T, impl Fn1<usize, Option<T>>> {
    let len = usize::try_from((end - start.amp_widened()).max(0)).unwrap_or(usize::MAX);
    Chain::new(len, amp!(move |i: usize| Some(start.amp_forward(i))))
}

fn in_row_major_order<T: Element, const N: usize>(view: View<'_, T, N>) -> Chain<T, impl Fn1<usize, Option<T>>> {
    let len = view.len();
    // As one long row, a view without gaps needs no divisions.
    let row = view.clone().reshape::<N>(std::array::from_fn(|axis| if axis + 1 == N { len } else { 1 }));
    let (has_gaps, view) = (row.is_err(), row.unwrap_or(view));
    Chain::new(len, amp!(move |i: usize| Some(element_at(&view, has_gaps, i))))
}

#[restrict(amp)]
#[inline(always)]
fn element_at<T: Element, const N: usize>(view: &View<T, N>, has_gaps: bool, position: usize) -> T {
    if N == 1 || !has_gaps {
        return view.in_first_row(position);
    }
    view[view.shared.layout.index_of(position)]
}

impl<T: Element, const N: usize> View<'_, T, N> {
    /// For a thread on the CPU this has no check, so that loops over a chain vectorise. It relies on the rule that
    /// only this module's kernels call [`Chain::item`], and only below its `len`.
    #[inline(always)]
    fn in_first_row(&self, position: usize) -> T {
        let Window { layout, data, shift, .. } = self.shared;
        // A thread that slides has an earlier thread's index, and the sum is its own.
        let position = position.wrapping_add(shift.by());
        debug_assert!(position < layout.extent[N - 1]);
        // A launch does not look at an array whose elements go unused.
        assert!(!data.is_null(), "the arrays of a chain and its output must be on one accelerator");
        // SAFETY: the position is within the view, whose elements are in host memory, and nothing writes them.
        unsafe { data.add(layout.base).add(position).read() }
    }
}

#[amp_macros::library]
impl<T: Element, const N: usize> View<'_, T, N> {
    fn in_first_row(&self, position: usize) -> T {
        self[std::array::from_fn(|axis| if axis + 1 == N { position } else { 0 })]
    }
}
