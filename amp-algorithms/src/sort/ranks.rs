//! Sorts a *block* of keys by one digit, within a tile. Each thread holds `ITEMS` of them.

use std::array;
use std::ops::Range;

use amp::plumbing::{NARROW, WIDE, is_native};
use amp::{Atomic, Number, TileView, restrict};

use super::digits::{DIGITS, from_words, to_words};
use crate::tiles::{THREADS, Thread, lanes};

/// The items of a thread where tile memory has room for a block of them, and for the counters of narrow subgroups.
pub const MANY_ITEMS: usize = 16;
/// The same for a tile of 16 KiB. An odd stride through tile memory has no bank conflicts.
pub const FEW_ITEMS: usize = 11;

/// An *entry* has its digit above this many bits of position.
const POSITION_BITS: u32 = 12;
/// A thread's 16 counters of nibbles take this many words.
const COUNTER_WORDS: usize = 8;
/// Where the block's total follows those counters.
const TOTAL: usize = (COUNTER_WORDS + 1) * THREADS;

const _: () = assert!(DIGITS == THREADS && TOTAL < FEW_ITEMS * THREADS && MANY_ITEMS * THREADS <= 1 << POSITION_BITS);
const _: () = assert!(THREADS / NARROW / 2 <= MANY_ITEMS);

/// A word for each item of the block. It holds counters and items by turns, and is free after each function here.
pub type Memory = TileView<Atomic<u32>>;

/// Where a block's items go.
#[restrict(amp)]
pub struct Ranks<const ITEMS: usize> {
    /// The place of each of this thread's items in the sorted block.
    pub own: [u32; ITEMS],
    /// How many items have the digit that is this thread's index.
    pub count: u32,
    /// The place of the first of those.
    pub start: u32,
}

/// The positions in the block of the items that this thread ranks. A subgroup that ranks by ballots has neighbours.
#[restrict(amp)]
pub fn positions<const ITEMS: usize>(t: Thread) -> [usize; ITEMS] {
    let has_ballots = const { ITEMS == MANY_ITEMS } && is_native(t.subgroup::<NARROW>());
    in_rows(t, if has_ballots { lanes(t) } else { THREADS })
}

/// Each run of `width` threads has a stretch of the block, and each of them a column of that.
#[restrict(amp)]
pub fn in_rows<const ITEMS: usize>(t: Thread, width: usize) -> [usize; ITEMS] {
    // The `min` changes nothing, but proves each position in bounds.
    let first = t.local / width * (width * ITEMS) + t.local % width;
    array::from_fn(|k| (first + k * width).min(ITEMS * THREADS - 1))
}

/// Equal digits keep the order of their [`positions`].
#[restrict(amp)]
pub fn rank<const ITEMS: usize>(t: Thread, memory: &Memory, digits: [u32; ITEMS]) -> Ranks<ITEMS> {
    if const { ITEMS == MANY_ITEMS } && is_native(t.subgroup::<NARROW>()) {
        if is_native(t.subgroup::<WIDE>()) {
            rank_by_ballots::<ITEMS, WIDE>(t, memory, digits)
        } else {
            rank_by_ballots::<ITEMS, NARROW>(t, memory, digits)
        }
    } else {
        rank_by_nibbles(t, memory, digits)
    }
}

/// Moves each item to its rank, and gives this thread those at `places`.
#[restrict(amp)]
pub fn exchange<K: Number, const ITEMS: usize>(
    t: Thread,
    memory: &Memory,
    mut items: [K; ITEMS],
    ranks: [u32; ITEMS],
    places: [usize; ITEMS],
) -> [K; ITEMS] {
    let [mut low, mut high] = [[0; ITEMS]; 2];
    for k in 0..ITEMS {
        [low[k], high[k]] = to_words(items[k]);
    }
    low = exchange_words(t, memory, low, ranks, places);
    if const { size_of::<K>() == 8 } {
        high = exchange_words(t, memory, high, ranks, places);
    }
    for k in 0..ITEMS {
        items[k] = from_words([low[k], high[k]]);
    }
    items
}

