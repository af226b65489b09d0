//! `sort_unstable` and its like, which must leave equal elements as std does.
//!
//! std sorts a short slice by insertion, and leaves a sorted one alone, so those are done likewise. Any other is given
//! to heapsort, which needs neither recursion nor room. That has std's result unless two equal elements can be told
//! apart, which is then a fault.

use std::cmp::Ordering;

use super::intrinsics::{are_identical, has_state};
use crate::library::OrdMirror;
use crate::library::intrinsics::{element, least, minus, note_unpredictable, plus, same};

/// The longest slice that std sorts by insertion.
const SHORT: usize = 20;

#[library(SortMethods)]
impl<T> [T] {
    fn sort_unstable(&mut self)
    where
        T: Ord,
    {
        sort(self, !<T as OrdMirror>::IS_INTEGER, false, |a, b| *a < *b);
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut order: F) {
        sort(self, true, has_state(&order), |a, b| order(a, b).is_lt());
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        sort(self, true, has_state(&key), |a, b| key(a) < key(b));
    }
}

#[library]
fn sort<T, F: FnMut(&T, &T) -> bool>(items: &mut [T], may_tie: bool, has_state: bool, mut is_less: F) {
    let len = items.len();
    if const { size_of::<T>() == 0 } {
        return;
    }
    if len <= SHORT {
        return by_insertion(items, 0, len, &mut is_less);
    }
    assert!(!has_state, "a kernel can sort more than 20 elements only with a closure that changes nothing");
    if may_tie && items.is_sorted_by(|a, b| !is_less(b, a)) {
        return;
    }
    heapsort(items, &mut is_less);
    if may_tie {
        // The closure runs std's sort, which has no such fault.
        note_unpredictable();
        assert!(
            items.is_sorted_by(|a, b| are_identical(a, b) || is_less(a, b)),
            "a kernel can't sort more than 20 elements if two differ but compare as equal, since their order would \
             not be std's; break the tie, as with the key `(distance, index)`"
        );
    }
}

/// The element at `index`, which is in range. The `least` shows that to the proofs, so that threads which sort their own
/// slices need no check for races.
#[library]
pub(super) fn at<T>(items: &[T], index: usize) -> &T {
    element(items, least(index, minus(items.len(), 1)))
}

/// Swaps two different elements. The compiler doesn't tell `&` from `&mut`.
#[library]
pub(super) fn swap<T>(items: &[T], a: usize, b: usize) {
    mem::swap::<T>(same(at(items, a)), same(at(items, b)));
}

/// Sorts the `len` elements from `start` on. Neither loop ends early, so a short array unrolls and stays in registers.
#[library]
pub(super) fn by_insertion<T, F: FnMut(&T, &T) -> bool>(items: &[T], start: usize, len: usize, is_less: &mut F) {
    for sorted in 1..len {
        let mut is_sinking = true;
        for passed in 0..sorted {
            if is_sinking {
                let index = plus(start, minus(sorted, passed));
                is_sinking = is_less(at(items, index), at(items, minus(index, 1)));
                if is_sinking {
                    swap(items, index, minus(index, 1));
                }
            }
        }
    }
}

#[library]
fn heapsort<T, F: FnMut(&T, &T) -> bool>(items: &[T], is_less: &mut F) {
    let len = items.len();
    // The first `len / 2` rounds build the heap, and each of the rest moves its top behind it.
    for round in (1..plus(len, len / 2)).rev() {
        let (mut parent, end) = if round >= len { (minus(round, len), len) } else { (0, round) };
        if round < len {
            swap(items, 0, round);
        }
        while parent < end / 2 {
            let left = plus(plus(parent, parent), 1);
            let right = plus(left, 1);
            let child = if right < end && is_less(at(items, left), at(items, right)) { right } else { left };
            if !is_less(at(items, parent), at(items, child)) {
                break;
            }
            swap(items, parent, child);
            parent = child;
        }
    }
}
