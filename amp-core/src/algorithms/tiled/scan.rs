//! Scans in which a tile takes a span.

use std::array;

use super::{THREADS, Thread, tiles};
use crate::algorithms::launch::{Promises, launch_on_device};
use crate::algorithms::plan::Spans;
use crate::algorithms::runs::fold;
use crate::{Array, Element, Fn1, Fn2, Fn4, Result, TileView, amp, restrict};

/// How many items a thread takes at a time. It is odd, so that threads which each walk their own meet no bank conflicts.
const fn items<A: Element>() -> usize {
    match A::TYPE.device_size {
        ..=4 => 7,
        5..=12 => 3,
        _ => 1,
    }
}

pub fn block_len<A: Element>() -> usize {
    items::<A>() * THREADS
}

pub fn totals_to_starts<A: Element>(totals: &mut Array<A>, identity: A, op: impl Fn2<A, A, A>) -> Result<()> {
    let last = totals.len() - 1;
    let each = last.div_ceil(THREADS);
    let scan = amp!(|t: Thread| {
        let (start, end) = (t.local * each, ((t.local + 1) * each).min(last));
        let own = fold((start, end), |span| Some(totals[span]), identity, &op);
        let mut total = t.exclusive_scan(own, identity, &op);
        for span in start..end {
            (totals[span], total) = (total, op(total, totals[span]));
        }
        if t.local == THREADS - 1 {
            totals[last] = total;
        }
    });
    launch_on_device(Promises::default(), tiles::<THREADS>(1), scan)
}

#[expect(clippy::too_many_arguments, reason = "each closure is a type of its own")]
pub fn scan_spans<T: Element, A: Element>(
    promises: Promises,
    spans: Spans,
    starts: &Array<A>,
    item: impl Fn1<usize, Option<T>>,
    weight: impl Fn1<T, A>,
    identity: A,
    op: impl Fn2<A, A, A>,
    store: impl Fn4<usize, T, (A, A), A, ()>,
) -> Result<()> {
    // Only one of these is instantiated.
    if const { items::<A>() == 7 } {
        scan_blocks::<T, A, 7>(promises, spans, starts, item, weight, identity, op, store)
    } else if const { items::<A>() == 3 } {
        scan_blocks::<T, A, 3>(promises, spans, starts, item, weight, identity, op, store)
    } else {
        scan_blocks::<T, A, 1>(promises, spans, starts, item, weight, identity, op, store)
    }
}

#[expect(clippy::too_many_arguments, reason = "each closure is a type of its own")]
fn scan_blocks<T: Element, A: Element, const ITEMS: usize>(
    promises: Promises,
    spans: Spans,
    starts: &Array<A>,
    item: impl Fn1<usize, Option<T>>,
    weight: impl Fn1<T, A>,
    identity: A,
    op: impl Fn2<A, A, A>,
    store: impl Fn4<usize, T, (A, A), A, ()>,
) -> Result<()> {
    let scan = amp!(|t: Thread| {
        let mut staged = t.scratch::<A, 1>([ITEMS * THREADS + 1]);
        let ((start, end), mut carried, limit) = (spans.bounds(t.tile), starts[t.tile], starts[t.tile + 1]);
        for round in 0..end.saturating_sub(start).div_ceil(ITEMS * THREADS) {
            let (block, earlier) = ((start + round * (ITEMS * THREADS), end), carried);
            let store = |i, value, totals| store(i, value, totals, limit);
            carried =
                scan_block::<T, A, ITEMS>(t, &mut staged, block, &item, &weight, identity, &op, |_| earlier, store);
        }
    });
    launch_on_device(promises, tiles::<THREADS>(spans.count()), scan)
}

/// Scans `ITEMS` items for each thread, from `start` to at most `end`, and returns the total after them.
///
/// Items are made and stored in coalesced rows. Between the two, each thread scans neighbouring weights in `staged`.
/// `before` gives the total before the block. In the last thread its argument is the block's own total.
#[restrict(amp)]
#[allow(clippy::too_many_arguments, reason = "each closure is a type of its own")]
pub(super) fn scan_block<T: Element, A: Element, const ITEMS: usize>(
    t: Thread,
    staged: &mut TileView<A>,
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    weight: impl Fn(T) -> A,
    identity: A,
    op: impl Fn(A, A) -> A,
    before: impl Fn(A) -> A,
    store: impl Fn(usize, T, (A, A)),
) -> A {
    let first = start + t.local;
    let values: [Option<T>; ITEMS] = array::from_fn(|k| {
        let i = first + k * THREADS;
        if i < end { item(i) } else { None }
    });
    let _: [(); ITEMS] = array::from_fn(|k| staged[k * THREADS + t.local] = values[k].map_or(identity, &weight));
    t.wait();

    let weights: [A; ITEMS] = array::from_fn(|k| staged[t.local * ITEMS + k]);
    let own = fold((1, ITEMS), |k| Some(weights[k]), weights[0], &op);
    let within = t.exclusive_scan(own, identity, &op);
    let mut total = op(before(op(within, own)), within);
    let _: [(); ITEMS] = array::from_fn(|k| (staged[t.local * ITEMS + k], total) = (total, op(total, weights[k])));
    if t.local == THREADS - 1 {
        staged[ITEMS * THREADS] = total;
    }
    t.wait();

    // A thread reads only what it writes first for the next block, so that needs no barrier.
    let _: [(); ITEMS] = array::from_fn(|k| {
        let (i, before) = (first + k * THREADS, staged[k * THREADS + t.local]);
        if let Some(value) = values[k] {
            store(i.min(end.saturating_sub(1)), value, (before, op(before, weight(value))));
        }
    });
    staged[ITEMS * THREADS]
}
