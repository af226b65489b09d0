//! Counts the items in each bin.

mod tiled;

use std::ops::Range;

use amp::plumbing::{Call, HeavyThread, Launch, UncheckedView, UncheckedViewMut, accelerator_of};
use amp::{Array, Fn1, Result, ViewMut, amp, restrict};

use crate::chain::{AmpIterable, Chain};
use crate::errors::{defer_fault, expect_countable, expect_index};
use crate::integer::Integer;
use crate::plan::{Chunks, Plan, independent_if_pure};
use crate::serial::visit;

/// The most counters that all the threads together may have to themselves.
const MAX_PRIVATE_COUNTS: usize = 1 << 22;

/// A thread counts up to this many bins in a local array, which has `SETS` counters for each.
const FEW_BINS: usize = 256;
const SETS: usize = 4;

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
    Launch::race_free().run_on_device(len, amp!(|i| bin(i).map(|bin| counts[bin].fetch_add(1))))
}

fn index<B: Integer>() -> impl Fn1<B, usize> {
    amp!(|bin: B| bin.amp_index())
}

/// Gives each thread counters of its own, and adds them up.
fn count_privately(
    plan: &Plan,
    len: usize,
    bin: &impl Fn1<usize, Option<usize>>,
    mut counts: ViewMut<u32>,
) -> Result<()> {
    let bins = counts.len();
    // A thread should have several items for each of its counters, and enough in all to be worth starting.
    let threads = ((len / 4).min(MAX_PRIVATE_COUNTS) / bins.max(1)).min(len >> 14);
    if threads < 2 {
        // A slice is cleared faster, but poisoned counts can't lend one.
        counts.as_mut_slice().map(|counts| counts.fill(0)).or_else(|_| counts.fill(0))?;
        return count_in_rows(Chunks::whole(len), bin, counts.reshape([1, bins])?);
    }
    // Counts are the same however they are shared. Many counters cost much to clear and to add, so a core gets one set.
    let has_few = (1..=FEW_BINS).contains(&bins);
    let threads = threads.min(if has_few { 256 } else { rayon::current_num_threads() });
    let chunks = Chunks::staggered(1, len, len.div_ceil(threads));
    let mut private: Array<u32, 2> = plan.zeros([chunks.count(), bins])?;
    let counted = match has_few {
        true => count_locally(chunks, bin, &mut private),
        false => count_in_rows(chunks, bin, private.view_mut()),
    };
    defer_fault(counted, &private)?.and(add_rows(&private, counts))
}

/// Adds each chunk's items to its row of `counts`.
fn count_in_rows(chunks: Chunks, bin: &impl Fn1<usize, Option<usize>>, mut counts: ViewMut<u32, 2>) -> Result<()> {
    // SAFETY: only this heavy launch uses it.
    let thread = unsafe { HeavyThread::new() };
    let count = amp!(|chunk: usize| {
        let mut own = counts.row(chunk);
        visit(thread, chunks.range(chunk), bin, |_, bin| {
            let count = &mut own[bin];
            *count = count.wrapping_add(1);
        });
    });
    // SAFETY: the kernel itself writes only its chunk's row.
    unsafe { independent_if_pure(amp!(|i: usize| bin(i)))? }.run_heavy(chunks.count(), count)
}

/// Sets each chunk's row of `counts`, which has few bins.
fn count_locally(chunks: Chunks, bin: &impl Fn1<usize, Option<usize>>, counts: &mut Array<u32, 2>) -> Result<()> {
    let bins = counts.extent()[1];
    // SAFETY: only this heavy launch uses it.
    let thread = unsafe { HeavyThread::new() };
    let count = amp!(|chunk: usize| {
        // With several sets of counters, equal items in a row need not wait for each other.
        let mut own = [[0u32; SETS]; FEW_BINS];
        let Range { start, end } = chunks.range(chunk);
        let groups = end.saturating_sub(start) / SETS;
        for group in 0..groups {
            for set in 0..SETS {
                thread.before_call();
                count_one(&mut own, bins, bin(start + group * SETS + set), set);
            }
        }
        for i in start + groups * SETS..end {
            count_one(&mut own, bins, bin(i), 0);
        }
        for bin in 0..bins {
            counts[[chunk, bin]] = own[bin].iter().fold(0u32, |total, count| total.wrapping_add(*count));
        }
    });
    Launch::race_free().run_heavy(chunks.count(), count)
}

#[restrict(amp)]
#[inline(always)]
fn count_one(counts: &mut [[u32; SETS]; FEW_BINS], bins: usize, bin: Option<usize>, set: usize) {
    if let Some(bin) = bin {
        expect_index(bin, bins.min(FEW_BINS));
        counts[bin][set] = counts[bin][set].wrapping_add(1);
    }
}

// Inline, so that only a program that uses it builds its kernel.
#[inline]
fn add_rows(rows: &Array<u32, 2>, totals: ViewMut<u32>) -> Result<()> {
    const STRIP: usize = 256;
    let [height, bins] = rows.extent().into();
    // SAFETY: each thread writes only its own strip.
    let launch = unsafe { Launch::new().overwrites(&totals).independent() };
    // SAFETY: only this kernel uses them, within a row of `rows`, which is as long as `totals`.
    let (rows, mut totals) =
        unsafe { (UncheckedView::new(rows.view().reshape::<1>(rows.len())?), UncheckedViewMut::new(totals)) };
    let add = amp!(|strip: usize| {
        let first = strip * STRIP;
        let width = bins.saturating_sub(first).min(STRIP);
        let mut sums = [0u32; STRIP];
        for row in 0..height {
            for k in 0..width {
                sums[k] = sums[k].wrapping_add(rows.get(row * bins + first + k));
            }
        }
        for k in 0..width {
            totals.set(first + k, sums[k]);
        }
    });
    // With no bins, one idle thread still passes a fault on.
    launch.run_heavy(bins.div_ceil(STRIP).max(1), add)
}
