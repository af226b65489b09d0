//! A histogram in tile memory.

use super::reduce::visit_strided;
use super::{THREADS, Thread, tiles};
use crate::algorithms::histogram::expect_bin;
use crate::algorithms::launch::{Promises, launch_on_device};
use crate::algorithms::plan::Plan;
use crate::{Atomic, Fn1, Result, ViewMut, amp};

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
    let (spans, bins) = (plan.blocks([1, len], 64 * THREADS), counts.len());
    let (copies, last, counts) = ((MAX_BINS / bins).min(MAX_COPIES), bins - 1, counts.atomic());
    let count = amp!(|t: Thread| {
        let own = t.tile_static::<[Atomic<u32>; MAX_BINS]>();
        let (copy, mut highest) = (t.local % copies, 0);
        visit_strided(t, spans.bounds(t.tile), &bin, |bin| {
            highest = bin.max(highest);
            own[bin.min(last) * copies + copy].fetch_add(1);
        });
        t.wait();
        for round in 0..bins.div_ceil(THREADS) {
            let bin = round * THREADS + t.local;
            if bin < bins {
                let count = (0..copies).fold(0u32, |count, copy| count.wrapping_add(own[bin * copies + copy].load()));
                if count > 0 {
                    counts[bin].fetch_add(count);
                }
            }
        }
        expect_bin(highest, bins);
    });
    launch_on_device(Promises::default(), tiles::<THREADS>(spans.count()), count)
}
