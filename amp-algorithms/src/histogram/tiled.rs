//! A histogram in tile memory.

use amp::plumbing::Launch;
use amp::{Atomic, Fn1, Result, ViewMut, amp};

use crate::errors::expect_index;
use crate::plan::Plan;
use crate::tiles::{THREADS, Thread, tiles, visit_strided};

/// How many counters a tile has.
pub const MAX_BINS: usize = 3072;

/// Few bins get up to this many counters each, so that neighbouring threads seldom contend for one.
const MAX_COPIES: usize = 8;

/// Adds to `counts`, which is not empty.
pub fn count_bins(
    plan: &Plan,
    len: usize,
    bin: impl Fn1<usize, Option<usize>>,
    mut counts: ViewMut<u32>,
) -> Result<()> {
    let chunks = plan.tile_chunks(1, len, 64 * THREADS);
    let bins = counts.len();
    let last = bins - 1;
    let copies = (MAX_BINS / bins).min(MAX_COPIES);
    let counts = counts.atomic();
    let count = amp!(|t: Thread| {
        let own = t.tile_static::<[Atomic<u32>; MAX_BINS]>();
        let copy = t.local % copies;
        let mut highest = 0;
        visit_strided(t, chunks.range(t.tile), &bin, |bin| {
            highest = bin.max(highest);
            own[bin.min(last) * copies + copy].fetch_add(1);
        });
        t.tile_memory_barrier();
        for round in 0..bins.div_ceil(THREADS) {
            let bin = round * THREADS + t.local;
            if bin < bins {
                let count = (0..copies).fold(0u32, |count, copy| count.wrapping_add(own[bin * copies + copy].load()));
                if count > 0 {
                    counts[bin].fetch_add(count);
                }
            }
        }
        expect_index(highest, bins);
    });
    Launch::race_free().run_on_device(tiles::<THREADS>(chunks.count()), count)
}
