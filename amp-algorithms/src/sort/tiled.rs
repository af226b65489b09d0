//! One byte of a radix sort, in which a tile takes a chunk.
//!
//! A tile sorts each block of its chunk in tile memory first, so that keys with one digit are stored side by side. It
//! sorts only *entries*, each a digit and a position in the block, so keys and values may be of any size.

use std::array;
use std::ops::Range;

use amp::plumbing::Launch;
use amp::{Array, Atomic, Element, Number, Result, TileView, ViewMut, amp, restrict};

use super::Pairs;
use super::digits::{DIGITS, key_digit};
use crate::plan::Chunks;
use crate::tiles::{THREADS, Thread, tiles};

/// How many entries a thread takes. An odd stride through tile memory has no bank conflicts.
const ITEMS: usize = 11;
pub const BLOCK: usize = ITEMS * THREADS;

/// An entry has its digit above this many bits of position.
const POSITION_BITS: u32 = 12;

/// A thread's 16 counters take this many words.
const COUNTER_WORDS: usize = 8;

/// Where the block's total follows the counters.
const TOTAL: usize = (COUNTER_WORDS + 1) * THREADS;

const _: () = assert!(DIGITS == THREADS && TOTAL < BLOCK && BLOCK <= 1 << POSITION_BITS);

pub fn count_digits<K: Number>(
    chunks: Chunks,
    keys: &ViewMut<K>,
    byte: u32,
    counts: &mut Array<[u32; DIGITS]>,
) -> Result<()> {
    let count = amp!(|t: Thread| {
        let own = t.tile_static::<[[Atomic<u32>; 4]; DIGITS]>();
        let Range { start, end } = chunks.range(t.tile);
        for round in 0..end.saturating_sub(start).div_ceil(BLOCK) {
            for k in 0..ITEMS {
                let i = start + round * BLOCK + k * THREADS + t.local;
                if i < end {
                    own[key_digit(keys[i], byte)][t.local % 4].fetch_add(1);
                }
            }
        }
        t.tile_memory_barrier();
        counts[t.tile][t.local] = (0..4).fold(0u32, |count, copy| count.wrapping_add(own[t.local][copy].load()));
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(chunks.count()), count)
}

pub(super) fn distribute<K: Number, V: Element, const PAIRS: bool>(
    chunks: Chunks,
    starts: &Array<u32>,
    Pairs { keys, values }: Pairs<K, V>,
    Pairs { keys: mut sorted_keys, values: mut sorted_values }: Pairs<K, V>,
    byte: u32,
) -> Result<()> {
    let distribute = amp!(|t: Thread| {
        let mut entries = t.tile_scratch::<u32, 1>([BLOCK]);
        // For each digit: where its next key goes, and what to add to an entry's rank in this block to get there.
        let mut next = t.tile_scratch::<u32, 1>([DIGITS]);
        let mut shift = t.tile_scratch::<u32, 1>([DIGITS]);
        next[t.local] = starts[t.local * chunks.per_row + t.tile];
        let Range { start, end } = chunks.range(t.tile);
        for round in 0..end.saturating_sub(start).div_ceil(BLOCK) {
            let first = start + round * BLOCK;
            let len = end.saturating_sub(first).min(BLOCK);
            for k in 0..ITEMS {
                // What lies past the end sorts last.
                let position = k * THREADS + t.local;
                let i = first + k * THREADS + t.local;
                let digit = if i < end { key_digit(keys[i], byte) } else { DIGITS - 1 };
                entries[position] = (digit as u32) << POSITION_BITS | position as u32;
            }
            t.tile_memory_barrier();
            for half in 0..2 {
                sort_by_nibble(t, &mut entries, POSITION_BITS + 4 * half);
            }

            let own: [u32; ITEMS] = array::from_fn(|k| entries[k * THREADS + t.local]);
            for k in 0..ITEMS {
                let rank = k * THREADS + t.local;
                let digit = entry_digit(own[k]);
                if rank == 0 || entry_digit(entries[rank.saturating_sub(1)]) != digit {
                    shift[digit] = next[digit].wrapping_sub(rank as u32);
                }
            }
            t.tile_memory_barrier();
            for k in 0..ITEMS {
                let rank = k * THREADS + t.local;
                let digit = entry_digit(own[k]);
                if rank < len {
                    let from = (first + (own[k] % (1 << POSITION_BITS)) as usize).min(end.saturating_sub(1));
                    let to = shift[digit].wrapping_add(rank as u32);
                    sorted_keys[to as usize] = keys[from];
                    if const { PAIRS } {
                        sorted_values[to as usize] = values[from];
                    }
                    if rank + 1 == len || entry_digit(entries[(rank + 1).min(BLOCK - 1)]) != digit {
                        next[digit] = to.wrapping_add(1);
                    }
                }
            }
            t.tile_memory_barrier();
        }
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(chunks.count()), distribute)
}

#[restrict(amp)]
fn entry_digit(entry: u32) -> usize {
    (entry >> POSITION_BITS) as usize % DIGITS
}

/// Sorts the entries stably by the four bits from `bit` up.
///
/// While the entries are in registers, their memory holds a counter for each thread and nibble. The nibbles `n` and
/// `n + 8` share a word, so that one scan of the words ranks both.
#[restrict(amp)]
fn sort_by_nibble(t: Thread, memory: &mut TileView<u32>, bit: u32) {
    // A gap after every eight words keeps the threads that each scan eight in different banks.
    let word = |row: usize| row * THREADS + t.local + (row * THREADS + t.local) / COUNTER_WORDS;
    let counter = |entry: u32| (word((entry >> bit) as usize % COUNTER_WORDS), (entry >> bit & 8) * 2);

    let own: [u32; ITEMS] = array::from_fn(|k| memory[t.local * ITEMS + k]);
    t.tile_memory_barrier();
    for row in 0..COUNTER_WORDS {
        memory[word(row)] = 0;
    }
    let among_own: [u32; ITEMS] = array::from_fn(|k| {
        let (word, half) = counter(own[k]);
        let before = memory[word];
        memory[word] = before.wrapping_add(1 << half);
        before
    });
    t.tile_memory_barrier();

    let counts: [u32; COUNTER_WORDS] = array::from_fn(|k| memory[t.local * (COUNTER_WORDS + 1) + k]);
    let add = |a: u32, b: u32| a.wrapping_add(b);
    let mut total = t.exclusive_scan(counts.into_iter().fold(0, add), 0, add);
    for k in 0..COUNTER_WORDS {
        memory[t.local * (COUNTER_WORDS + 1) + k] = total;
        total = add(total, counts[k]);
    }
    if t.local == THREADS - 1 {
        memory[TOTAL] = total;
    }
    t.tile_memory_barrier();

    // The high halves rank after all that the low halves count.
    let all_low = memory[TOTAL] << 16;
    let ranks: [u32; ITEMS] = array::from_fn(|k| {
        let (word, half) = counter(own[k]);
        add(add(memory[word], among_own[k]), all_low) >> half & 0xffff
    });
    t.tile_memory_barrier();
    for k in 0..ITEMS {
        memory[(ranks[k] as usize).min(BLOCK - 1)] = own[k];
    }
    t.tile_memory_barrier();
}