/// The same for positions in the block.
#[restrict(amp)]
pub fn exchange_positions<const ITEMS: usize>(
    t: Thread,
    memory: &Memory,
    positions: [usize; ITEMS],
    ranks: [u32; ITEMS],
    places: [usize; ITEMS],
) -> [usize; ITEMS] {
    let words = exchange_words(t, memory, positions.map(|position| position as u32), ranks, places);
    // The remainder changes nothing, but shows how large a position can be.
    words.map(|word| word as usize % (1 << POSITION_BITS))
}

#[restrict(amp)]
fn exchange_words<const ITEMS: usize>(
    t: Thread,
    memory: &Memory,
    mut words: [u32; ITEMS],
    ranks: [u32; ITEMS],
    places: [usize; ITEMS],
) -> [u32; ITEMS] {
    for k in 0..ITEMS {
        memory[(ranks[k] as usize).min(ITEMS * THREADS - 1)].store(words[k]);
    }
    t.tile_memory_barrier();
    for k in 0..ITEMS {
        words[k] = memory[places[k]].load();
    }
    t.tile_memory_barrier();
    words
}

/// Each subgroup counts its digits, a row of items at a time. Two subgroups share a word of counters.
#[restrict(amp)]
fn rank_by_ballots<const ITEMS: usize, const W: usize>(
    t: Thread,
    memory: &Memory,
    digits: [u32; ITEMS],
) -> Ranks<ITEMS> {
    let rows = const { THREADS / W / 2 };
    let counter = |digit: u32| &memory[t.local / W / 2 * DIGITS + digit as usize % DIGITS];
    let half = (t.local / W % 2 * 16) as u32;
    for row in 0..rows {
        memory[row * DIGITS + t.local].store(0);
    }
    t.tile_memory_barrier();

    let mut own = [0; ITEMS];
    for k in 0..ITEMS {
        own[k] = count_row::<W>(t, counter(digits[k]), half, digits[k]);
    }
    t.tile_memory_barrier();

    // Each counter becomes the rank of its subgroup's first item with that digit.
    let pairs = (0..rows).fold(0u32, |pairs, row| pairs.wrapping_add(memory[row * DIGITS + t.local].load()));
    let count = (pairs & 0xffff) + (pairs >> 16);
    let start = sum_before(t, count);
    let mut next = start;
    for row in 0..rows {
        let pair = memory[row * DIGITS + t.local].load();
        let middle = next.wrapping_add(pair & 0xffff);
        memory[row * DIGITS + t.local].store(middle << 16 | next);
        next = middle.wrapping_add(pair >> 16);
    }
    t.tile_memory_barrier();
    for k in 0..ITEMS {
        own[k] = own[k].wrapping_add(counter(digits[k]).load() >> half & 0xffff);
    }
    t.tile_memory_barrier();
    Ranks { own, count, start }
}

/// The lanes with one digit find each other by a ballot on each of its bits, and the first of them counts for all.
///
/// Gives how many of the subgroup's items come before this one and have its digit.
#[restrict(amp)]
fn count_row<const W: usize>(t: Thread, counter: &Atomic<u32>, half: u32, digit: u32) -> u32 {
    let subgroup = t.subgroup::<W>();
    let mut peers = u32::MAX >> (32 - W);
    for bit in 0..8u32 {
        // All ones if the bit is set.
        let own = (digit << (31 - bit)) as i32 >> 31;
        peers &= !(subgroup.ballot(own != 0) ^ own as u32);
    }
    let earlier = (peers & !(u32::MAX << subgroup.lane())).count_ones();
    let counted = if earlier == 0 { counter.fetch_add(peers.count_ones() << half) } else { 0 };
    (subgroup.shuffle(counted, peers.trailing_zeros() as usize % W) >> half & 0xffff).wrapping_add(earlier)
}

/// The sum of the counts of the threads before this one.
#[restrict(amp)]
pub fn sum_before(t: Thread, count: u32) -> u32 {
    t.exclusive_scan(count, 0, u32::wrapping_add)
}

