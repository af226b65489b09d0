//! The Onesweep radix sort of Adinets and Merrill, which reads the keys once for each byte.
//!
//! One launch counts the digits of every byte. Then, for each byte, a tile sorts a block and publishes how many of
//! each digit it has. It *looks back* at what earlier blocks have published, to learn where its keys go. An earlier
//! tile may not be running, so after a few tries it counts that block itself.

use std::array;

use amp::plumbing::{ElementType, Launch};
use amp::{Array, Atomic, AtomicView, Element, Number, Result, ViewMut, amp, restrict};

use super::digits::{DIGITS, key_digit};
use super::ranks::{
    FEW_ITEMS, MANY_ITEMS, Memory, Ranks, count_digits, exchange, exchange_positions, in_rows, positions, rank,
    sum_before,
};
use super::{Pairs, each_byte};
use crate::plan::Plan;
use crate::tiles::{THREADS, Thread, clear, next_block, tiles, visit_strided};

/// A *status* is 0 until its block publishes. It is then the block's count plus 1, and later this plus the count up to
/// the block's end. Each is greater than the last, so they may be published in any order.
const PREFIX: u32 = (MANY_ITEMS * THREADS) as u32 + 2;

/// With more keys, a status might not fit.
pub const MAX_LEN: usize = (u32::MAX - 2 * PREFIX) as usize;

/// The *board* has a row of words for each byte's counts, and one with a ticket for each byte.
const TICKETS: usize = 8;
/// Then come a row of statuses for each block, and a second such set. A pass clears the set that the next will use.
const STATUSES: usize = TICKETS + 1;

/// A block of [`MANY_ITEMS`], and room for the rest.
const ROOMY_TILE_BYTES: usize = 24 << 10;

pub(super) fn sort<K: Number, V: Element, const PAIRS: bool>(plan: &Plan, pairs: Pairs<K, V>) -> Result<()> {
    if plan.max_tile_bytes >= ROOMY_TILE_BYTES {
        sort_blocks::<K, V, PAIRS, MANY_ITEMS>(plan, pairs)
    } else {
        sort_blocks::<K, V, PAIRS, FEW_ITEMS>(plan, pairs)
    }
}

/// Whether a thread can hold a value for each of its keys.
const fn is_small<V: Element>() -> bool {
    ElementType::of::<V>().device_size() <= 8
}

fn sort_blocks<K: Number, V: Element, const PAIRS: bool, const ITEMS: usize>(
    plan: &Plan,
    pairs: Pairs<K, V>,
) -> Result<()> {
    let blocks = pairs.keys.len().div_ceil(ITEMS * THREADS);
    if const { is_small::<V>() } && blocks == 1 {
        return sort_in_one_tile::<K, V, PAIRS, ITEMS>(pairs);
    }
    let mut board: Array<u32> = plan.scratch((STATUSES + 2 * blocks) * DIGITS)?;
    clear(&mut board, (STATUSES + blocks) * DIGITS)?;
    count_all_digits(plan, &pairs.keys, &mut board)?;
    each_byte(plan, pairs, |from, to, byte| distribute::<K, V, PAIRS, ITEMS>(plan, &mut board, from, to, byte))
}

