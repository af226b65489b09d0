//! `select_nth_unstable` and its like.
//!
//! Code can see the order that they leave on each side, so this makes the same comparisons and moves as std's
//! quickselect. Where std turns to another algorithm, it faults.

use std::cmp::Ordering;

use super::sorting::{at, by_insertion, swap};
use crate::library::intrinsics::{least, minus, note_unpredictable, plus, same, subslice, times};

/// The longest part that is sorted whole.
const SHORT: usize = 16;
const MAX_ROUNDS: u32 = 16;
const MAX_ELEMENT_BYTES: usize = 96;
/// Room for the candidates for a pivot: two for each level, of which 2^35 elements would have 11, and one more.
const MAX_CANDIDATES: usize = 23;

#[library(SelectMethods)]
impl<T> [T] {
    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        select(self, index, |a, b| *a < *b)
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        mut order: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select(self, index, |a, b| order(a, b).is_lt())
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        mut key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select(self, index, |a, b| key(a) < key(b))
    }
}

#[library]
fn select<T, F: FnMut(&T, &T) -> bool>(items: &[T], index: usize, mut is_less: F) -> (&mut [T], &mut T, &mut [T]) {
    let len = items.len();
    assert!(index < len, "partition_at_index index {index} greater than length of slice {len}");
    let after = plus(index, 1);
    if const { size_of::<T>() > 0 } {
        if after == len || index == 0 {
            let mut best = 0;
            for k in 1..len {
                let (low, high) = if after == len { (best, k) } else { (k, best) };
                if is_less(at(items, low), at(items, high)) {
                    best = k;
                }
            }
            exchange(items, best, index);
        } else if len <= SHORT {
            by_insertion(items, 0, len, &mut is_less);
        } else {
            narrow(items, index, &mut is_less);
        }
    }
    same((subslice(items, 0, index), at(items, index), subslice(items, after, minus(len, after))))
}

/// Partitions ever less of the slice, until `index` has its element.
#[library]
fn narrow<T, F: FnMut(&T, &T) -> bool>(items: &[T], index: usize, is_less: &mut F) {
    // The closure runs std's, which has neither fault.
    note_unpredictable();
    assert!(
        const { size_of::<T>() <= MAX_ELEMENT_BYTES },
        "a kernel can't select among more than 16 elements of over 96 bytes; select among their indices"
    );
    let (mut start, mut end, mut rounds) = (0, items.len(), 0);
    // Whether the element before `start` is an earlier pivot, so that no other is less.
    let mut has_floor = false;
    while minus(end, start) > SHORT {
        assert!(
            rounds < MAX_ROUNDS,
            "a kernel can't order these elements as std's `select_nth_unstable` does, since 16 pivots were not enough; \
             use `sort_unstable`"
        );
        rounds = plus(rounds, 1);
        let pivot = pivot(items, start, minus(end, start), is_less);
        let is_least = has_floor && !is_less(at(items, minus(start, 1)), at(items, pivot));
        exchange(items, start, pivot);
        let middle = partition(items, start, end, is_least, is_less);
        if middle == index || is_least && middle > index {
            return;
        }
        if middle < index {
            (start, has_floor) = (plus(middle, 1), !is_least);
        } else {
            end = middle;
        }
    }
    by_insertion(items, start, minus(end, start), is_less);
}

/// A median of three medians of three, and so on, with a level for each factor of 8 in the length.
#[library]
fn pivot<T, F: FnMut(&T, &T) -> bool>(items: &[T], start: usize, len: usize, is_less: &mut F) -> usize {
    let levels = len.ilog2() / 3;
    let mut candidates = [0; MAX_CANDIDATES];
    let mut count = 0;
    for sample in 0..3usize.pow(levels) {
        // Each of its digits in base 3 picks the first, the fifth or the last eighth of what the one before picked.
        let (mut position, mut digits) = (start, sample);
        for level in (1..=levels).rev() {
            position = plus(position, times([0, 4, 7][digits % 3], len >> times(3, level)));
            digits /= 3;
        }
        candidates[count] = position;
        count = plus(count, 1);
        digits = sample;
        while digits % 3 == 2 {
            count = minus(count, 2);
            let [a, b, c] = [minus(count, 1), count, plus(count, 1)].map(|k| candidates[k]);
            let is_low = is_less(at(items, a), at(items, b));
            if is_low == is_less(at(items, a), at(items, c)) {
                candidates[minus(count, 1)] = if is_low == is_less(at(items, b), at(items, c)) { b } else { c };
            }
            digits /= 3;
        }
    }
    candidates[0]
}

/// Moves what is less than the element at `start` before it, or what is no greater, and returns where that ends up.
#[library]
fn partition<T, F: FnMut(&T, &T) -> bool>(
    items: &[T],
    start: usize,
    end: usize,
    takes_equals: bool,
    is_less: &mut F,
) -> usize {
    let mut border = plus(start, 1);
    // The first after the pivot is compared last. Until then it travels just behind the one that is compared.
    for next in plus(start, 2)..=end {
        let compared = least(next, minus(end, 1));
        let (a, b) = if takes_equals { (start, compared) } else { (compared, start) };
        let goes_first = is_less(at(items, a), at(items, b)) != takes_equals;
        exchange(items, minus(next, 1), border);
        if next < end {
            exchange(items, border, next);
        }
        border = plus(border, goes_first as usize);
    }
    exchange(items, start, minus(border, 1));
    minus(border, 1)
}

#[library]
fn exchange<T>(items: &[T], a: usize, b: usize) {
    if a != b {
        swap(items, a, b);
    }
}
