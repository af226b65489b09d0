//! The sort in host code.
//!
//! It splits the keys into buckets by the highest eight bits in which they differ, until a bucket fits in the cache.
//! That is then sorted a byte at a time from the least, or by std if it is short. Every step is stable.

use std::cmp::Reverse;
use std::mem;

use amp::{Element, Number, Result};

use super::digits::{DIGITS, ordered_bits};
use crate::host;
use crate::plan::Plan;

/// Up to this many keys, comparing them is faster than counting digits.
const MAX_COMPARED: usize = 2048;

/// Up to this many keys and their copy stay in the cache. Above it, the cores share them.
const MAX_CACHED: usize = 1 << 17;

/// Keys that differ in more bytes are split first, since their buckets will need few of those bytes.
const MAX_PASSES: usize = 4;

/// Keys with at most this many highest digits are split first too, since they may be mostly equal.
const FEW_DIGITS: usize = 32;

/// About what a key costs in one pass.
const CYCLES: usize = 4;

type Counts = [u32; DIGITS];

/// There are under 2^32 keys, and as many values. With no values to move, `V` has no size.
pub fn sort<K: Number, V: Element>(plan: &Plan, keys: &mut [K], values: &mut [V]) -> Result<()> {
    assert!(keys.len() == values.len() && u32::try_from(keys.len()).is_ok());
    let mut own = Pairs { keys, values };
    if own.len() <= MAX_COMPARED {
        own.sort_by_comparing();
    } else if all_neighbours(own.keys, |a, b| ordered_bits(a) > ordered_bits(b)) {
        own.keys.reverse();
        own.values.reverse();
    } else if !all_neighbours(own.keys, |a, b| ordered_bits(a) <= ordered_bits(b)) {
        let (mut keys, mut values) = (plan.scratch::<K, 1>(own.len())?, plan.scratch::<V, 1>(own.len())?);
        let (mut keys, mut values) = (keys.view_mut(), values.view_mut());
        let spare = Pairs { keys: keys.as_mut_slice()?, values: values.as_mut_slice()? };
        Bucket { from: own, to: spare, is_home: true }.sort(true);
    }
    Ok(())
}

/// Keys, and a value for each.
struct Pairs<'a, K, V> {
    keys: &'a mut [K],
    values: &'a mut [V],
}

impl<'a, K: Number, V: Element> Pairs<'a, K, V> {
    fn len(&self) -> usize {
        self.keys.len()
    }

    fn split_off(&mut self, len: usize) -> Self {
        let ((keys, other_keys), (values, other_values)) =
            (mem::take(&mut self.keys).split_at_mut(len), mem::take(&mut self.values).split_at_mut(len));
        *self = Self { keys: other_keys, values: other_values };
        Self { keys, values }
    }

    fn sort_by_comparing(&mut self) {
        if const { size_of::<V>() == 0 } {
            return self.keys.sort_unstable_by_key(|&key| ordered_bits(key));
        }
        let mut pairs = Vec::from_iter(self.keys.iter().copied().zip(self.values.iter().copied()));
        pairs.sort_by_key(|pair| ordered_bits(pair.0));
        for (pair, (key, value)) in pairs.into_iter().zip(self.keys.iter_mut().zip(self.values.iter_mut())) {
            (*key, *value) = pair;
        }
    }
}

/// Pairs to sort, and as much room. One of the two is where the result belongs.
struct Bucket<'a, K, V> {
    from: Pairs<'a, K, V>,
    to: Pairs<'a, K, V>,
    /// Whether the result belongs in `from`.
    is_home: bool,
}

