//! Counts the items in each bin.

use super::launch::{Promises, filling, home, launch_on_device, launch_runs, put_off};
use super::plan::{Machine, Plan, Spans, expect_countable};
use super::runs::visit;
use super::{AmpIterable, Chain, Integer, tiled};
use crate::{Array, Fn1, Result, ViewMut, amp, restrict};

/// The most counters that all the threads together may have to themselves.
const MAX_PRIVATE_COUNTS: usize = 1 << 22;

/// Enough for a software adapter's cores and lanes. Each more has counters to clear and to add up.
const SOFTWARE_THREADS: usize = 512;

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
    let _call = super::call();
    let (Chain { len, item: bin, .. }, mut counts) = (bins.amp_iter().map(index()), counts.into());
    expect_countable("`histogram`", len)?;
    let (plan, bins) = (Plan::on(counts.accelerator().or(home(&bin)))?, counts.len());
    // A thread with counters of its own should have several items for each.
    let threads = (len / 4).min(MAX_PRIVATE_COUNTS) / bins.max(1);
    match plan.machine {
        Machine::Cpu => return count_apart(&plan, len, threads.min(len >> 14).clamp(1, 256), bin, counts),
        Machine::Software if threads >= SOFTWARE_THREADS => {
            return count_apart(&plan, len, SOFTWARE_THREADS, bin, counts);
        }
        _ => counts.fill(0)?,
    }
    if plan.machine == Machine::Gpu && (1..=tiled::MAX_BINS).contains(&bins) {
        return tiled::count_bins(&plan, len, bin, counts);
    }
    let counts = counts.atomic();
    launch_on_device(Promises::default(), len, amp!(|i| bin(i).map(|bin| counts[bin].fetch_add(1))))
}

fn index<B: Integer>() -> impl Fn1<B, usize> {
    amp!(|bin: B| bin.amp_index())
}

/// Gives each thread counters of its own, and adds them up.
fn count_apart(
    plan: &Plan,
    len: usize,
    threads: usize,
    bin: impl Fn1<usize, Option<usize>>,
    counts: ViewMut<u32>,
) -> Result<()> {
    let spans = Spans::new([1, len], len.div_ceil(threads).next_multiple_of(32) + 16);
    let bins = counts.len();
    let (extent, are_few) = ([spans.count(), bins], (1..=FEW_BINS).contains(&bins));
    let mut apart: Array<u32, 2> = if are_few { plan.scratch(extent)? } else { plan.zeros(extent)? };
    let counted = if are_few {
        let count = amp!(|span: usize| {
            let (mut own, mut highest) = ([0u32; FEW_BINS], 0);
            visit(
                spans.bounds(span),
                #[inline(always)]
                |i| bin(i),
                |_, bin| {
                    highest = bin.max(highest);
                    let count = &mut own[bin % FEW_BINS];
                    *count = count.wrapping_add(1);
                },
            );
            expect_bin(highest, bins);
            for bin in 0..bins {
                apart[[span, bin]] = own[bin];
            }
        });
        launch_runs(Promises::default(), spans.count(), count)
    } else {
        let count = amp!(|span: usize| {
            let mut own = apart.row_mut(span);
            visit(
                spans.bounds(span),
                #[inline(always)]
                |i| bin(i),
                |_, bin| {
                    let count = &mut own[bin];
                    *count = count.wrapping_add(1);
                },
            );
        });
        launch_runs(Promises::default(), spans.count(), count)
    };
    put_off(counted, &apart)?.and(add_rows(&apart, counts))
}

/// A thread checks only the highest bin that it has met, so that its loop has no branch.
#[restrict(amp)]
#[inline(always)]
pub(super) fn expect_bin(highest: usize, bins: usize) {
    assert!(highest < bins, "index out of bounds: the len is {bins} but the index is {highest}");
}

// Inline, so that only a program that uses it builds its kernel.
#[inline]
fn add_rows(rows: &Array<u32, 2>, mut totals: ViewMut<u32>) -> Result<()> {
    let total = amp!(|bin: usize| (0..rows.extent()[0]).fold(0u32, |total, row| total.wrapping_add(rows[[row, bin]])));
    // With no bins, one idle thread still passes a fault on.
    let bins = totals.len();
    launch_runs(
        filling(&totals),
        bins.max(1),
        amp!(|bin| if bin < bins {
            totals[bin] = total(bin)
        }),
    )
}
