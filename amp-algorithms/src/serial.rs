//! The loops of a thread that takes a chunk of items alone, written for rustc to optimise for the CPU.
//!
//! They borrow `item`, since a reference that is passed as an `impl Fn` is called through a function of std's, which
//! rustc may not inline. So a kernel captures a reference to a chain's closure, and passes that on.

use std::ops::Range;

use amp::plumbing::{ElementType, HeavyThread};
use amp::{Element, restrict};

/// A thread that may take items in any order keeps this many totals, so that no operation waits for the last.
const LANES: usize = 32;

/// A thread that must keep floats in order totals each run of this many apart, for the same reason.
const RUN: usize = 8;

/// How many items [`visit`] makes before it uses any.
const GROUP: usize = 4;

/// Calls `each` with the position and the value of each item, in order.
#[restrict(amp)]
#[inline(always)]
pub fn visit<T: Element>(
    thread: HeavyThread,
    Range { start, end }: Range<usize>,
    item: &impl Fn(usize) -> Option<T>,
    mut each: impl FnMut(usize, T),
) {
    let groups = end.saturating_sub(start) / GROUP;
    for group in 0..groups {
        // The `min` changes nothing, but proves that the whole group is in bounds.
        let first = (start + group * GROUP).min(end.saturating_sub(GROUP));
        // Written out, since rustc leaves a loop over these rolled, with the items in memory.
        thread.before_call();
        let [a, b, c, d]: [Option<T>; GROUP] = [item(first), item(first + 1), item(first + 2), item(first + 3)];
        visit_one(thread, first, a, &mut each);
        visit_one(thread, first + 1, b, &mut each);
        visit_one(thread, first + 2, c, &mut each);
        visit_one(thread, first + 3, d, &mut each);
    }
    for i in start + groups * GROUP..end {
        if let Some(value) = item(i) {
            each(i, value);
        }
    }
}

#[restrict(amp)]
#[inline(always)]
fn visit_one<T: Element>(thread: HeavyThread, position: usize, item: Option<T>, each: &mut impl FnMut(usize, T)) {
    if let Some(value) = item {
        thread.before_call();
        each(position, value);
    }
}

/// Combines `total` with each item in turn.
#[restrict(amp)]
#[inline(always)]
pub fn fold<T: Element>(
    thread: HeavyThread,
    Range { start, end }: Range<usize>,
    item: &impl Fn(usize) -> Option<T>,
    mut total: T,
    op: impl Fn(T, T) -> T,
) -> T {
    for i in start..end {
        thread.before_call();
        total = with_item(total, item(i), &op);
    }
    total
}

/// The total of the items, by the fastest loop that the operator allows.
#[restrict(amp)]
#[inline(always)]
pub fn reduce<T: Element, const COMMUTES: bool>(
    thread: HeavyThread,
    Range { start, end }: Range<usize>,
    item: &impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    // rustc reorders integers by itself, but never floats.
    if const { COMMUTES && ElementType::of::<T>().is_float() } {
        let mut lanes = [identity; LANES];
        let groups = end.saturating_sub(start) / LANES;
        for group in 0..groups {
            for lane in 0..LANES {
                thread.before_call();
                lanes[lane] = op(lanes[lane], item(start + group * LANES + lane).unwrap_or(identity));
            }
        }
        for lane in 0..LANES / 4 {
            let [a, b, c, d] = [lane, lane + LANES / 4, lane + LANES / 2, lane + 3 * LANES / 4];
            lanes[lane] = op(op(lanes[a], lanes[b]), op(lanes[c], lanes[d]));
        }
        let total = fold(thread, 1..LANES / 4, &|lane| Some(lanes[lane]), lanes[0], &op);
        op(total, fold(thread, start + groups * LANES..end, item, identity, &op))
    } else if const { ElementType::of::<T>().is_float() } {
        let mut total = identity;
        let runs = end.saturating_sub(start) / RUN;
        for run in 0..runs {
            // The `min` changes nothing, but proves that the whole run is in bounds.
            let first = (start + run * RUN).min(end.saturating_sub(RUN));
            thread.before_call();
            let mut own = item(first).unwrap_or(identity);
            for k in 1..RUN {
                thread.before_call();
                own = with_item(own, item(first + k), &op);
            }
            total = op(total, own);
        }
        fold(thread, start + runs * RUN..end, item, total, &op)
    } else if const { ElementType::of::<T>().is_enum() } && start < end {
        // After one item, rustc may know the total's variant, and then vectorise the loop.
        fold(thread, start + 1..end, item, with_item(identity, item(start), &op), &op)
    } else {
        fold(thread, start..end, item, identity, op)
    }
}

#[restrict(amp)]
#[inline(always)]
pub fn with_item<T: Element>(total: T, item: Option<T>, op: impl Fn(T, T) -> T) -> T {
    match item {
        Some(value) => op(total, value),
        None => total,
    }
}
