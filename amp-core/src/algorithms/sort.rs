//! Radix sort, from the least byte to the greatest.
//!
//! For each byte, one launch counts each span's digits, a scan turns the counts into positions, and a last launch
//! moves the keys there.

use super::launch::{Promises, launch_runs};
use super::plan::{Machine, Plan, Spans, expect_countable, expect_len};
use super::reduce::counts_added;
use super::runs::visit;
use super::{AmpIterable, tiled};
use crate::{Array, Element, Number, Result, ViewMut, amp};

pub(super) const DIGITS: usize = 256;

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
    let _call = super::call();
    let keys = keys.into();
    let plan = Plan::on(keys.accelerator())?;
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
    let _call = super::call();
    let (keys, values) = (keys.into(), values.into());
    expect_len("the array of values of `sort_pairs`", values.len(), keys.len())?;
    radix_sort::<K, V, true>(&Plan::on(keys.accelerator().or(values.accelerator()))?, keys, values)
}

fn radix_sort<K: Number, V: Element, const PAIRS: bool>(
    plan: &Plan,
    mut keys: ViewMut<K>,
    mut values: ViewMut<V>,
) -> Result<()> {
    let len = keys.len();
    expect_countable("`sort`", len)?;
    if len < 2 {
        return Ok(());
    }
    let mut sorter = Sorter::new(plan, len)?;
    let (mut spare_keys, mut spare_values): (Array<K>, Array<V>) = (plan.scratch(len)?, plan.scratch(values.len())?);
    let mut in_spares = false;
    for byte in 0..size_of::<K>() as u32 {
        let (own, spares) = ((keys.view_mut(), values.view_mut()), (spare_keys.view_mut(), spare_values.view_mut()));
        let (from, to) = if in_spares { (spares, own) } else { (own, spares) };
        sorter.find_starts(&from.0, byte)?;
        if !sorter.is_known_to_be_sorted(len) {
            // SAFETY: the starts are those of these keys and this byte.
            unsafe { sorter.distribute::<K, V, PAIRS>(from, to, byte)? };
            in_spares = !in_spares;
        }
    }
    if in_spares {
        spare_keys.view().copy_to(&mut keys)?;
        spare_values.view().copy_to(&mut values)?;
    }
    Ok(())
}

/// Some keys and their values.
pub(super) type Pairs<'a, K, V> = (ViewMut<'a, K>, ViewMut<'a, V>);

struct Sorter {
    machine: Machine,
    spans: Spans,
    /// For each span, how many keys have each digit; then, where its next such key goes.
    counts: Array<[u32; DIGITS]>,
    /// For each digit, and within that for each span, where the first such key goes.
    starts: Array<u32>,
}

impl Sorter {
    fn new(plan: &Plan, len: usize) -> Result<Self> {
        let spans = match plan.machine {
            Machine::Cpu => Spans::new([1, len], len.div_ceil(256).max(1 << 15)),
            Machine::Software => Spans::new([1, len], len.div_ceil(2048).max(1024).next_multiple_of(32) + 16),
            Machine::Gpu => plan.blocks([1, len], tiled::SORT_BLOCK),
        };
        let (counts, starts) = (plan.scratch(spans.count())?, plan.scratch(DIGITS * spans.count())?);
        Ok(Self { machine: plan.machine, spans, counts, starts })
    }

    fn find_starts<K: Number>(&mut self, keys: &ViewMut<K>, byte: u32) -> Result<()> {
        let (spans, counts) = (self.spans, &mut self.counts);
        if self.machine == Machine::Gpu {
            tiled::count_digits(spans, keys, byte, counts)?;
        } else {
            let count = amp!(|span: usize| {
                let counts = &mut counts[span];
                for digit in 0..DIGITS {
                    counts[digit] = 0;
                }
                visit(
                    spans.bounds(span),
                    |i| Some(keys[i].amp_digit(byte)),
                    |_, digit| counts[digit] = counts[digit].wrapping_add(1),
                );
            });
            launch_runs(Promises::default(), spans.count(), count)?;
        }
        self.scan_counts()
    }

    // Inline, so that only a program that sorts builds its kernels.
    #[inline]
    fn scan_counts(&mut self) -> Result<()> {
        let (spans, counts) = (self.spans.count(), &self.counts);
        let by_digit = (0..DIGITS * spans).amp_iter().map(amp!(|i: usize| counts[i % spans][i / spans]));
        by_digit.exclusive_scan_into(0, counts_added(), &mut self.starts)
    }

    /// Whether every key has the same digit. Only the CPU can tell without waiting, and only if the keys have no fault.
    fn is_known_to_be_sorted(&self, len: usize) -> bool {
        let is_at_an_end = |start: u32| !(1..len).contains(&(start as usize));
        self.machine == Machine::Cpu
            && (0..DIGITS).all(|digit| self.starts.get(digit * self.spans.count()).is_ok_and(is_at_an_end))
    }

    /// # Safety
    /// [`Self::find_starts`] was last given these keys and this byte.
    unsafe fn distribute<K: Number, V: Element, const PAIRS: bool>(
        &mut self,
        from: Pairs<K, V>,
        to: Pairs<K, V>,
        byte: u32,
    ) -> Result<()> {
        let (spans, starts, next) = (self.spans, &self.starts, &mut self.counts);
        if self.machine == Machine::Gpu {
            return tiled::distribute::<K, V, PAIRS>(spans, starts, from, to, byte);
        }
        let ((keys, values), (mut sorted_keys, mut sorted_values)) = (from, to);
        let distribute = amp!(|span: usize| {
            let next = &mut next[span];
            for digit in 0..DIGITS {
                next[digit] = starts[digit * spans.per_row + span];
            }
            let store = |i: usize, key: K| {
                let next = &mut next[key.amp_digit(byte)];
                let position = *next;
                *next = position.wrapping_add(1);
                sorted_keys[position as usize] = key;
                if const { PAIRS } {
                    sorted_values[position as usize] = values[i];
                }
            };
            visit(spans.bounds(span), |i| Some(keys[i]), store);
        });
        // SAFETY: the starts give each span room of its own for exactly the keys that it has of each digit.
        unsafe { launch_runs(Promises::default().independent(), spans.count(), distribute) }
    }
}
