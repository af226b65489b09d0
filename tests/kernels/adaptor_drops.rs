//! The order in which iterators drop their items and their closures, against std's.

use std::array::IntoIter;
use std::iter;

use amp::prelude::*;

use crate::noisy::Noisy;

#[restrict(cpu, amp)]
fn items<L: Fn(u32)>(log: &L, first: u32) -> IntoIter<Noisy<'_, L>, 5> {
    std::array::from_fn(|k| Noisy { id: first + k as u32, log }).into_iter()
}

same_order!(a_fold_drops_functions_before_the_items_left_over(|new, log, n| {
    let (a, b, c, d) = (new(91), new(92), new(93), new(94));
    let mapped = items(log, 10).take(n as usize).map(move |item| (a.get(), item));
    let kept = mapped.filter(move |(_, item)| item.id < b.get()).enumerate();
    kept.filter_map(move |(k, _)| Some(k as u32 + c.get())).fold(0, move |sum, k| sum + k + d.get());
}));

same_order!(consumers_give_their_closures_to_the_fold(|new, log, n| {
    let (a, b, c, d) = (new(91), new(92), new(93), new(94));
    items(log, 10).take(2).for_each(move |_| log(a.get() + 100));
    items(log, 20).take(n as usize).min_by(move |x, _| x.id.cmp(&b.get()));
    items(log, 30).take(n as usize).max_by(move |x, _| x.id.cmp(&c.get()));
    items(log, 40).take(n as usize).max_by_key(move |x| x.id ^ d.get());
}));

same_order!(a_fold_that_finds_nothing_to_start_from_drops_fields_in_order(|new, log, n| {
    let (a, b, c, d) = (new(91), new(92), new(93), new(94));
    items(log, 10).take(2).map(move |_| a.get()).skip(n as usize).for_each(|_| log(50));
    let mapped = items(log, 20).take(2).map(move |item| item.id + b.get());
    mapped.skip_while(move |id| *id < 19 + c.get() + n).for_each(|_| log(51));
    items(log, 30).skip(2).map(move |_| d.get()).take(n as usize).rev().for_each(|_| log(52));
}));

same_order!(a_chain_ends_the_fold_of_each_side(|new, log, n| {
    let side = |first: u32| {
        let owned = new(first + 9);
        items(log, first).skip(1).take(n as usize).map(move |_| owned.get())
    };
    let (a, b) = (new(91), new(92));
    side(10).chain(side(20)).for_each(move |_| log(a.get() + 100));
    side(30).chain(side(40)).rev().for_each(move |_| log(b.get() + 100));
}));

same_order!(items_are_passed_over_from_the_back(|new, log, n| {
    let n = n as usize;
    items(log, 10).take(3).rev().nth(n);
    items(log, 20).skip(2).enumerate().rev().nth(n);
    items(log, 30).step_by(2).rev().nth(n);
    items(log, 40).chain(items(log, 50)).rev().nth(2 * n + 1);
    items(log, 60).by_ref().take(n).rev().last();
}));

same_order!(nested_adaptors_pass_over_from_the_back(|new, log, n| {
    let n = n as usize;
    items(log, 10).take(4).skip(1).rev().chain(None).nth(n);
    items(log, 20).skip(1).take(n).step_by(2).next_back();
    items(log, 30).take(n).filter(|item| item.id > 30).next_back();
    items(log, 40).chain(items(log, 50)).rev().chain(None).nth(2 * n + 1);
}));

same_order!(next_is_not_always_the_first_nth(|new, log, n| {
    let backwards = |first: u32| items(log, first).take(n as usize).rev();
    let mut skipped = backwards(10).skip(0);
    skipped.next();
    let mut stepped = backwards(20).step_by(2);
    stepped.all(|_| true);
    backwards(30).take_while(|item| item.id != 30).count();
    backwards(40).skip_while(|item| item.id == 42).count();
}));

same_order!(a_count_makes_no_clones_that_std_does_not(|new, log, n| {
    let copies = |id: u32| iter::repeat_n(new(id), 3);
    log(copies(1).enumerate().chain(copies(2).enumerate()).skip(n as usize).count() as u32);
}));

#[restrict(amp)]
struct Moved;

same_order!(zip_indexes_only_arrays_of_copies(|new, log, n| {
    (0..n).map(|k| log(k)).zip([(), ()].into_iter().skip(1)).count();
    (0..n).map(|k| log(k + 10)).zip([Moved, Moved].into_iter().skip(1)).count();
}));