impl<K: Number, V: Element> Bucket<'_, K, V> {
    fn sort(mut self, may_share: bool) {
        let len = self.from.len();
        if len <= MAX_COMPARED {
            self.from.sort_by_comparing();
            return self.finish();
        }
        let parts = if may_share && len > MAX_CACHED { host::parts_for(CYCLES * len, 4) } else { 1 };
        let first = ordered_bits(self.from.keys[0]);
        let varying = self.map_parts(parts, |keys| varying_bits(keys, first)).into_iter().fold(0, |a, b| a | b);
        let Some(highest) = varying.checked_ilog2() else { return self.finish() };
        let shift = highest.saturating_sub(7);
        let counts = self.map_parts(parts, |keys| count_digits(keys, shift));
        if const { size_of::<V>() == 0 }
            && let Some(keys) = self.only_keys(parts, shift)
        {
            return self.repeat(keys, &counts);
        }
        let lower = (0..shift).step_by(8).filter(|&shift| varying >> shift & 255 != 0);
        if len <= MAX_CACHED
            && lower.clone().count() < MAX_PASSES
            && counts[0].iter().filter(|&&count| count > 0).count() > FEW_DIGITS
        {
            lower.for_each(|shift| self.distribute(&[count_digits(self.from.keys, shift)], shift));
            self.distribute(&counts, shift);
            return self.finish();
        }
        self.distribute(&counts, shift);
        self.sort_each_digit(&counts, parts);
    }

    /// The one key that has each digit, if no two keys share one.
    fn only_keys(&self, parts: usize, shift: u32) -> Option<[Option<K>; DIGITS]> {
        let in_parts = self.map_parts(parts, |keys| key_of_each_digit(keys.iter().copied(), shift));
        let in_parts: Vec<_> = in_parts.into_iter().collect::<Option<_>>()?;
        key_of_each_digit(in_parts.into_iter().flatten().flatten(), shift)
    }

    /// Writes each key as often as its digit was counted.
    fn repeat(self, keys: [Option<K>; DIGITS], counts: &[Counts]) {
        let mut rest = if self.is_home { self.from } else { self.to };
        let runs = keys.into_iter().zip(totals(counts)).filter_map(|(key, len)| Some((key?, rest.split_off(len))));
        host::for_each(counts.len(), runs, |(key, run)| run.keys.fill(key));
    }

    /// The pairs are in the order of the digits that these are the counts of.
    fn sort_each_digit(mut self, counts: &[Counts], parts: usize) {
        let most = self.from.len() / parts;
        let buckets = totals(counts).filter(|&len| len > 0).map(|len| Self {
            from: self.from.split_off(len),
            to: self.to.split_off(len),
            is_home: self.is_home,
        });
        if parts == 1 {
            return buckets.for_each(|bucket| bucket.sort(false));
        }
        // One that would keep the other cores waiting is shared itself. The others go longest first.
        let (long, mut short): (Vec<_>, Vec<_>) = buckets.partition(|bucket| bucket.from.len() > most.max(MAX_CACHED));
        long.into_iter().for_each(|bucket| bucket.sort(true));
        short.sort_by_key(|bucket| Reverse(bucket.from.len()));
        host::for_each(parts, short.into_iter(), |bucket| bucket.sort(false));
    }

    /// What `f` makes of each of so many equal parts of the keys.
    fn map_parts<R: Send>(&self, parts: usize, f: impl Fn(&[K]) -> R + Sync) -> Vec<R> {
        let mut results = Vec::from_iter((0..parts).map(|_| None));
        let jobs = results.iter_mut().enumerate();
        host::for_each(parts, jobs, |(part, result)| *result = Some(f(nth_part(self.from.keys, part, parts))));
        results.into_iter().flatten().collect()
    }

    /// Moves the pairs into the order of one digit, given its counts in each part.
    fn distribute(&mut self, counts: &[Counts], shift: u32) {
        let parts = counts.len();
        let mut rest = Pairs { keys: &mut *self.to.keys, values: &mut *self.to.values };
        let mut targets = Vec::from_iter((0..parts).map(|_| Vec::with_capacity(DIGITS)));
        for digit in 0..DIGITS {
            for (targets, counts) in targets.iter_mut().zip(counts) {
                let Pairs { keys, values } = rest.split_off(counts[digit] as usize);
                targets.push((keys.iter_mut(), values.iter_mut()));
            }
        }
        let from = &self.from;
        host::for_each(parts, targets.iter_mut().enumerate(), |(part, targets)| {
            let targets = &mut targets[..DIGITS];
            for (&key, &value) in nth_part(from.keys, part, parts).iter().zip(nth_part(from.values, part, parts)) {
                let (keys, values) = &mut targets[digit_of(key, shift)];
                *keys.next().expect("it was counted") = key;
                if const { size_of::<V>() > 0 } {
                    *values.next().expect("it was counted") = value;
                }
            }
        });
        mem::swap(&mut self.from, &mut self.to);
        self.is_home = !self.is_home;
    }

    fn finish(self) {
        if !self.is_home {
            self.to.keys.copy_from_slice(self.from.keys);
            self.to.values.copy_from_slice(self.from.values);
        }
    }
}

fn nth_part<T>(items: &[T], part: usize, parts: usize) -> &[T] {
    items.chunks(items.len().div_ceil(parts)).nth(part).unwrap_or_default()
}

/// How many keys have each digit, in all the parts.
fn totals(counts: &[Counts]) -> impl Iterator<Item = usize> {
    (0..DIGITS).map(|digit| counts.iter().map(|counts| counts[digit] as usize).sum())
}

/// Whether `test` is true of each key and the next. It stops early only between blocks, so that it vectorises.
fn all_neighbours<K: Number>(keys: &[K], test: impl Fn(K, K) -> bool) -> bool {
    let mut blocks = keys.chunks(256).zip(keys[1..].chunks(256));
    blocks.all(|(earlier, later)| {
        host::vectorised(
            #[inline(always)]
            || earlier.iter().zip(later).fold(true, |all, (&a, &b)| all & test(a, b)),
        )
    })
}

fn key_of_each_digit<K: Number>(mut keys: impl Iterator<Item = K>, shift: u32) -> Option<[Option<K>; DIGITS]> {
    let mut firsts = [None; DIGITS];
    keys.all(|key| ordered_bits(*firsts[digit_of(key, shift)].get_or_insert(key)) == ordered_bits(key))
        .then_some(firsts)
}

/// The bits in which some key differs from `first`.
fn varying_bits<K: Number>(keys: &[K], first: u64) -> u64 {
    host::vectorised(
        #[inline(always)]
        || keys.iter().fold(0, |varying, &key| varying | (ordered_bits(key) ^ first)),
    )
}

#[inline(always)]
fn digit_of<K: Number>(key: K, shift: u32) -> usize {
    (ordered_bits(key) >> shift) as usize % DIGITS
}

fn count_digits<K: Number>(keys: &[K], shift: u32) -> Counts {
    // With several sets of counts, equal keys in a row need not wait for each other.
    let mut counts = [[0u32; DIGITS]; 4];
    let (groups, rest) = keys.as_chunks::<4>();
    for group in groups {
        (0..4).for_each(|k| counts[k][digit_of(group[k], shift)] += 1);
    }
    rest.iter().for_each(|&key| counts[0][digit_of(key, shift)] += 1);
    std::array::from_fn(|digit| counts.iter().map(|counts| counts[digit]).sum())
}
