//! The adaptors that hold state, such as `flatten` and `peekable`, and the consumers that stop early or compare.

#![allow(clippy::map_flatten, clippy::manual_repeat_n, reason = "the code under test is spelt so")]

use std::cmp::Ordering;
use std::iter::{self, FusedIterator};
use std::ops::ControlFlow;

use amp::prelude::*;

use crate::harness::pairs;
use crate::noisy::Noisy;

#[restrict(cpu, amp)]
fn mix(digest: u32, item: u32) -> u32 {
    digest.wrapping_mul(257).wrapping_add(item)
}

same!(nested_items_are_flattened((rows, n): ([[u32; 3]; 3], u32)) -> ([u32; 6], [Option<u32>; 5], usize) {
    let triangle = (0..n).flat_map(|i| (0..i).map(move |j| i * 10 + j));
    let mut by_next = 1;
    for item in triangle.clone() {
        by_next = mix(by_next, item);
    }
    let mut both_ends = rows.iter().flat_map(|row| &row[..(row[0] % 4) as usize]).copied();
    let picked = [both_ends.next(), both_ends.next_back(), both_ends.nth(n as usize), triangle.clone().last()];
    let digests = [
        by_next,
        triangle.clone().rev().fold(1, mix),
        both_ends.fold(1, mix),
        rows.into_iter().flatten().skip(n as usize).step_by(2).fold(1, mix),
        rows[0].iter().map(|item| item.checked_sub(n)).flatten().rfold(1, mix),
        rows[1].iter().flat_map(|item| u8::try_from(item * 60)).map(u32::from).sum(),
    ];
    (digests, [picked[0], picked[1], picked[2], picked[3], triangle.clone().find(|item| item % 7 == 0)], triangle.count())
} for pairs(&[[[3, 1, 4], [4, 5, 9], [2, 6, 5]], [[0; 3]; 3], [[1, 2, 3]; 3]], &[0, 1, 2, 5]));

same!(runs_are_found_by_peeking(x: [u32; 6]) -> (u32, [Option<u32>; 3], usize) {
    let (mut items, mut digest) = (x.iter().copied().peekable(), 1);
    while let Some(item) = items.next() {
        let mut run = 1;
        while items.next_if_eq(&item).is_some() {
            run += 1;
        }
        digest = mix(digest, run * 10 + item + items.peek().map_or(0, |next| next * 100));
    }
    let mut rest = x.into_iter().peekable();
    if let Some(first) = rest.peek_mut() {
        *first += 1;
    }
    let even = rest.next_if_map(|item| if item % 2 == 0 { Ok(item / 2) } else { Err(item) });
    (digest, [even, rest.next_back(), rest.clone().last()], rest.len())
} for [[1, 1, 2, 3, 3, 3], [0; 6], [1, 2, 3, 4, 5, 6]]);

same!(state_is_carried_along((x, n): ([u32; 4], usize)) -> ([u32; 5], [Option<u32>; 3], Option<usize>) {
    let sums = x.iter().scan(0, |sum, item| { *sum += item; (*sum < 12).then_some(*sum) });
    let (mut seen, mut next) = (0, 0);
    let digests = [
        sums.fold(1, mix),
        x[..n].iter().copied().cycle().take(7).fold(1, mix),
        x.iter().zip((0..n as u32).cycle()).map(|(a, b)| a * b).inspect(|item| seen = mix(seen, *item)).sum(),
        x.iter().map_while(|item| item.checked_sub(2)).fuse().fold(seen, mix),
        iter::chain(iter::once_with(|| x[0]), iter::repeat_with(|| { next += 3; next })).take(n).fold(1, mix),
    ];
    let mut rest = x.iter().copied();
    let found = [rest.rfind(|item| item % 2 == 0), rest.nth_back(1), x[..n].iter().cycle().nth(9).copied()];
    (digests, found, x.iter().rposition(|item| *item as usize > n))
} for pairs(&[[3, 2, 4, 1], [9, 5, 2, 6]], &[0, 1, 3, 4]));

type Outcomes = (Option<u8>, Result<u8, u8>, ControlFlow<u8>, Option<u8>, Result<u8, u8>);

same!(a_failure_stops_a_fold(x: [u8; 3]) -> (Outcomes, Option<u8>) {
    let mut items = x.into_iter();
    let sum = items.try_fold(0u8, |sum, item| sum.checked_add(item));
    let product = x.iter().try_rfold(1u8, |product, item| product.checked_mul(*item).ok_or(*item));
    let odd = x.iter().try_for_each(|item| {
        if item % 2 == 1 { ControlFlow::Break(*item) } else { ControlFlow::Continue(()) }?;
        ControlFlow::Continue(())
    });
    let small = x.iter().map(|item| if *item < 5 { Ok(*item) } else { Err(*item) });
    let total = x.iter().map(|item| (item / 4).checked_sub(1)).sum();
    ((sum, product, odd.map_break(|item| item / 2), total, small.product()), items.next())
} for [[2, 4, 4], [200, 100, 7], [4, 9, 8]]);

