//! The least or the greatest of floats on the CPU, where std's rule for ties would keep a plain loop from vectorising.

use std::any::Any;
use std::ops::Range;

use amp::plumbing::{HeavyThread, Launch};
use amp::{Fn1, Fn2, Ordered, Result, ViewMut, amp, restrict};

use crate::plan::Chunks;

/// This many items are compared with the best so far at once. Only if one beats it are they looked at in order.
const BLOCK: usize = 64;

/// Writes the best item of each chunk to its element of `out`. `better` chooses between an earlier and a later one.
pub fn extremes_of_chunks<T: Ordered, const IS_LEAST: bool>(
    chunks: Chunks,
    item: &impl Fn1<usize, Option<T>>,
    better: impl Fn2<Option<T>, Option<T>, Option<T>>,
    mut out: ViewMut<Option<T>>,
) -> Result<()> {
    let of_each_type: [&dyn Any; 2] = [&[0.0, f32::NAN], &[0.0, f64::NAN]];
    let zero_and_nan: [T; 2] = *of_each_type.iter().find_map(|pair| pair.downcast_ref()).expect("it is a float");
    // SAFETY: only this heavy launch uses it.
    let thread = unsafe { HeavyThread::new() };
    let launch = Launch::race_free().overwrites(&out);
    let search = amp!(|chunk: usize| {
        let Range { mut start, end } = chunks.range(chunk);
        let mut best: Option<T> = None;
        // The blocks start from an item that is not a NaN. No NaN then beats one.
        while start < end && best.is_none_or(|best| best.partial_cmp(&best).is_none()) {
            thread.before_call();
            best = better(best, item(start));
            start += 1;
        }
        let blocks = end.saturating_sub(start) / BLOCK;
        if let Some(first) = best {
            best = Some(best_of_blocks::<T, IS_LEAST>(thread, start, blocks, item, first, zero_and_nan));
        }
        for i in start + blocks * BLOCK..end {
            thread.before_call();
            best = better(best, item(i));
        }
        out[chunk] = best;
    });
    launch.run_heavy(chunks.count(), search)
}

#[restrict(amp)]
#[inline(always)]
fn best_of_blocks<T: Ordered, const IS_LEAST: bool>(
    thread: HeavyThread,
    start: usize,
    blocks: usize,
    item: &impl Fn(usize) -> Option<T>,
    mut best: T,
    [zero, nan]: [T; 2],
) -> T {
    let mut held = [nan; BLOCK];
    for block in 0..blocks {
        let mut is_beaten = false;
        for k in 0..BLOCK {
            thread.before_call();
            let value = item(start + block * BLOCK + k).unwrap_or(nan);
            held[k] = value;
            is_beaten |= if const { IS_LEAST } { value < best } else { value >= best };
        }
        if is_beaten {
            best = best_held::<T, IS_LEAST>(&held, best, zero);
        }
    }
    best
}

/// The best of the `held` items, of which one beats `earlier`.
#[restrict(amp)]
#[inline(always)]
fn best_held<T: Ordered, const IS_LEAST: bool>(held: &[T; BLOCK], earlier: T, zero: T) -> T {
    let beats = |b: T, a: T| if const { IS_LEAST } { b < a } else { b > a };
    let pick = |a: T, b: T| if beats(b, a) { b } else { a };
    let mut lanes = [earlier; 8];
    for group in 0..BLOCK / 8 {
        for lane in 0..8 {
            lanes[lane] = pick(lanes[lane], held[group * 8 + lane]);
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    let best = pick(pick(pick(a, e), pick(c, g)), pick(pick(b, f), pick(d, h)));
    if best != zero {
        return best;
    }
    // Only the two zeros are equal and yet differ.
    (0..BLOCK)
        .map(|k| held[if const { IS_LEAST } { k } else { BLOCK - 1 - k }])
        .find(|&value| value == best)
        .unwrap_or(best)
}
