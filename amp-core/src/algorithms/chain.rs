//! A lazy sequence, its adaptors, and the endings that take one plain launch.

use std::fmt;
use std::marker::PhantomData;

use super::AmpIterable;
use super::launch::{filling, home, launch};
use super::link::link;
use super::plan::{Plan, expect_len};
use crate::{Array, Element, Fn1, Fn2, Result, ViewMut, amp, parallel_for_each};

/// A lazy sequence of `T`s on an accelerator, which [`amp_iter`](AmpIterable::amp_iter) starts.
///
/// Its adaptors fuse into the kernels of its ending, so no array lies between them. Items are values, and closures
/// are written with [`amp!`]. It runs where its arrays are, or else on the default accelerator.
///
/// ```
/// use amp::prelude::*;
///
/// let (x, y) = (Array::from_slice(&[1.0f32, 2.0, 3.0])?, Array::from_slice(&[4.0f32, 5.0, 6.0])?);
/// assert_eq!(x.amp_iter().zip(&y).map(amp!(|(a, b)| a * b)).sum()?, 32.0);
///
/// let odd_squares = (0..6u32).amp_iter().filter(amp!(|n| n % 2 == 1)).map(amp!(|n| n * n)).collect()?;
/// assert_eq!(odd_squares.to_vec()?, [1, 9, 25]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// An ending that gives a host value waits for it. One whose name ends in `_into` never waits: it writes to an array
/// or a view, for later kernels to read.
///
/// # Order
/// An operator must be associative, with `identity` as its identity; it need not commute. Items are combined in a
/// tree that depends only on their number and the kind of accelerator. So floats are the same on each run, but may
/// differ from a loop's and between accelerators, and a signed sum may overflow at another point than a loop's.
///
/// # Errors
/// As [`parallel_for_each`], and if an output has the wrong length. A scan, and a `collect` after a `filter`, call each
/// closure more than once for an item, so they refuse closures that write to arrays.
#[must_use = "a chain does nothing until one of its endings is called"]
pub struct Chain<T, F, const FILTERED: bool = false> {
    pub(super) len: usize,
    /// Gives the item at a position below `len`, unless a filter has dropped it. With no filter the `Option` is free.
    /// Sources do not check the position, so this is never called with another, nor given to the user.
    pub(super) item: F,
    items: PhantomData<fn() -> T>,
}

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    pub(super) fn new(len: usize, item: F) -> Self {
        Self { len, item, items: PhantomData }
    }

    /// Replaces each item with what `f` makes of it.
    pub fn map<U: Element>(self, f: impl Fn1<T, U>) -> Chain<U, impl Fn1<usize, Option<U>>, FILTERED> {
        Chain::new(self.len, link(self.item, mapping(f)))
    }

    /// Keeps the items of which `keep` is true, in order.
    pub fn filter(self, keep: impl Fn1<T, bool>) -> Chain<T, impl Fn1<usize, Option<T>>, true> {
        Chain::new(self.len, link(self.item, keeping(keep)))
    }

    /// Keeps what `f` makes of each item, where that is a `Some`, in order. It counts as a `filter`.
    pub fn filter_map<U: Element>(self, f: impl Fn1<T, Option<U>>) -> Chain<U, impl Fn1<usize, Option<U>>, true> {
        Chain::new(self.len, link(self.item, choosing(f)))
    }

    /// Pairs each item with `other`'s, as far as the shorter goes. Neither may have a `filter`.
    #[expect(clippy::type_complexity, reason = "an alias can't name the closure")]
    pub fn zip<I: AmpIterable>(self, other: I) -> Chain<(T, I::Item), impl Fn1<usize, Option<(T, I::Item)>>>
    where
        Self: AmpIterable,
    {
        let other = other.amp_iter();
        Chain::new(self.len.min(other.len), link(self.item, pairing(other.item)))
    }

    /// Pairs each position with its item. It comes before any `filter`.
    pub fn enumerate(self) -> Chain<(usize, T), impl Fn1<usize, Option<(usize, T)>>>
    where
        Self: AmpIterable,
    {
        Chain::new(self.len, link(self.item, numbering()))
    }

    /// Calls `f` for each item, in no particular order, without waiting.
    #[track_caller]
    pub fn for_each<R>(self, f: impl Fn1<T, R>) -> Result<()> {
        let _call = super::call();
        let Self { len, item, .. } = self;
        parallel_for_each(
            len,
            amp!(|i| if let Some(value) = item(i) {
                f(value);
            }),
        )
    }

    /// Puts the items in a new array, in order. After a `filter` it waits for their number.
    #[track_caller]
    pub fn collect(self) -> Result<Array<T>> {
        let _call = super::call();
        if const { FILTERED } {
            return self.compacted();
        }
        let mut out = Plan::on(home(&self.item))?.zeros(self.len)?;
        store_all(self.item, out.view_mut()).map(|()| out)
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F> {
    /// Writes the items to `out`, which has an element for each.
    #[track_caller]
    pub fn collect_into<'a>(self, out: impl Into<ViewMut<'a, T>>) -> Result<()> {
        let _call = super::call();
        let out = out.into();
        expect_len("the output of `collect_into`", out.len(), self.len)?;
        store_all(self.item, out)
    }
}

fn mapping<T: Element, U: Element>(f: impl Fn1<T, U>) -> impl Fn2<usize, T, Option<U>> {
    amp!(move |_: usize, value: T| Some(f(value)))
}

fn keeping<T: Element>(keep: impl Fn1<T, bool>) -> impl Fn2<usize, T, Option<T>> {
    amp!(move |_: usize, value: T| keep(value).then_some(value))
}

fn choosing<T: Element, U: Element>(f: impl Fn1<T, Option<U>>) -> impl Fn2<usize, T, Option<U>> {
    amp!(move |_: usize, value: T| f(value))
}

fn pairing<T: Element, U: Element>(other: impl Fn1<usize, Option<U>>) -> impl Fn2<usize, T, Option<(T, U)>> {
    amp!(move |i: usize, value: T| Some((value, other(i)?)))
}

fn numbering<T: Element>() -> impl Fn2<usize, T, Option<(usize, T)>> {
    amp!(move |i: usize, value: T| Some((i, value)))
}

fn store_all<T: Element>(item: impl Fn1<usize, Option<T>>, mut out: ViewMut<T>) -> Result<()> {
    launch(
        filling(&out),
        out.len(),
        amp!(|i| if let Some(value) = item(i) {
            out[i] = value;
        }),
    )
}

impl<T, F, const FILTERED: bool> fmt::Debug for Chain<T, F, FILTERED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain").field(if FILTERED { "max_len" } else { "len" }, &self.len).finish_non_exhaustive()
    }
}