/// With no subgroups, the tile sorts entries by each half of their digits.
#[restrict(amp)]
fn rank_by_nibbles<const ITEMS: usize>(t: Thread, memory: &Memory, digits: [u32; ITEMS]) -> Ranks<ITEMS> {
    let places = in_rows::<ITEMS>(t, THREADS);
    let count = count_digits(t, memory, 0..ITEMS, |k| digits[k] as usize);
    let (mut ranks, mut positions) = ([0; ITEMS], [0; ITEMS]);
    for k in 0..ITEMS {
        ranks[k] = places[k] as u32;
        memory[places[k]].store(digits[k] << POSITION_BITS | ranks[k]);
    }
    t.tile_memory_barrier();
    for half in 0..2 {
        sort_by_nibble::<ITEMS>(t, memory, POSITION_BITS + 4 * half);
    }
    // Each place tells the position of its entry where that has gone.
    for k in 0..ITEMS {
        positions[k] = memory[places[k]].load() % (1 << POSITION_BITS);
    }
    t.tile_memory_barrier();
    let own = exchange_words(t, memory, ranks, positions, places);
    Ranks { own, count, start: sum_before(t, count) }
}

/// Each thread gives the digit of each of its items. It learns how many in the tile are its own index.
#[restrict(amp)]
pub fn count_digits(
    t: Thread,
    memory: &Memory,
    Range { start, end }: Range<usize>,
    digit: impl Fn(usize) -> usize,
) -> u32 {
    memory[t.local].store(0);
    t.tile_memory_barrier();
    for item in start..end {
        memory[digit(item) % DIGITS].fetch_add(1);
    }
    t.tile_memory_barrier();
    let count = memory[t.local].load();
    t.tile_memory_barrier();
    count
}

/// Sorts the entries stably by the four bits from `bit` up.
///
/// While the entries are in registers, their memory holds a counter for each thread and nibble. The nibbles `n` and
/// `n + 8` share a word, so that one scan of the words ranks both.
#[restrict(amp)]
fn sort_by_nibble<const ITEMS: usize>(t: Thread, memory: &Memory, bit: u32) {
    // A gap after every eight words keeps the threads that each scan eight in different banks.
    let word = |row: usize| row * THREADS + t.local + (row * THREADS + t.local) / COUNTER_WORDS;
    let counter = |entry: u32| (word((entry >> bit) as usize % COUNTER_WORDS), (entry >> bit & 8) * 2);

    let [mut own, mut ranks] = [[0; ITEMS]; 2];
    for k in 0..ITEMS {
        own[k] = memory[t.local * ITEMS + k].load();
    }
    t.tile_memory_barrier();
    for row in 0..COUNTER_WORDS {
        memory[word(row)].store(0);
    }
    for k in 0..ITEMS {
        let (word, half) = counter(own[k]);
        ranks[k] = memory[word].fetch_add(1 << half);
    }
    t.tile_memory_barrier();

    let counts: [u32; COUNTER_WORDS] = array::from_fn(|k| memory[t.local * (COUNTER_WORDS + 1) + k].load());
    let add = |a: u32, b: u32| a.wrapping_add(b);
    let mut total = sum_before(t, counts.into_iter().fold(0, add));
    for k in 0..COUNTER_WORDS {
        memory[t.local * (COUNTER_WORDS + 1) + k].store(total);
        total = add(total, counts[k]);
    }
    if t.local == THREADS - 1 {
        memory[TOTAL].store(total);
    }
    t.tile_memory_barrier();

    // The high halves rank after all that the low halves count.
    let all_low = memory[TOTAL].load() << 16;
    for k in 0..ITEMS {
        let (word, half) = counter(own[k]);
        ranks[k] = add(add(memory[word].load(), ranks[k]), all_low) >> half & 0xffff;
    }
    t.tile_memory_barrier();
    for k in 0..ITEMS {
        memory[(ranks[k] as usize).min(ITEMS * THREADS - 1)].store(own[k]);
    }
    t.tile_memory_barrier();
}