same!(sequences_are_compared((a, (b, n)): ([f32; 3], ([f32; 3], usize))) -> (Option<Ordering>, Ordering, [bool; 8]) {
    let (left, right) = (|| a.iter(), &b[..n]);
    let answers = [
        left().eq(right), left().ne(right), left().lt(right), left().le(right), left().gt(right), left().ge(right),
        left().is_sorted(), right.iter().is_sorted_by_key(|item| -item),
    ];
    (left().partial_cmp(right), right.iter().map(|it| *it as i32).cmp(a.map(|it| it as i32)), answers)
} for pairs(&[[1.0, 2.0, 3.0], [1.0, f32::NAN, 0.0]], &pairs(&[[1.0, 2.0, 3.0], [2.0, 1.0, 0.0], [1.0; 3]], &[0, 2, 3])));

/// Counts down, and starts again after its end. Only `Countdown<true>` claims not to.
#[restrict(amp)]
struct Countdown<T, const IS_FUSED: bool>(u32, T);

#[restrict(cpu, amp)]
impl<T, const IS_FUSED: bool> Iterator for Countdown<T, IS_FUSED> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1).unwrap_or(2);
        (self.0 != 2).then_some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0 as usize, Some(self.0 as usize))
    }
}

impl<T> FusedIterator for Countdown<T, true> {}

#[restrict(cpu, amp)]
impl<T, const IS_FUSED: bool> ExactSizeIterator for Countdown<T, IS_FUSED> {
    fn len(&self) -> usize {
        self.size_hint().0
    }
}

same!(lengths_are_hinted_as_in_std(n: u32) -> [(usize, Option<usize>); 16] {
    let (x, k) = ([[n; 2]; 3], n as usize);
    let mut opened = (0..n).flat_map(|i| 0..=i);
    opened.next();
    [
        (0..n).chain(1..=n).rev().skip(2).step_by(2).enumerate().size_hint(),
        (0..n as u64).filter(|it| *it > 1).zip(&x).size_hint(),
        x.iter().take(k).flatten().peekable().size_hint(),
        x.iter().flat_map(|row| row.first()).fuse().size_hint(),
        opened.size_hint(),
        (n..).skip(k).size_hint(),
        iter::repeat(n).take(k).zip((0..n).cycle()).size_hint(),
        (n as u64..=u64::MAX).size_hint(),
        x[..k % 4].rsplit(|_| true).size_hint(),
        x.splitn(k, |_| true).size_hint(),
        x[..k % 4].chunk_by(|_, _| true).size_hint(),
        iter::successors(Some(n), |_| None).take(k).size_hint(),
        iter::repeat_n(1, k).take_while(|_| true).scan((), |(), it| Some(it)).size_hint(),
        (0..n).filter(|_| true).cycle().size_hint(),
        Countdown::<_, false>(n, ()).by_ref().map(|it| it + 1).size_hint(),
        (Countdown::<_, false>(n, ()).len(), None),
    ]
} for [0, 1, 7]);

#[restrict(cpu, amp)]
fn items<L: Fn(u32)>(log: &L, first: u32) -> std::array::IntoIter<Noisy<'_, L>, 3> {
    std::array::from_fn(|k| Noisy { id: first + k as u32, log }).into_iter()
}

same_order!(parts_are_opened_and_dropped_as_in_std(|new, log, n| {
    let parts = |first: u32| {
        let owned = new(first + 9);
        items(log, first).take(2).flat_map(move |item| (owned.get(), items(log, item.id * 10)).1)
    };
    let (mut opened, last) = (parts(10), new(91));
    opened.nth(n as usize);
    opened.next_back();
    opened.for_each(move |_| log(last.get() + 500));
    parts(20).last();
    parts(30).rfind(|item| item.id % 4 == n);
    let mut single = items(log, 40).flat_map(|item| (item.id > 40).then_some(0).into_iter().map(move |_| item.get()));
    log(single.nth(n as usize / 2).unwrap_or(0));
}));

same_order!(peeked_and_fused_iterators_are_dropped_as_in_std(|new, log, n| {
    let peeked = |first: u32| {
        let owned = new(first + 9);
        let mut items = items(log, first).take(n as usize).inspect(move |_| log(owned.get() + 100)).peekable();
        items.peek();
        items
    };
    let (a, b) = (new(91), new(92));
    peeked(10).for_each(move |_| log(a.get() + 100));
    peeked(20).rev().for_each(move |_| log(b.get() + 100));
    peeked(30).nth(1);
    peeked(40).last();
    let (mut plain, mut trusted) = (Countdown::<_, false>(1, new(50)).fuse(), Countdown::<_, true>(1, new(51)).fuse());
    for _ in 0..n {
        log(plain.next().unwrap_or(7) * 10 + trusted.next().unwrap_or(7));
    }
}));

same_order!(cycles_and_comparisons_evaluate_what_std_does(|new, log, n| {
    let (n, owned) = (n as usize, [new(10), new(11)]);
    let mut cycle = owned.iter().cloned().cycle();
    cycle.nth(n);
    cycle.take(n).for_each(drop);
    let ids = |len: usize| owned[..len].iter().cloned().map(|item| item.id);
    log(ids(n / 2).eq(ids(1)) as u32 + ids(n / 2).lt(ids(1)) as u32);
    let (state, captured) = (new(30), new(31));
    items(log, 40).scan(state, move |_, item| (item.id + captured.get() < 71 + n as u32).then_some(item)).count();
    items(log, 50).is_sorted_by(|_, item| item.id < 50 + n as u32);
}));
