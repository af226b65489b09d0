//! Reductions in which a tile takes a span, a block or a segment.

use super::{FEW_THREADS, tiles};
use crate::algorithms::launch::{Promises, filling, launch_on_device};
use crate::algorithms::plan::Spans;
use crate::algorithms::runs::fold;
use crate::algorithms::segments::{BLOCK, is_within_a_segment, segment_total};
use crate::{Array, Element, Fn1, Fn2, Integer, Result, Tile1, TiledIndex, View, ViewMut};
use crate::{amp, restrict};

/// How many loads a thread has in flight. In order, they are neighbours: 32 bytes of words, which a GPU fetches as one.
const ITEMS: usize = 8;

pub fn reduce_spans<T: Element, const N: usize, const COMMUTES: bool>(
    spans: Spans,
    item: impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    mut out: ViewMut<T>,
) -> Result<()> {
    let promises = filling(&out);
    let reduce = amp!(|t: TiledIndex<Tile1<N>>| {
        let bounds = spans.bounds(t.tile);
        let total = if const { COMMUTES } {
            let mut own = identity;
            visit_strided(t, bounds, &item, |value| own = op(own, value));
            t.reduce(own, &op)
        } else {
            fold_in_order(t, bounds, &item, identity, &op)
        };
        if t.local == 0 {
            out[t.tile] = total;
        }
    });
    launch_on_device(promises, tiles::<N>(spans.count()), reduce)
}

pub fn reduce_blocks<T: Element, O: Integer>(
    offsets: &View<O>,
    item: impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    blocks: &mut Array<T>,
) -> Result<()> {
    let domain = tiles::<FEW_THREADS>(blocks.len());
    let reduce = amp!(|t: TiledIndex<Tile1<FEW_THREADS>>| if is_within_a_segment(offsets, t.tile) {
        let total = fold_in_order(t, (t.tile * BLOCK, (t.tile + 1) * BLOCK), &item, identity, &op);
        if t.local == 0 {
            blocks[t.tile] = total;
        }
    });
    launch_on_device(Promises::default(), domain, reduce)
}

pub fn reduce_segments<T: Element, O: Integer>(
    offsets: &View<O>,
    len: usize,
    item: impl Fn1<usize, Option<T>>,
    blocks: &Array<T>,
    identity: T,
    op: impl Fn2<T, T, T>,
    mut out: ViewMut<T>,
) -> Result<()> {
    let (promises, domain) = (filling(&out), tiles::<FEW_THREADS>(out.len()));
    let reduce = amp!(|t: TiledIndex<Tile1<FEW_THREADS>>| {
        let of_items = |bounds| fold_in_order(t, bounds, &item, identity, &op);
        let of_blocks = |bounds| fold_in_order(t, bounds, |block| Some(blocks[block]), identity, &op);
        let total = segment_total(offsets, t.tile, len, of_items, of_blocks, &op);
        if t.local == 0 {
            out[t.tile] = total;
        }
    });
    launch_on_device(promises, domain, reduce)
}

/// Calls `each` with this thread's share of the items. Every load is a coalesced vector, so `start` is a multiple of 4.
#[restrict(amp)]
pub(super) fn visit_strided<T: Element, const N: usize>(
    t: TiledIndex<Tile1<N>>,
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    mut each: impl FnMut(T),
) {
    let rounds = end.saturating_sub(start) / (ITEMS * N);
    for round in 0..rounds {
        // The `min` and the rounding change nothing, but show that the whole round is in bounds and aligned.
        let first = (start + round * (ITEMS * N)).min(end.saturating_sub(ITEMS * N)) / 4 * 4 + 4 * t.local;
        let items: [Option<T>; ITEMS] = std::array::from_fn(|k| item(first + (k / 4 * 4 * N + k % 4)));
        for item in items {
            let Some(value) = item else { continue };
            each(value);
        }
    }
    let rest = start + rounds * (ITEMS * N) + t.local;
    for k in 0..ITEMS {
        let i = rest + k * N;
        if i < end
            && let Some(value) = item(i)
        {
            each(value);
        }
    }
}

#[restrict(amp)]
fn fold_in_order<T: Element, const N: usize>(
    t: TiledIndex<Tile1<N>>,
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let mut total = identity;
    for round in 0..end.saturating_sub(start).div_ceil(ITEMS * N) {
        let first = start + round * (ITEMS * N);
        let own = if first + ITEMS * N <= end {
            let first = first.min(end.saturating_sub(ITEMS * N)) + t.local * ITEMS;
            fold((0, ITEMS), |k| item(first + k), identity, &op)
        } else {
            let each = end.saturating_sub(first).div_ceil(N).min(ITEMS);
            fold((first + t.local * each, (first + (t.local + 1) * each).min(end)), &item, identity, &op)
        };
        total = op(total, t.reduce(own, &op));
    }
    total
}
