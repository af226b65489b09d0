//! Iterators: their items, the order of their effects, and their cost.

use std::iter::{self, Sum};

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::pairs;

#[restrict(cpu, amp)]
fn mean_of_even(a: &[u32]) -> Option<u32> {
    let count = a.iter().filter(|v| **v % 2 == 0).count() as u32;
    let total: u32 = a.iter().copied().filter(|v| v % 2 == 0).sum();
    Some(total.checked_div(count)? + 1)
}

same!(options_and_iterators(x: [u32; 5]) -> (Option<u32>, u32) {
    (mean_of_even(&x[1..]), x.iter().rev().enumerate().fold(0, |s, (k, v)| s + k as u32 * v))
} for [[2, 4, 5, 10, 7], [2, 1, 1, 1, 1], [0, u32::MAX - 1, 2, 0, 0]]);

/// Tells apart any two short sequences.
#[restrict(cpu, amp)]
fn digest(items: impl Iterator<Item = i8>) -> u32 {
    let mut digest = 1u32;
    for item in items {
        digest = digest.wrapping_mul(257).wrapping_add(item as u32);
    }
    digest
}

same!(ranges_reach_the_ends_of_their_type((a, b): (i8, i8)) -> ([u32; 5], usize, bool) {
    let digests = [
        digest((a..=b).rev()),
        digest((a..b).step_by(50).rev()),
        digest((a..=b).skip(2).step_by(3).take(70).chain(b..a)),
        digest((a..).step_by(9).take(2)),
        digest((a..=b).filter(|k| k % 3 == 0).rev().skip_while(|k| *k > 50).take_while(|k| *k > -9)),
    ];
    (digests, (a..b).len(), (a..=b).is_empty())
} for pairs(&[-128, 0, 5, 127], &[-128, 5, 127]));

same!(long_ranges_are_not_counted(n: u64) -> (u64, Option<u64>) {
    ((n..u64::MAX).rev().take(3).fold(0, |a, b| a ^ b), (0..=n).step_by(1 << 30).nth(2))
} for [0, 1 << 40, u64::MAX - 1]);

same!(a_search_leaves_the_rest((x, n): ([i32; 5], i32)) -> (Option<usize>, [Option<i32>; 4], bool, i32) {
    let (mut items, mut range) = (x.iter().copied(), 0..=n);
    let (found, copy) = (items.position(|v| v > n), items.clone());
    let (any, product) = (range.any(|k| k == 2), range.by_ref().take(2).product());
    (found, [items.next(), copy.max(), range.next_back(), x.into_iter().min_by(|a, b| b.cmp(a))], any, product)
} for pairs(&[[3, 1, 4, 1, 5]], &[-1, 2, 3, 9]));

#[restrict(amp)]
struct Total(u32);

#[restrict(cpu, amp)]
impl Sum<u32> for Total {
    fn sum<I: Iterator<Item = u32>>(items: I) -> Self {
        Total(items.fold(100, |sum, item| sum + item))
    }
}

same!(sums_and_generators(n: u32) -> (f32, u32, u32) {
    let halves = iter::successors(Some(n), |k| (*k > 0).then_some(k / 2));
    let more = iter::once(n).chain(iter::repeat_n(2, 3)).chain(iter::empty()).chain(Some(4));
    let total: Total = iter::zip(halves, iter::repeat(2)).map(|(a, b)| a * b).sum();
    ((0..n).map(|k| k as f32).sum(), total.0, more.sum())
} for [0, 9]);

#[restrict(amp)]
#[derive(Clone, Default)]
struct Squares(std::ops::Range<u32>);

