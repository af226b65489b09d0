//! Counts the items in each bin.

mod tiled;

use amp::plumbing::{Call, HeavyThread, Launch, accelerator_of};
use amp::{Array, Fn1, Result, ViewMut, amp, restrict};

use crate::chain::{AmpIterable, Chain};
use crate::errors::{defer_fault, expect_countable};
use crate::integer::Integer;
use crate::plan::{Chunks, Plan};
use crate::serial::visit;

/// The most counters that all the threads together may have to themselves.
const MAX_PRIVATE_COUNTS: usize = 1 << 22;

/// A thread keeps up to this many counters in a local array.
const FEW_BINS: usize = 256;

/// Sets `counts[b]` to the number of `bins` that are `b`, without waiting.
///
/// `bins` is an array, a view or a chain, which may have a `filter`. One that `counts` has no element for is a fault.
///
/// ```
/// use amp::prelude::*;
///
/// let samples = Array::from_slice(&[0.1f32, 0.9, 0.3, 0.2])?;
/// let mut counts = Array::<u32>::zeros(4)?;
/// amp::histogram(samples.amp_iter().map(amp!(|x| (4.0 * x) as u32)), &mut counts)?;
/// assert_eq!(counts.to_vec()?, [2, 1, 0, 1]);
/// # Ok::<(), amp::Error>(())
/// ```
#[track_caller]
pub fn histogram<'a, B: Integer, const FILTERED: bool>(
    bins: impl AmpIterable<FILTERED, Item = B>,
    counts: impl Into<ViewMut<'a, u32>>,
) -> Result<()> {
    let _call = Call::enter();
    let Chain { len, item: bin, .. } = bins.amp_iter().map(index());
    let mut counts = counts.into();
    expect_countable("`histogram`", len)?;
    let plan = Plan::on(counts.accelerator().or(accelerator_of(&bin)))?;
    if plan.is_cpu {
        return count_privately(&plan, len, &bin, counts);
    }
    counts.fill(0)?;
    if plan.has_tiles && (1..=tiled::MAX_BINS).contains(&counts.len()) {
        return tiled::count_bins(&plan, len, bin, counts);
    }
    let counts = counts.atomic();
    Launch::new().run_on_device(len, amp!(|i| bin(i).map(|bin| counts[bin].fetch_add(1))))
}

fn index<B: Integer>() -> impl Fn1<B, usize> {
    amp!(|bin: B| bin.amp_index())
}

/// Gives each thread counters of its own, and adds them up.
fn count_privately(plan: &Plan, len: usize, bin: &impl Fn1<usize, Option<usize>>, counts: ViewMut<u32>) -> Result<()> {
    let bins = counts.len();
    // A thread should have several items for each of its counters, and enough in all to be worth starting.
    let threads = ((len / 4).min(MAX_PRIVATE_COUNTS) / bins.max(1)).min(len >> 14).clamp(1, 256);
    let chunks = Chunks::staggered(1, len, len.div_ceil(threads));
    let mut private: Array<u32, 2> = plan.zeros([chunks.count(), bins])?;
    // SAFETY: only these heavy launches use it.
    let thread = unsafe { HeavyThread::new() };
    let counted = if (1..=FEW_BINS).contains(&bins) {
        let count = amp!(|chunk: usize| {
            let mut own = [0u32; FEW_BINS];
            let mut highest = 0;
            visit(thread, chunks.range(chunk), bin, |_, bin| {
                highest = bin.max(highest);
                let count = &mut own[bin % FEW_BINS];
                *count = count.wrapping_add(1);
            });
            expect_bin(highest, bins);
            for bin in 0..bins {
                private[[chunk, bin]] = own[bin];
            }
        });
        Launch::new().run_heavy(chunks.count(), count)
    } else {
        let count = amp!(|chunk: usize| {
            let mut own = private.row_mut(chunk);
            visit(thread, chunks.range(chunk), bin, |_, bin| {
                let count = &mut own[bin];
                *count = count.wrapping_add(1);
            });
        });
        Launch::new().run_heavy(chunks.count(), count)
    };
    defer_fault(counted, &private)?.and(add_rows(&private, counts))
}

/// A thread checks only the highest bin that it has met, so that its loop has no branch.
#[restrict(amp)]
#[inline(always)]
fn expect_bin(highest: usize, bins: usize) {
    assert!(highest < bins, "index out of bounds: the len is {bins} but the index is {highest}");
}

// Inline, so that only a program that uses it builds its kernel.
#[inline]
fn add_rows(rows: &Array<u32, 2>, mut totals: ViewMut<u32>) -> Result<()> {
    let total = amp!(|bin: usize| (0..rows.extent()[0]).fold(0u32, |total, row| total.wrapping_add(rows[[row, bin]])));
    // With no bins, one idle thread still passes a fault on.
    let bins = totals.len();
    Launch::new().overwrites(&totals).run_heavy(
        bins.max(1),
        amp!(|bin| if bin < bins {
            totals[bin] = total(bin)
        }),
    )
}
