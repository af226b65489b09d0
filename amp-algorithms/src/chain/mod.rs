//! A lazy sequence and its adaptors. Each terminal operation is a method in the module of its algorithm.

mod sources;

use std::fmt;
use std::marker::PhantomData;

use amp::plumbing::and_then;
use amp::{Element, Fn1, Fn2, amp};

pub use self::sources::{AmpIterable, elements};

/// A lazy sequence of `T`s on an accelerator, which [`amp_iter`](AmpIterable::amp_iter) starts.
///
/// Its adaptors fuse into the kernels of its terminal operation, such as `sum` or `collect`, so no array lies between
/// them. Items are values, and closures are written with [`amp!`]. It runs where its arrays are, or else on the
/// default accelerator.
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
/// A terminal operation that gives a host value waits for it. One whose name ends in `_into` never waits: it writes to
/// an array or a view, for later kernels to read.
///
/// # Order
/// An operator must be associative, with `identity` as its identity; it need not commute. Items are combined in a
/// tree that depends only on their number and the kind of accelerator. So floats are the same on each run, but may
/// differ from a loop's and between accelerators, and a signed sum may overflow at another point than a loop's.
///
/// # Errors
/// As [`parallel_for_each`](amp::parallel_for_each), and if an output has the wrong length. A scan, and a `collect`
/// after a `filter`, call each closure more than once for an item, so they refuse closures that write to arrays.
#[must_use = "a chain does nothing until a terminal operation, such as `collect`, is called"]
pub struct Chain<T, F, const FILTERED: bool = false> {
    pub(crate) len: usize,
    /// Gives the item at a position below `len`, unless a filter has dropped it. With no filter the `Option` is free.
    /// Memory safety rests on the rule that only kernels call this, and only below `len`: sources don't check.
    pub(crate) item: F,
    items: PhantomData<fn() -> T>,
}

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    pub(crate) fn new(len: usize, item: F) -> Self {
        Self { len, item, items: PhantomData }
    }

    /// Replaces each item with what `f` makes of it.
    pub fn map<U: Element>(self, f: impl Fn1<T, U>) -> Chain<U, impl Fn1<usize, Option<U>>, FILTERED> {
        Chain::new(self.len, and_then(self.item, mapping(f)))
    }

    /// Keeps the items of which `keep` is true, in order.
    pub fn filter(self, keep: impl Fn1<T, bool>) -> Chain<T, impl Fn1<usize, Option<T>>, true> {
        Chain::new(self.len, and_then(self.item, keeping(keep)))
    }

    /// Keeps what `f` makes of each item, where that is a `Some`, in order. It counts as a `filter`.
    pub fn filter_map<U: Element>(self, f: impl Fn1<T, Option<U>>) -> Chain<U, impl Fn1<usize, Option<U>>, true> {
        Chain::new(self.len, and_then(self.item, choosing(f)))
    }

    /// Pairs each item with `other`'s, as far as the shorter goes. Neither may have a `filter`.
    #[expect(clippy::type_complexity, reason = "an alias can't name the closure")]
    pub fn zip<I: AmpIterable>(self, other: I) -> Chain<(T, I::Item), impl Fn1<usize, Option<(T, I::Item)>>>
    where
        Self: AmpIterable,
    {
        let other = other.amp_iter();
        Chain::new(self.len.min(other.len), and_then(self.item, pairing(other.item)))
    }

    /// Pairs each position with its item. It comes before any `filter`.
    pub fn enumerate(self) -> Chain<(usize, T), impl Fn1<usize, Option<(usize, T)>>>
    where
        Self: AmpIterable,
    {
        Chain::new(self.len, and_then(self.item, numbering()))
    }
}

// These are free functions so that their closures' types don't contain the chain's. See `and_then`.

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

impl<T, F, const FILTERED: bool> fmt::Debug for Chain<T, F, FILTERED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chain").field(if FILTERED { "max_len" } else { "len" }, &self.len).finish_non_exhaustive()
    }
}
