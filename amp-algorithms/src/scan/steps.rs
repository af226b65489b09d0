//! The closures that weigh a scan's items and store its results.
//!
//! A `store` closure takes an item's position, the item, the totals before and after it, and the total at its chunk's end.

use amp::plumbing::UncheckedViewMut;
use amp::{Element, Fn1, Fn2, Fn4, ViewMut, amp, restrict};

/// A count of items, and their total.
type Counted<T> = (u32, T);

pub fn with_one<T: Element>() -> impl Fn1<T, Counted<T>> {
    amp!(|value: T| (1u32, value))
}

pub fn count_of<T: Element>() -> impl Fn1<Counted<T>, u32> {
    amp!(|total: (u32, T)| total.0)
}

pub fn with_counts_added<T: Element>(op: impl Fn2<T, T, T>) -> impl Fn2<Counted<T>, Counted<T>, Counted<T>> {
    amp!(move |a: (u32, T), b: (u32, T)| (a.0.wrapping_add(b.0), op(a.1, b.1)))
}

/// It has no bounds check on the CPU, where that would cost as much as the rest of a scan's loop.
///
/// # Safety
/// Only kernels call the closure, with positions that are indices into `out`.
pub unsafe fn store_at_position<T: Element, const INCLUDES: bool>(
    out: ViewMut<T>,
) -> impl Fn4<usize, T, (T, T), T, ()> {
    // SAFETY: the caller vouches for it.
    let mut out = unsafe { UncheckedViewMut::new(out) };
    amp!(move |i: usize, _: T, (before, after): (T, T), _: T| out
        .set(i, if const { INCLUDES } { after } else { before }))
}

pub fn ignore<T: Element>() -> impl Fn1<T, ()> {
    amp!(|_: T| {})
}

pub fn store_only(mut out: ViewMut<u32>) -> impl Fn1<u32, ()> {
    amp!(move |total: u32| out[0] = total)
}

pub fn store_at_count<T: Element>(mut out: ViewMut<T>) -> impl Fn4<usize, T, (u32, u32), u32, ()> {
    amp!(move |_: usize, value: T, (before, _): (u32, u32), limit: u32| out[within_chunk(before, limit)] = value)
}

pub fn store_total_at_count<T: Element, const INCLUDES: bool>(
    mut out: ViewMut<T>,
) -> impl Fn4<usize, T, (Counted<T>, Counted<T>), Counted<T>, ()> {
    amp!(move |_: usize, _: T, (before, after): ((u32, T), (u32, T)), limit: (u32, T)| {
        out[within_chunk(before.0, limit.0)] = if const { INCLUDES } { after.1 } else { before.1 };
    })
}

/// Keeps a thread out of the next chunk's elements, even if a filter answers differently when it is called again. Rust
/// allows that of a pure one too, if it tests the sign of a NaN.
#[restrict(amp)]
#[inline(always)]
pub fn within_chunk(position: u32, limit: u32) -> usize {
    assert!(position < limit, "a filter kept an item that it had dropped before");
    position as usize
}
