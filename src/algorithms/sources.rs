//! What a chain can start from.

use std::ops::{Range, RangeInclusive};

use super::{Chain, Integer};
use crate::{Array, Element, Fn1, View, ViewMut, amp, restrict};

/// What has `amp_iter()`: arrays and views of any rank, in row-major order; ranges of integers; and a [`Chain`].
///
/// `FILTERED` is true of a chain that has a `filter`, whose items have no known positions.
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
    amp!(move |i: usize| Some(view[i]))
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
        return view[std::array::from_fn(|axis| if axis + 1 == N { position } else { 0 })];
    }
    let (mut index, mut rest) = ([0; N], position);
    for axis in (0..N).rev() {
        (index[axis], rest) = (rest % view.extent()[axis], rest / view.extent()[axis]);
    }
    view[index]
}
