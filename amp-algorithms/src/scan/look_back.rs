//! A scan of 32-bit integers in one launch, by the "decoupled fallback" of Smith, Levien and Owens.
//!
//! Each tile takes a block and publishes its total. It then looks back, adding up what earlier tiles have published until
//! it meets an inclusive prefix. An earlier tile may not be running, so after a few tries it totals that block itself.
//!
//! How the totals are grouped depends on timing, so floats can't be scanned this way.

use amp::plumbing::{ElementType, Launch, bit_cast};
use amp::{Array, AtomicView, Element, Fn1, Fn2, Fn4, Result, amp, restrict};

use super::block::{Block, block_len};
use crate::chain::Chain;
use crate::plan::Plan;
use crate::tiles::{THREADS, Thread, clear, fold, next_block, tiles};

/// How many earlier blocks a tile looks at at once. One at a time, it could not keep up with a large GPU's memory.
const WINDOW: usize = 64;

/// A block's *status* has two words. Atomics are relaxed and have 32 bits, so each word is `flag << 16 | half of the total`.
/// It is valid only while both words have the same flag, which is 0 at first.
const STATUS_WORDS: usize = 2;

/// The flag for the total of one block.
const AGGREGATE: u32 = 1;
/// The flag for the total of a block and all before it.
const PREFIX: u32 = 2;

/// In place of a number of missing blocks, where the search does not end.
const GOES_ON: usize = u32::MAX as usize;

/// Whether totals of this type fit in a status.
pub const fn is_word<A: Element>() -> bool {
    ElementType::of::<A>().is_integer() && size_of::<A>() == 4
}

/// Calls `store` for each item, and `finish` once with the total of all.
///
/// The total at the end of an item's chunk is not known, so `store` is given `u32::MAX`.
#[allow(clippy::too_many_arguments, reason = "each closure is a type of its own")]
pub fn scan_once<T: Element, A: Element, const FILTERED: bool>(
    plan: &Plan,
    launch: Launch,
    Chain { len, item, .. }: Chain<T, impl Fn1<usize, Option<T>>, FILTERED>,
    weight: impl Fn1<T, A>,
    identity: A,
    op: impl Fn2<A, A, A>,
    store: impl Fn4<usize, T, (A, A), A, ()>,
    finish: impl Fn1<A, ()>,
) -> Result<()> {
    let blocks = len.div_ceil(block_len::<T, A>()).max(1);
    let max_spins = plan.max_spins();
    // Each round gains a block or uses up a try.
    let max_rounds = blocks.saturating_mul(max_spins + 1).min(u32::MAX as usize);
    // The statuses, and then the ticket. A single block reads neither.
    let mut board: Array<u32> = plan.scratch(STATUS_WORDS * blocks + 1)?;
    if blocks > 1 {
        clear(&mut board, STATUS_WORDS * blocks + 1)?;
    }
    let board = board.atomic();
    let scan = amp!(|t: Thread| {
        let block_len = const { block_len::<T, A>() };
        let own = next_block(t, &board[STATUS_WORDS * blocks], blocks);
        let block = Block::scan(t, [own * block_len, len], &item, &weight, identity, &op);
        publish(t, board, own, AGGREGATE, block.total);

        // `before` is the total of the blocks in `missing..own`. Each `min` changes nothing, but proves that one exists.
        let mut missing = own;
        let mut before = identity;
        let mut tries = max_spins;
        for _ in 0..max_rounds {
            let (left, gained) = look_back(t, board, missing.min(own), tries > 0, identity, &op);
            before = op(gained, before);
            if left == 0 {
                break;
            }
            if left < missing {
                missing = left;
            } else if tries > 0 {
                tries = tries.saturating_sub(1);
            } else {
                let stalled = missing.saturating_sub(1).min(own);
                let first = stalled * block_len + t.local * (block_len / THREADS);
                let part = first..(first + block_len / THREADS).min(len);
                let total = t.reduce(fold(part, |i| Some(weight(item(i)?)), identity, &op), &op);
                publish(t, board, stalled, AGGREGATE, total);
                (missing, before, tries) = (stalled, op(total, before), max_spins);
            }
        }

        let after = op(before, block.total);
        publish(t, board, own, PREFIX, after);
        if t.local == THREADS - 1 && own + 1 == blocks {
            finish(after);
        }
        block.store(t, [before, bit_cast::<u32, A>(u32::MAX)], &weight, &op, &store);
    });
    launch.run_on_device(tiles::<THREADS>(blocks), scan)
}

/// Adds up what the last of the `missing` blocks have published, if it `may_look`. Gives how many are still missing.
#[restrict(amp)]
fn look_back<A: Element>(
    t: Thread,
    board: AtomicView<u32>,
    missing: usize,
    may_look: bool,
    identity: A,
    op: &impl Fn(A, A) -> A,
) -> (usize, A) {
    // Each thread watches a block, and says how many are still missing if the search ends there.
    let up_to_own = missing.saturating_sub(THREADS - 1 - t.local);
    let mut found = (up_to_own, identity);
    if t.local >= THREADS - WINDOW && up_to_own > 0 && may_look {
        let first = STATUS_WORDS * up_to_own.saturating_sub(1);
        let [low, high] = [board[first].load(), board[first + 1].load()];
        if low >> 16 != 0 && low >> 16 == high >> 16 {
            found = (if low >> 16 == PREFIX { 0 } else { GOES_ON }, bit_cast::<u32, A>(low & 0xffff | high << 16));
        }
    }
    t.reduce(found, |earlier, later| if later.0 == GOES_ON { (earlier.0, op(earlier.1, later.1)) } else { later })
}

/// Any tile that publishes under one flag has the same total, and the total up to a block replaces that of the block alone.
#[restrict(amp)]
fn publish<A: Element>(t: Thread, board: AtomicView<u32>, block: usize, flag: u32, total: A) {
    if t.local == THREADS - 1 {
        let total = bit_cast::<A, u32>(total);
        board[STATUS_WORDS * block].fetch_max(flag << 16 | total & 0xffff);
        board[STATUS_WORDS * block + 1].fetch_max(flag << 16 | total >> 16);
    }
}
