//! A radix sort in which a thread takes a chunk.
//!
//! For each byte, one launch counts each chunk's digits, a scan turns the counts into positions, and a last launch
//! moves the keys there.

use amp::plumbing::{HeavyThread, Launch};
use amp::{Array, Element, Number, Result, ViewMut, amp};

use super::digits::{DIGITS, key_digit};
use super::{Pairs, each_byte};
use crate::chain::AmpIterable;
use crate::closures::add_counts;
use crate::plan::{Chunks, Plan};
use crate::serial::visit;

pub(super) fn sort<K: Number, V: Element, const PAIRS: bool>(plan: &Plan, pairs: Pairs<K, V>) -> Result<()> {
    let mut sorter = Sorter::new(plan, pairs.keys.len())?;
    each_byte(plan, pairs, |from, to, byte| {
        sorter.find_starts(&from.keys, byte)?;
        // SAFETY: the starts are those of these keys and this byte.
        unsafe { sorter.distribute::<K, V, PAIRS>(from, to, byte) }
    })
}

struct Sorter {
    chunks: Chunks,
    /// For each chunk, how many keys have each digit; then, where its next such key goes.
    counts: Array<[u32; DIGITS]>,
    /// For each digit, and within that for each chunk, where the first such key goes.
    starts: Array<u32>,
}

impl Sorter {
    fn new(plan: &Plan, len: usize) -> Result<Self> {
        let chunks = plan.thread_chunks(1, len);
        Ok(Self { chunks, counts: plan.scratch(chunks.count())?, starts: plan.scratch(DIGITS * chunks.count())? })
    }

    fn find_starts<K: Number>(&mut self, keys: &ViewMut<K>, byte: u32) -> Result<()> {
        let &mut Self { chunks, ref mut counts, .. } = self;
        // SAFETY: only this heavy launch uses it.
        let thread = unsafe { HeavyThread::new() };
        let count = amp!(|chunk: usize| {
            let counts = &mut counts[chunk];
            for digit in 0..DIGITS {
                counts[digit] = 0;
            }
            let count = |_, digit: usize| counts[digit] = counts[digit].wrapping_add(1);
            visit(thread, chunks.range(chunk), &|i| Some(key_digit(keys[i], byte)), count);
        });
        Launch::race_free().run_heavy(chunks.count(), count)?;
        self.scan_counts()
    }

    // Inline, so that only a program that sorts builds its kernels.
    #[inline]
    fn scan_counts(&mut self) -> Result<()> {
        let chunks = self.chunks.count();
        let counts = &self.counts;
        let by_digit = (0..DIGITS * chunks).amp_iter().map(amp!(|i: usize| counts[i % chunks][i / chunks]));
        by_digit.exclusive_scan_into(0, add_counts(), &mut self.starts)
    }

    /// # Safety
    /// [`Self::find_starts`] was last given these keys and this byte.
    unsafe fn distribute<K: Number, V: Element, const PAIRS: bool>(
        &mut self,
        from: Pairs<K, V>,
        to: Pairs<K, V>,
        byte: u32,
    ) -> Result<()> {
        let &mut Self { chunks, ref starts, counts: ref mut next } = self;
        let Pairs { keys, values } = from;
        let Pairs { keys: mut sorted_keys, values: mut sorted_values } = to;
        // SAFETY: only this heavy launch uses it.
        let thread = unsafe { HeavyThread::new() };
        let distribute = amp!(|chunk: usize| {
            let next = &mut next[chunk];
            for digit in 0..DIGITS {
                next[digit] = starts[digit * chunks.per_row + chunk];
            }
            let store = |i: usize, key: K| {
                let next = &mut next[key_digit(key, byte)];
                let position = *next;
                *next = position.wrapping_add(1);
                sorted_keys[position as usize] = key;
                if const { PAIRS } {
                    sorted_values[position as usize] = values[i];
                }
            };
            visit(thread, chunks.range(chunk), &|i| Some(keys[i]), store);
        });
        // SAFETY: the starts give each chunk room of its own for exactly the keys that it has of each digit.
        unsafe { Launch::new().independent() }.run_heavy(chunks.count(), distribute)
    }
}
