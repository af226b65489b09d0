//! Scans in which a tile takes a chunk.

use std::array;
use std::ops::Range;

use amp::plumbing::{ElementType, Launch};
use amp::{Array, Element, Fn1, Fn2, Fn4, Result, TileView, amp, restrict};

use super::Scan;
use crate::chain::Chain;
use crate::tiles::{THREADS, Thread, fold, tiles};

/// How many items a thread takes at a time. An odd stride through tile memory has no bank conflicts.
const fn items<A: Element>() -> usize {
    match ElementType::of::<A>().device_size() {
        ..=4 => 7,
        5..=12 => 3,
        _ => 1,
    }
}

pub fn block_len<A: Element>() -> usize {
    items::<A>() * THREADS
}

/// Scans the chunks' totals in place, in one tile.
pub fn totals_to_starts<A: Element>(totals: &mut Array<A>, identity: A, op: impl Fn2<A, A, A>) -> Result<()> {
    let last = totals.len() - 1;
    let each = last.div_ceil(THREADS);
    let scan = amp!(|t: Thread| {
        let (start, end) = (t.local * each, ((t.local + 1) * each).min(last));
        let own = fold(start..end, |chunk| Some(totals[chunk]), identity, &op);
        let mut total = t.exclusive_scan(own, identity, &op);
        for chunk in start..end {
            (totals[chunk], total) = (total, op(total, totals[chunk]));
        }
        if t.local == THREADS - 1 {
            totals[last] = total;
        }
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(1), scan)
}

impl<T: Element, A: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, A>, O: Fn2<A, A, A>> Scan<T, A, F, W, O> {
    /// [`Self::finish`], with a tile for each chunk.
    pub fn finish_in_tiles(&self, launch: Launch, store: impl Fn4<usize, T, (A, A), A, ()>) -> Result<()> {
        // Only one of these is instantiated.
        if const { items::<A>() == 7 } {
            self.scan_blocks::<7>(launch, store)
        } else if const { items::<A>() == 3 } {
            self.scan_blocks::<3>(launch, store)
        } else {
            self.scan_blocks::<1>(launch, store)
        }
    }

    fn scan_blocks<const ITEMS: usize>(&self, launch: Launch, store: impl Fn4<usize, T, (A, A), A, ()>) -> Result<()> {
        let &Self { items: Chain { ref item, .. }, ref weight, identity, ref op, ref starts, chunks, .. } = self;
        let scan = amp!(|t: Thread| {
            let mut staged = t.tile_scratch::<A, 1>([ITEMS * THREADS + 1]);
            let Range { start, end } = chunks.range(t.tile);
            let mut carried = starts[t.tile];
            let limit = starts[t.tile + 1];
            for round in 0..end.saturating_sub(start).div_ceil(ITEMS * THREADS) {
                let block = start + round * (ITEMS * THREADS)..end;
                let earlier = carried;
                let store = |i, value, totals| store(i, value, totals, limit);
                carried =
                    scan_block::<T, A, ITEMS>(t, &mut staged, block, item, weight, identity, op, |_| earlier, store);
            }
        });
        launch.run_on_device(tiles::<THREADS>(chunks.count()), scan)
    }
}

/// Scans `ITEMS` items for each thread, from `start` to at most `end`, and returns the total after them.
///
/// Items are made and stored in coalesced rows. Between the two, each thread scans neighbouring weights in `staged`.
/// `before` gives the total before the block. In the last thread its argument is the block's own total.
#[restrict(amp)]
#[allow(clippy::too_many_arguments, reason = "each closure is a type of its own")]
pub fn scan_block<T: Element, A: Element, const ITEMS: usize>(
    t: Thread,
    staged: &mut TileView<A>,
    Range { start, end }: Range<usize>,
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
    t.tile_memory_barrier();

    let weights: [A; ITEMS] = array::from_fn(|k| staged[t.local * ITEMS + k]);
    let own = fold(1..ITEMS, |k| Some(weights[k]), weights[0], &op);
    let within = t.exclusive_scan(own, identity, &op);
    let mut total = op(before(op(within, own)), within);
    let _: [(); ITEMS] = array::from_fn(|k| (staged[t.local * ITEMS + k], total) = (total, op(total, weights[k])));
    if t.local == THREADS - 1 {
        staged[ITEMS * THREADS] = total;
    }
    t.tile_memory_barrier();

    // No barrier follows, since each thread reads here just the elements that it will write for the next block.
    let _: [(); ITEMS] = array::from_fn(|k| {
        let i = first + k * THREADS;
        let before = staged[k * THREADS + t.local];
        if let Some(value) = values[k] {
            store(i.min(end.saturating_sub(1)), value, (before, op(before, weight(value))));
        }
    });
    staged[ITEMS * THREADS]
}