fn sort_in_one_tile<K: Number, V: Element, const PAIRS: bool, const ITEMS: usize>(pairs: Pairs<K, V>) -> Result<()> {
    let Pairs { mut keys, mut values } = pairs;
    let last = keys.len() - 1;
    let sort = amp!(|t: Thread| {
        let memory = t.tile_view::<Atomic<u32>, 1>([ITEMS * THREADS]);
        let places = positions::<ITEMS>(t);
        let mut own = gather(&keys, 0, places);
        let mut sources = places;
        for byte in 0..const { size_of::<K>() as u32 } {
            let ranks = rank(t, &memory, digits(own, byte, 0, places, last)).own;
            own = exchange(t, &memory, own, ranks, places);
            if const { PAIRS } {
                sources = exchange_positions(t, &memory, sources, ranks, places);
            }
        }
        if const { PAIRS && is_small::<V>() } {
            let moved = gather(&values, 0, sources);
            t.barrier();
            store_own(&mut values, moved, places);
        }
        t.barrier();
        store_own(&mut keys, own, places);
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(1), sort)
}

/// The elements at `first` plus each position. One that is past the end gives the last.
#[restrict(amp)]
fn gather<T: Element, const ITEMS: usize>(from: &ViewMut<T>, first: usize, positions: [usize; ITEMS]) -> [T; ITEMS] {
    array::from_fn(|k| from[(first + positions[k]).min(from.len().saturating_sub(1))])
}

#[restrict(amp)]
fn scatter<T: Element, const ITEMS: usize>(to: &mut ViewMut<T>, items: [T; ITEMS], targets: [usize; ITEMS]) {
    let last = to.len().saturating_sub(1);
    for k in 0..ITEMS {
        // The `min` changes nothing, but proves the target in bounds.
        to[targets[k].min(last)] = items[k];
    }
}

/// Stores each item whose place exists.
#[restrict(amp)]
fn store_own<T: Element, const ITEMS: usize>(to: &mut ViewMut<T>, items: [T; ITEMS], places: [usize; ITEMS]) {
    for k in 0..ITEMS {
        let place = places[k];
        if place < to.len() {
            to[place] = items[k];
        }
    }
}

#[restrict(amp)]
fn at_most<const ITEMS: usize>(places: [usize; ITEMS], last: usize) -> [usize; ITEMS] {
    places.map(|place| place.min(last))
}

/// A key that is past the end sorts last, and so stays there.
#[restrict(amp)]
fn digits<K: Number, const ITEMS: usize>(
    keys: [K; ITEMS],
    byte: u32,
    first: usize,
    positions: [usize; ITEMS],
    last: usize,
) -> [u32; ITEMS] {
    array::from_fn(|k| {
        key_digit(keys[k], byte) as u32 | if first + positions[k] <= last { 0 } else { DIGITS as u32 - 1 }
    })
}

fn count_all_digits<K: Number>(plan: &Plan, keys: &ViewMut<K>, board: &mut Array<u32>) -> Result<()> {
    let chunks = plan.tile_chunks(1, keys.len(), 16 * THREADS);
    let board = board.atomic();
    let count = amp!(|t: Thread| {
        // With a few counters for each digit, equal keys contend less.
        let (bytes, copies) = const { (size_of::<K>(), 8 / size_of::<K>()) };
        let own = t.tile_view::<Atomic<u32>, 3>([bytes, DIGITS, copies]);
        let count = |key: K| {
            for byte in 0..bytes {
                own[[byte, key_digit(key, byte as u32), t.local % copies]].fetch_add(1);
            }
        };
        visit_strided(t, chunks.range(t.tile), |i| Some(keys[i]), count);
        t.tile_memory_barrier();
        for byte in 0..bytes {
            let count = (0..copies).fold(0u32, |count, copy| count.wrapping_add(own[[byte, t.local, copy]].load()));
            board[byte * DIGITS + t.local].fetch_add(count);
        }
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(chunks.count()), count)
}

fn distribute<K: Number, V: Element, const PAIRS: bool, const ITEMS: usize>(
    plan: &Plan,
    board: &mut Array<u32>,
    Pairs { keys, values }: Pairs<K, V>,
    Pairs { keys: mut sorted_keys, values: mut sorted_values }: Pairs<K, V>,
    byte: u32,
) -> Result<()> {
    let last = keys.len() - 1;
    let blocks = keys.len().div_ceil(ITEMS * THREADS);
    let [own_set, next_set] = [byte, byte + 1].map(|byte| STATUSES + byte as usize % 2 * blocks);
    let max_spins = plan.max_spins();
    let board = board.atomic();
    let distribute = amp!(|t: Thread| {
        let memory = t.tile_view::<Atomic<u32>, 1>([ITEMS * THREADS]);
        let block = next_block(t, &board[TICKETS * DIGITS + byte as usize], blocks);
        let (first, positions) = (block * (ITEMS * THREADS), positions::<ITEMS>(t));
        let own = gather(&keys, first, positions);
        let in_all_blocks = board[byte as usize * DIGITS + t.local].load();
        let Ranks { own: ranks, count, start } = rank(t, &memory, digits(own, byte, first, positions, last));
        board[(own_set + block) * DIGITS + t.local].fetch_max(count.wrapping_add(1));
        board[(next_set + block) * DIGITS + t.local].store(0);

        // Neighbouring threads now take neighbouring keys of the sorted block, so that their stores coalesce. Past its end
        // they store the last again, since a guard would keep the loads of values from overlapping.
        let places = at_most(in_rows::<ITEMS>(t, THREADS), last.saturating_sub(first));
        let sorted = exchange(t, &memory, own, ranks, places);
        let sources =
            if const { PAIRS } { exchange_positions(t, &memory, positions, ranks, places) } else { positions };

        let less = sum_before(t, in_all_blocks);
        let count_of = |block: usize| count_block::<K, ITEMS>(t, &memory, &keys, block, byte);
        let before = look_back(t, board, own_set, (block, blocks), max_spins, count_of);
        board[(own_set + block) * DIGITS + t.local].fetch_max(before.wrapping_add(count).wrapping_add(PREFIX));
        memory[t.local].store(less.wrapping_add(before).wrapping_sub(start));
        t.tile_memory_barrier();

        let mut targets = places;
        for k in 0..ITEMS {
            targets[k] = memory[key_digit(sorted[k], byte)].load().wrapping_add(places[k] as u32) as usize;
        }
        scatter(&mut sorted_keys, sorted, targets);
        if const { PAIRS && is_small::<V>() } {
            scatter(&mut sorted_values, gather(&values, first, sources), targets);
        } else if const { PAIRS } {
            for k in 0..ITEMS {
                scatter(&mut sorted_values, gather(&values, first, [sources[k]]), [targets[k]]);
            }
        }
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(blocks), distribute)
}

/// How many of a block's keys have the digit that is this thread's index.
#[restrict(amp)]
fn count_block<K: Number, const ITEMS: usize>(
    t: Thread,
    memory: &Memory,
    keys: &ViewMut<K>,
    block: usize,
    byte: u32,
) -> u32 {
    let first = block * (ITEMS * THREADS) + t.local * ITEMS;
    count_digits(t, memory, first..(first + ITEMS).min(keys.len()), |i| key_digit(keys[i], byte))
}

/// How many keys in the blocks before `block` have the digit that is this thread's index.
#[restrict(amp)]
fn look_back(
    t: Thread,
    board: AtomicView<u32>,
    set: usize,
    (block, blocks): (usize, usize),
    max_spins: usize,
    count_of: impl Fn(usize) -> u32,
) -> u32 {
    // The `min` changes nothing, but proves that the block exists.
    let last_of = |missing: usize| missing.min(blocks).saturating_sub(1);
    // `before` counts the blocks in `missing..block`.
    let mut missing = block;
    let mut before = 0u32;
    for _ in 0..blocks {
        let mut tries = max_spins;
        for _ in 0..blocks + max_spins {
            if missing == 0 || tries == 0 {
                break;
            }
            let status = board[(set + last_of(missing)) * DIGITS + t.local].load();
            if status == 0 {
                tries = tries.saturating_sub(1);
            } else {
                before = before.wrapping_add(status.wrapping_sub(if status >= PREFIX { PREFIX } else { 1 }));
                missing = if status >= PREFIX { 0 } else { last_of(missing) };
            }
        }
        let stalled = t.reduce(missing, usize::max);
        if stalled == 0 {
            break;
        }
        let count = count_of(last_of(stalled));
        board[(set + last_of(stalled)) * DIGITS + t.local].fetch_max(count.wrapping_add(1));
        if missing == stalled {
            before = before.wrapping_add(count);
            missing = last_of(stalled);
        }
    }
    before
}
