//! Radix sort, from the least byte to the greatest.
//!
//! For each byte, one launch counts each chunk's digits, a scan turns the counts into positions, and a last launch
//! moves the keys there. The CPU accelerator has a sort of its own, in host code.

mod digits;
mod on_host;
mod tiled;

use amp::plumbing::{Call, HeavyThread, Launch};
use amp::{Array, Element, Number, Result, ViewMut, amp};

use self::digits::{DIGITS, key_digit};
use crate::chain::AmpIterable;
use crate::closures::add_counts;
use crate::errors::{expect_countable, expect_len};
use crate::host;
use crate::plan::{Chunks, Plan};
use crate::serial::visit;

/// Sorts numbers into ascending order, without waiting. Floats take the order of [`f32::total_cmp`].
///
/// It needs memory for a second copy of the keys.
///
/// ```
/// use amp::prelude::*;
///
/// let mut keys = Array::from_slice(&[2.5f32, -1.0, f32::INFINITY, 0.0])?;
/// amp::sort(&mut keys)?;
/// assert_eq!(keys.to_vec()?, [-1.0, 0.0, 2.5, f32::INFINITY]);
/// # Ok::<(), amp::Error>(())
/// ```
#[track_caller]
pub fn sort<'a, K: Number>(keys: impl Into<ViewMut<'a, K>>) -> Result<()> {
    let _call = Call::enter();
    let mut keys = keys.into();
    expect_countable("`sort`", keys.len())?;
    let plan = Plan::on(keys.accelerator())?;
    if plan.suits_host_code(keys.len())
        && let Ok(keys) = keys.as_mut_slice()
    {
        return on_host::sort(&plan, keys, &mut vec![(); keys.len()]);
    }
    radix_sort::<K, u32, false>(&plan, keys, plan.scratch(0)?.view_mut())
}

/// As [`sort`], and moves each value with its key. Equal keys keep their order.
///
/// # Errors
/// If the keys and the values differ in number.
#[track_caller]
pub fn sort_pairs<'a, 'b, K: Number, V: Element>(
    keys: impl Into<ViewMut<'a, K>>,
    values: impl Into<ViewMut<'b, V>>,
) -> Result<()> {
    let _call = Call::enter();
    let mut keys = keys.into();
    let mut values = values.into();
    expect_len("the array of values of `sort_pairs`", values.len(), keys.len())?;
    expect_countable("`sort`", keys.len())?;
    let plan = Plan::on(keys.accelerator().or(values.accelerator()))?;
    if plan.suits_host_code(keys.len())
        && host::holds([values.accelerator()])
        && let (Ok(keys), Ok(values)) = (keys.as_mut_slice(), values.as_mut_slice())
    {
        return on_host::sort(&plan, keys, values);
    }
    radix_sort::<K, V, true>(&plan, keys, values)
}

fn radix_sort<K: Number, V: Element, const PAIRS: bool>(
    plan: &Plan,
    mut keys: ViewMut<K>,
    mut values: ViewMut<V>,
) -> Result<()> {
    let len = keys.len();
    if len < 2 {
        return Ok(());
    }
    let mut sorter = Sorter::new(plan, len)?;
    let mut spare_keys: Array<K> = plan.scratch(len)?;
    let mut spare_values: Array<V> = plan.scratch(values.len())?;
    let mut in_spares = false;
    for byte in 0..size_of::<K>() as u32 {
        let own = Pairs { keys: keys.view_mut(), values: values.view_mut() };
        let spares = Pairs { keys: spare_keys.view_mut(), values: spare_values.view_mut() };
        let (from, to) = if in_spares { (spares, own) } else { (own, spares) };
        sorter.find_starts(&from.keys, byte)?;
        // SAFETY: the starts are those of these keys and this byte.
        unsafe { sorter.distribute::<K, V, PAIRS>(from, to, byte)? };
        in_spares = !in_spares;
    }
    if in_spares {
        spare_keys.view().copy_to(&mut keys)?;
        spare_values.view().copy_to(&mut values)?;
    }
    Ok(())
}

struct Pairs<'a, K, V> {
    keys: ViewMut<'a, K>,
    values: ViewMut<'a, V>,
}

struct Sorter<'a> {
    plan: &'a Plan,
    chunks: Chunks,
    /// For each chunk, how many keys have each digit; then, where its next such key goes.
    counts: Array<[u32; DIGITS]>,
    /// For each digit, and within that for each chunk, where the first such key goes.
    starts: Array<u32>,
}

impl<'a> Sorter<'a> {
    fn new(plan: &'a Plan, len: usize) -> Result<Self> {
        let chunks = if plan.has_tiles { plan.tile_chunks(1, len, tiled::BLOCK) } else { plan.thread_chunks(1, len) };
        Ok(Self { plan, chunks, counts: plan.scratch(chunks.count())?, starts: plan.scratch(DIGITS * chunks.count())? })
    }

    fn find_starts<K: Number>(&mut self, keys: &ViewMut<K>, byte: u32) -> Result<()> {
        let &mut Self { plan, chunks, ref mut counts, .. } = self;
        if plan.has_tiles {
            tiled::count_digits(chunks, keys, byte, counts)?;
        } else {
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
        }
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
        let &mut Self { plan, chunks, ref starts, counts: ref mut next } = self;
        if plan.has_tiles {
            return tiled::distribute::<K, V, PAIRS>(chunks, starts, from, to, byte);
        }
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