#[restrict(cpu, amp)]
impl Iterator for Squares {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0.next().map(|k| k * k)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

#[restrict(cpu, amp)]
impl DoubleEndedIterator for Squares {
    fn next_back(&mut self) -> Option<u32> {
        self.0.next_back().map(|k| k * k)
    }
}

#[restrict(cpu, amp)]
impl ExactSizeIterator for Squares {
    fn len(&self) -> usize {
        self.0.len()
    }
}

same!(a_users_iterator_has_the_adaptors(n: u32) -> (Option<(usize, u32)>, usize, u32, usize) {
    let items = Squares(0..n).step_by(2).map(move |square| square + n).enumerate();
    (items.clone().rev().nth(1), items.len(), items.zip(1..).map(|((_, a), b)| a * b).sum(), Squares::default().count())
} for [0, 3, 8]);

same_order!(zip_evaluates_what_std_does(|new, log, n| {
    let noted = |k: u32| {
        log(k);
        k
    };
    for _ in (0..3).map(noted).zip(0..n) {}
    for _ in (0..=2).map(noted).zip(0..n) {}
    (0..=2).map(noted).zip(0..n).count();
    (0..4).map(noted).skip(2).zip(0..n).for_each(|_| log(50));
    (0..4).map(noted).zip((10..10 + n).map(noted)).rev().nth(1);
}));

same_order!(skipped_items_are_evaluated_as_in_std(|new, log, n| {
    let noted = |k: u32| {
        log(k);
        k
    };
    for k in (0..7).map(noted).skip(n as usize).step_by(3) {
        log(50 + k)
    }
    (0..5).map(noted).take(n as usize).rev().last();
    (0..2).map(noted).skip(3).take(n as usize).count();
}));

same_order!(an_array_drops_the_items_it_still_has(|new, log, n| {
    for item in [new(1), new(2), new(3)] {
        if item.id == n {
            break;
        }
    }
    let found = [new(4), new(5), new(6)].into_iter().rev().nth(n as usize);
    [new(7), new(8)].into_iter().take(1).chain([new(9)]).fold(new(10), |_, item| item);
    [new(11), new(12)].iter().cloned().find(|item| item.id == 111 + n);
}));

same!(a_fold_over_a_borrowed_zip_takes_no_extra_item(n: u32) -> ([[u32; 2]; 2], [u32; 4], Option<u32>) {
    let (mut source, mut rows) = (0..n, [[0; 2]; 2]);
    for row in &mut rows {
        source.by_ref().zip(row).for_each(|(item, cell)| *cell = item);
    }
    let sums = [
        source.by_ref().zip(1..3).map(|(a, b)| a * b).sum(),
        source.by_ref().rev().take(5).zip([1, 2]).map(|(a, b)| a * b).sum(),
        source.by_ref().chain(7..9).zip(0..1).count() as u32,
        // A filter has no trusted length, so this does take one more.
        source.by_ref().zip((0..2).filter(|k| *k > 0)).count() as u32,
    ];
    (rows, sums, source.next())
} for [0, 3, 4, 7, 10, 20]);

same_order!(each_key_is_made_once_and_ties_break_as_in_std(|new, log, n| {
    let key = |id: u32| {
        log(100 + id);
        (id + n) % 2
    };
    log([new(1), new(2), new(3), new(4)].into_iter().min_by_key(|item| key(item.id)).unwrap().id + 50);
    log([new(5), new(6), new(7), new(8)].into_iter().max_by_key(|item| key(item.id)).unwrap().id + 50);
    log((0..n).max_by_key(|k| (key(*k), 7)).unwrap_or(9));
}));

#[test]
fn chains_are_one_counted_loop_with_no_checks() -> amp::Result<()> {
    let (n, x, rows, mut y) = (20, Array::<f32>::zeros(20)?, Array::<[f32; 20]>::zeros(20)?, Array::<f32>::zeros(20)?);
    let shaders = [
        wgsl(n, amp!(|i| y[i] = rows[i].iter().zip(&rows[0]).map(|(a, b)| a * b).sum::<f32>()))?,
        wgsl(n, amp!(|i| y[i] = (0..n).map(|k| x[k] * x[i]).sum()))?,
        wgsl(n, amp!(|i| y[i] = rows[i].iter().rev().enumerate().map(|(k, a)| a * x[k]).sum()))?,
        wgsl(
            n,
            amp!(|i| for k in (0..n).step_by(3).rev() {
                y[i] += x[k]
            }),
        )?,
    ];
    for shader in shaders {
        // A loop that is unrolled has one of whole rounds before it.
        let loops = shader.matches("loop {").count() + shader.matches("for (").count();
        let loops = loops - shader.matches("for (var round_").count();
        assert_eq!((loops, shader.matches("fault = ").count()), (1, 0), "{shader}");
    }
    Ok(())
}

same_order!(skipped_items_are_dropped_in_order(|new, log, n| {
    for item in [new(1), new(2), new(3), new(4), new(5)].into_iter().step_by(2).skip(n as usize) {
        log(item.get() + 50);
    }
    [new(6), new(7), new(8)].into_iter().step_by(1 + n as usize).nth(1);
}));
