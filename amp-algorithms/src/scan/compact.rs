//! Stores the items of a compaction on the CPU, where a branch on each item would often be mispredicted.

use std::ops::Range;

use amp::plumbing::{HeavyThread, Launch, UncheckedViewMut};
use amp::{Array, Element, Fn1, Result, ViewMut, amp};

use super::steps::within_chunk;
use crate::errors::expect_index;
use crate::plan::Chunks;

/// How many items are stored after one check for room.
const GROUP: usize = 4;

/// Stores the items of each chunk from its element of `starts` on, and writes where they end to its element of `ends`.
///
/// # Safety
/// `starts` never falls, and `item` writes to no array.
pub unsafe fn store_kept<T: Element>(
    chunks: Chunks,
    starts: &Array<u32>,
    item: &impl Fn1<usize, Option<T>>,
    out: ViewMut<T>,
    mut ends: ViewMut<u32>,
) -> Result<()> {
    let len = out.len();
    // SAFETY: only this heavy launch uses them, and it compares each position with `len` first.
    let (thread, mut out) = unsafe { (HeavyThread::new(), UncheckedViewMut::new(out)) };
    let store = amp!(|chunk: usize| {
        let Range { mut start, end } = chunks.range(chunk);
        let limit = starts[chunk + 1];
        let room = len.min(limit as usize);
        let mut next = starts[chunk] as usize;
        let [start_bound, next_bound] = [end.saturating_sub(GROUP - 1), room.saturating_sub(GROUP - 1)];
        while start < start_bound && next < next_bound {
            for k in 0..GROUP {
                thread.before_call();
                let kept = item(start + k);
                out.set_if_some(next, kept);
                next += kept.is_some() as usize;
            }
            start += GROUP;
        }
        for i in start..end {
            thread.before_call();
            if let Some(value) = item(i) {
                expect_index(next, len);
                out.set(within_chunk(next as u32, limit), value);
                next += 1;
            }
        }
        ends[chunk] = next as u32;
    });
    // SAFETY: each chunk writes only its own end, and between its own start and the next chunk's.
    unsafe { Launch::new().independent() }.run_heavy(chunks.count(), store)
}
