//! A scan of 32-bit integers in one launch, by the "decoupled fallback" of Smith, Levien and Owens.
//!
//! Each tile takes a block and publishes its total. It then looks back, adding up what earlier tiles have published until
//! it meets an inclusive prefix. An earlier tile may not be running, so after a few tries it totals that block itself.
//!
//! How the totals are grouped depends on timing, so floats can't be scanned this way.

use std::ops::Range;

use amp::plumbing::{ElementType, Launch, bit_cast};
use amp::{Array, AtomicView, Element, Fn1, Fn2, Fn4, Result, ViewMut, amp, restrict};

use super::tiled::scan_block;
use crate::chain::Chain;
use crate::plan::{Chunks, Plan};
use crate::tiles::{THREADS, Thread, fold, tiles};

/// Whatever the tuning says, so that the count of tries fits 32 bits.
const MAX_SPINS: usize = 1 << 20;
/// How many items a thread takes. An odd stride through tile memory has no bank conflicts.
const ITEMS: usize = 11;

/// What a block has published. Atomics are relaxed and have 32 bits, so each word is `flag << 16 | half of the total`.
/// It is valid only while both words have the same flag, which is 0 at first.
type Status = [u32; 2];

/// The flag for the total of one block.
const AGGREGATE: u32 = 1;
/// The flag for the total of a block and all before it.
const PREFIX: u32 = 2;

/// The status of each block.
pub struct Statuses(Array<Status>);

/// Whether totals of this type fit in a status.
pub const fn is_word<A: Element>() -> bool {
    ElementType::of::<A>().is_integer() && size_of::<A>() == 4
}

/// Calls `store` for each item. The total at the end of its chunk is not known, so `store` is given `u32::MAX`.
pub fn scan_once<T: Element, A: Element, const FILTERED: bool>(
    plan: &Plan,
    launch: Launch,
    Chain { len, item, .. }: Chain<T, impl Fn1<usize, Option<T>>, FILTERED>,
    weight: impl Fn1<T, A>,
    identity: A,
    op: impl Fn2<A, A, A>,
    store: impl Fn4<usize, T, (A, A), A, ()>,
) -> Result<Statuses> {
    let chunks = Chunks::new(1, len, ITEMS * THREADS);
    let max_spins = plan.tuning.max_spins.min(MAX_SPINS);
    let mut published = Statuses::blank(plan, chunks.count())?;
    let statuses = published.0.atomic();
    let scan = amp!(|t: Thread| {
        let total_of = |block: usize| {
            let Range { start, end } = chunks.range(block);
            let own = start + t.local * ITEMS..(start + (t.local + 1) * ITEMS).min(end);
            t.reduce(fold(own, |i| Some(weight(item(i)?)), identity, &op), &op)
        };
        let before = |total| look_back(t, statuses, max_spins, total, identity, &op, total_of);
        let store = |i, value, totals| store(i, value, totals, bit_cast::<u32, A>(u32::MAX));
        let mut staged = t.tile_scratch::<A, 1>([ITEMS * THREADS + 1]);
        scan_block::<T, A, ITEMS>(t, &mut staged, chunks.range(t.tile), &item, &weight, identity, &op, before, store);
    });
    launch.run_on_device(tiles::<THREADS>(chunks.count()), scan)?;
    Ok(published)
}

impl Statuses {
    #[inline]
    fn blank(plan: &Plan, blocks: usize) -> Result<Self> {
        let mut statuses: Array<Status> = plan.scratch(blocks)?;
        // A launch, since a `fill` would end the compute pass.
        Launch::race_free().run_on_device(blocks, amp!(|block| statuses[block] = [0; 2]))?;
        Ok(Self(statuses))
    }

    /// Writes the total of all the weights to the one element of `out`.
    #[inline]
    pub fn store_total(&self, mut out: ViewMut<u32>) -> Result<()> {
        let statuses = &self.0;
        let last = statuses.len() - 1;
        Launch::race_free().run_on_device(1, amp!(|only| out[only] = total_in(statuses[last])))
    }
}

/// The total of the blocks before this tile's. Only the last thread needs to know `total`, which is of that block.
#[restrict(amp)]
fn look_back<A: Element>(
    t: Thread,
    statuses: AtomicView<Status>,
    max_spins: usize,
    total: A,
    identity: A,
    op: impl Fn(A, A) -> A,
    total_of: impl Fn(usize) -> A,
) -> A {
    // The `min` changes nothing, but proves that the block exists.
    let last_of = |blocks: usize| blocks.saturating_sub(1).min(t.tile);
    let leads = t.local == THREADS - 1;
    // `before` is the total of the blocks in `missing..t.tile`.
    let mut missing = t.tile;
    let mut before = identity;
    let mut shared_missing = t.tile_scratch::<usize, 1>([1]);
    let mut shared_before = t.tile_scratch::<A, 1>([1]);
    if leads {
        publish(statuses, t.tile, AGGREGATE, total);
    }
    for _ in 0..t.tile {
        if leads {
            let mut tries = max_spins;
            for _ in 0..t.tile + max_spins {
                if missing == 0 || tries == 0 {
                    break;
                }
                let found = [statuses[last_of(missing)][0].load(), statuses[last_of(missing)][1].load()];
                let flag = found[0] >> 16;
                if flag == 0 || flag != found[1] >> 16 {
                    tries = tries.saturating_sub(1);
                } else {
                    before = op(bit_cast::<u32, A>(total_in(found)), before);
                    missing = if flag == PREFIX { 0 } else { last_of(missing) };
                }
            }
            shared_missing[0] = missing;
        }
        t.tile_memory_barrier();
        let blocks = shared_missing[0];
        if blocks == 0 {
            break;
        }
        let recomputed = total_of(last_of(blocks));
        if leads {
            missing = last_of(blocks);
            before = op(recomputed, before);
            publish(statuses, last_of(blocks), AGGREGATE, recomputed);
        }
    }
    if leads {
        publish(statuses, t.tile, PREFIX, op(before, total));
        shared_before[0] = before;
    }
    t.tile_memory_barrier();
    shared_before[0]
}

/// Any tile that publishes under one flag has the same total, and the total up to a block replaces that of the block alone.
#[restrict(amp)]
fn publish<A: Element>(statuses: AtomicView<Status>, block: usize, flag: u32, total: A) {
    let total = bit_cast::<A, u32>(total);
    statuses[block][0].fetch_max(flag << 16 | total & 0xffff);
    statuses[block][1].fetch_max(flag << 16 | total >> 16);
}

#[restrict(amp)]
fn total_in(status: Status) -> u32 {
    status[0] & 0xffff | status[1] << 16
}
