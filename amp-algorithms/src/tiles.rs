//! The shapes and loops that a device's kernels share. Each stays within wgpu's default 256 threads and 16 KiB in a tile.

use std::ops::Range;

use amp::{Element, Extent, Tile1, TiledExtent, TiledIndex, restrict};

use crate::serial::with_item;

pub const THREADS: usize = 256;

pub type Thread = TiledIndex<Tile1<THREADS>>;

/// For rows and segments, which are often too short to keep more threads busy.
pub const FEW_THREADS: usize = 64;

/// Below this many items, one thread reduces them faster than a tile does.
pub const MIN_ITEMS: usize = 48;

/// How many loads a thread has in flight. Eight neighbouring words are 32 bytes, which a GPU fetches at once.
const ITEMS: usize = 8;

/// A domain of `count` tiles with `N` threads each.
pub fn tiles<const N: usize>(count: usize) -> TiledExtent<Tile1<N>> {
    Extent::from(count * N).tile::<N>()
}

/// Calls `each` with this thread's share of the items. Every load is a coalesced vector, so `start` is a multiple of 4.
#[restrict(amp)]
pub fn visit_strided<T: Element, const N: usize>(
    t: TiledIndex<Tile1<N>>,
    Range { start, end }: Range<usize>,
    item: impl Fn(usize) -> Option<T>,
    mut each: impl FnMut(T),
) {
    let rounds = end.saturating_sub(start) / (ITEMS * N);
    for round in 0..rounds {
        // The `min` and the rounding change nothing, but prove that the whole round is in bounds and aligned.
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

/// The total of the items, which every thread of the tile gets. Each takes neighbours, so `op` need not commute.
#[restrict(amp)]
pub fn reduce_in_order<T: Element, const N: usize>(
    t: TiledIndex<Tile1<N>>,
    Range { start, end }: Range<usize>,
    item: impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let mut total = identity;
    for round in 0..end.saturating_sub(start).div_ceil(ITEMS * N) {
        let first = start + round * (ITEMS * N);
        let own = if first + ITEMS * N <= end {
            let first = first.min(end.saturating_sub(ITEMS * N)) + t.local * ITEMS;
            fold(0..ITEMS, |k| item(first + k), identity, &op)
        } else {
            let each = end.saturating_sub(first).div_ceil(N).min(ITEMS);
            fold(first + t.local * each..(first + (t.local + 1) * each).min(end), &item, identity, &op)
        };
        total = op(total, t.reduce(own, &op));
    }
    total
}

/// Combines `total` with each item in turn, in one thread of a device.
#[restrict(amp)]
pub fn fold<T: Element>(
    Range { start, end }: Range<usize>,
    item: impl Fn(usize) -> Option<T>,
    mut total: T,
    op: impl Fn(T, T) -> T,
) -> T {
    for i in start..end {
        total = with_item(total, item(i), &op);
    }
    total
}
