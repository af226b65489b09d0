//! Scans in which a tile takes a span.

use std::array;

use super::{THREADS, tiles};
use crate::algorithms::launch::{Promises, launch_tiles};
use crate::algorithms::plan::Spans;
use crate::algorithms::reduce::fold;
use crate::{Array, Element, Fn1, Fn2, Fn4, Result, Tile1, TiledIndex, amp};

/// How many items a thread takes at a time. It is odd, so that threads which each walk their own meet no bank conflicts.
const fn items<A: Element>() -> usize {
    match A::TYPE.device_size {
        ..=4 => 7,
        5..=12 => 3,
        _ => 1,
    }
}

pub fn scan_block<A: Element>() -> usize {
    items::<A>() * THREADS
}

pub fn totals_to_starts<A: Element>(totals: &mut Array<A>, identity: A, op: impl Fn2<A, A, A>) -> Result<()> {
    let last = totals.len() - 1;
    let each = last.div_ceil(THREADS);
    let scan = amp!(|t: TiledIndex<Tile1<THREADS>>| {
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
    launch_tiles(Promises::default(), tiles::<THREADS>(1), scan)
}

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

/// Items are made and stored in coalesced rows. Between the two, each thread scans neighbouring weights in tile memory.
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
    let scan = amp!(|t: TiledIndex<Tile1<THREADS>>| {
        let mut staged = t.scratch::<A, 1>([ITEMS * THREADS + 1]);
        let ((start, end), mut carried, limit) = (spans.bounds(t.tile), starts[t.tile], starts[t.tile + 1]);
        for round in 0..end.saturating_sub(start).div_ceil(ITEMS * THREADS) {
            let first = start + round * (ITEMS * THREADS) + t.local;
            let values: [Option<T>; ITEMS] = array::from_fn(|k| {
                let i = first + k * THREADS;
                if i < end { item(i) } else { None }
            });
            for k in 0..ITEMS {
                staged[k * THREADS + t.local] = values[k].map_or(identity, &weight);
            }
            t.wait();

            let weights: [A; ITEMS] = array::from_fn(|k| staged[t.local * ITEMS + k]);
            let own = fold((1, ITEMS), |k| Some(weights[k]), weights[0], &op);
            let mut total = op(carried, t.exclusive_scan(own, identity, &op));
            for k in 0..ITEMS {
                staged[t.local * ITEMS + k] = total;
                total = op(total, weights[k]);
            }
            if t.local == THREADS - 1 {
                staged[ITEMS * THREADS] = total;
            }
            t.wait();

            // A thread reads only what it writes first in the next round, so that needs no barrier.
            for k in 0..ITEMS {
                let (i, before) = (first + k * THREADS, staged[k * THREADS + t.local]);
                if let Some(value) = values[k] {
                    store(i.min(end.saturating_sub(1)), value, (before, op(before, weight(value))), limit);
                }
            }
            carried = staged[ITEMS * THREADS];
        }
    });
    launch_tiles(promises, tiles::<THREADS>(spans.count()), scan)
}
