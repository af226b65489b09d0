//! The shapes and loops that a device's kernels share. Each stays within wgpu's default 256 threads and 16 KiB in a tile.

use std::array;
use std::ops::Range;

use amp::plumbing::{Launch, NARROW, WIDE, is_native};
use amp::{Array, Atomic, Element, Extent, Result, Tile1, TiledExtent, TiledIndex, amp, restrict};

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

/// The widest of our subgroups that the hardware has, or else 1.
#[restrict(amp)]
pub fn lanes(t: Thread) -> usize {
    match () {
        () if is_native(t.subgroup::<WIDE>()) => WIDE,
        () if is_native(t.subgroup::<NARROW>()) => NARROW,
        () => 1,
    }
}

/// Zeroes the first `len` words. It is a launch, since a `fill` would end the compute pass.
// Inline, so that only a program that uses it builds its kernel.
#[inline]
pub fn clear(words: &mut Array<u32>, len: usize) -> Result<()> {
    Launch::race_free().run_on_device(len, amp!(|i| words[i] = 0))
}

/// Gives tiles the numbers of `blocks` in the order that they start, so that none waits for one that has not.
///
/// `ticket` starts at 0, unless there is one block.
#[restrict(amp)]
pub fn next_block(t: Thread, ticket: &Atomic<u32>, blocks: usize) -> usize {
    let mut shared = t.tile_scratch::<u32, 1>([1]);
    if t.local == 0 {
        shared[0] = ticket.fetch_add(1);
    }
    t.tile_memory_barrier();
    (shared[0] as usize).min(blocks.saturating_sub(1))
}

/// The items at `index(k)` that lie before `end`. They are all made before any is used, so that their loads overlap.
#[restrict(amp)]
fn items_before<T: Element, const COUNT: usize>(
    end: usize,
    item: impl Fn(usize) -> Option<T>,
    index: impl Fn(usize) -> usize,
) -> [Option<T>; COUNT] {
    array::from_fn(|k| {
        let i = index(k);
        if i < end { item(i) } else { None }
    })
}

/// Calls `each` with this thread's share of the items. Every load is a coalesced vector, so `start` is a multiple of 4.
#[restrict(amp)]
#[allow(clippy::manual_flatten, reason = "amp code has no `flatten`")]
pub fn visit_strided<T: Element, const N: usize>(
    t: TiledIndex<Tile1<N>>,
    Range { start, end }: Range<usize>,
    item: impl Fn(usize) -> Option<T>,
    mut each: impl FnMut(T),
) {
    for round in 0..end.saturating_sub(start).div_ceil(ITEMS * N) {
        // The rounding changes nothing, but shows that the vectors are aligned.
        let first = start / 4 * 4 + round * (ITEMS * N) + 4 * t.local;
        for item in items_before::<T, ITEMS>(end, &item, |k| first + (k / 4 * 4 * N + k % 4)) {
            if let Some(value) = item {
                each(value);
            }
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
    // The first thread starts with the items before the first whole vector.
    let aligned = start.div_ceil(4) * 4;
    let mut own = identity;
    if t.local == 0 && start < aligned {
        let head = items_before::<T, 3>(aligned.min(end), &item, |k| start + k);
        own = fold(0..3, |k| head[k], own, &op);
    }
    let mut total = identity;
    for round in 0..end.saturating_sub(aligned).div_ceil(ITEMS * N).max(1) {
        let items = items_before::<T, ITEMS>(end, &item, |k| aligned + round * (ITEMS * N) + t.local * ITEMS + k);
        total = op(total, t.reduce(fold(0..ITEMS, |k| items[k], own, &op), &op));
        own = identity;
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
