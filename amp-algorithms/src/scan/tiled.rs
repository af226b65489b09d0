//! Scans in which a tile takes a chunk.

use std::ops::Range;

use amp::plumbing::Launch;
use amp::{Array, Element, Fn1, Fn2, Fn4, Result, amp};

use super::Scan;
use super::block::{Block, block_len};
use crate::chain::Chain;
use crate::tiles::{THREADS, Thread, fold, tiles};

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
        let &Self { items: Chain { ref item, .. }, ref weight, identity, ref op, ref starts, chunks, .. } = self;
        let scan = amp!(|t: Thread| {
            let len = const { block_len::<T, A>() };
            let Range { start, end } = chunks.range(t.tile);
            let mut carried = if t.tile == 0 { identity } else { starts[t.tile] };
            let limit = starts[t.tile + 1];
            for round in 0..end.saturating_sub(start).div_ceil(len) {
                let block = Block::scan(t, [start + round * len, end], item, weight, identity, op);
                let total = t.broadcast(block.total, THREADS - 1);
                block.store(t, [carried, limit], weight, op, &store);
                carried = op(carried, total);
            }
        });
        launch.run_on_device(tiles::<THREADS>(chunks.count()), scan)
    }
}
