//! What a chain can start from.

use std::ops::{Range, RangeInclusive};

use amp::plumbing::UncheckedView;
use amp::{Array, Element, Fn1, View, ViewMut, amp};

use super::Chain;
use crate::integer::Integer;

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

    /// Starts a chain. Nothing runs until a terminal operation, such as `collect`, is called.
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
        elements(self.view().reshape::<1>(self.len()).expect("an array is contiguous"))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> AmpIterable for &View<'_, T, N> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        elements(View::<T, N>::from(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, const N: usize> AmpIterable for &ViewMut<'_, T, N> {
    type Item = T;

    fn amp_iter(self) -> Chain<T, impl Fn1<usize, Option<T>>> {
        elements(View::<T, N>::from(self))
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

/// A view's elements, in row-major order.
pub fn elements<T: Element, const N: usize>(view: View<'_, T, N>) -> Chain<T, impl Fn1<usize, Option<T>>> {
    let len = view.len();
    // SAFETY: only kernels call a chain's closure, and only below its length.
    let view = unsafe { UncheckedView::new(view) };
    Chain::new(len, amp!(move |i: usize| Some(view.get(i))))
}

fn counting<T: Integer>(start: T, end: i128) -> Chain<T, impl Fn1<usize, Option<T>>> {
    let len = usize::try_from((end - start.amp_widened()).max(0)).unwrap_or(usize::MAX);
    Chain::new(len, amp!(move |i: usize| Some(start.amp_forward(i))))
}
