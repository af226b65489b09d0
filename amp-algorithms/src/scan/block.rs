//! The scan of one *block* of items by a tile.
//!
//! A thread takes a few vectors of four items. Each subgroup has a stretch of the block, which it loads and scans a row
//! of vectors at a time. So every access is a coalesced vector, and only the subgroups' totals meet in tile memory.

use std::array;

use amp::plumbing::{ElementType, NARROW, WIDE, is_native};
use amp::{Element, restrict};

use crate::tiles::{THREADS, Thread, lanes};

const MAX_VECTORS: usize = 4;
const MAX_ITEMS: usize = 4 * MAX_VECTORS;

/// How many vectors a thread takes, so that its items of type `T` and its totals of type `A` stay in registers.
const fn vectors<T: Element, A: Element>() -> usize {
    match ElementType::of::<T>().device_size() + ElementType::of::<A>().device_size() {
        ..=8 => MAX_VECTORS,
        9..=16 => 2,
        _ => 1,
    }
}

pub const fn block_len<T: Element, A: Element>() -> usize {
    4 * vectors::<T, A>() * THREADS
}

/// A thread's part of a block that has been scanned, but for the total before the block.
#[restrict(amp)]
pub struct Block<T, A> {
    /// Where the block starts, and where the items end.
    bounds: [usize; 2],
    items: [Option<T>; MAX_ITEMS],
    /// For each vector, the total before it in its subgroup.
    in_subgroup: [A; MAX_VECTORS],
    /// The total before the subgroup.
    in_tile: A,
    /// In the last thread, the total of the block.
    pub total: A,
}

#[restrict(amp)]
impl<T: Element, A: Element> Block<T, A> {
    /// The block from `start`, which is a multiple of 4, to at most `end`.
    pub fn scan(
        t: Thread,
        bounds @ [start, end]: [usize; 2],
        item: &impl Fn(usize) -> Option<T>,
        weight: &impl Fn(T) -> A,
        identity: A,
        op: &impl Fn(A, A) -> A,
    ) -> Self {
        let items = load::<T, A>(t, start, end, item);
        let mut of_subgroup = identity;
        let mut in_subgroup = [identity; MAX_VECTORS];
        let own = vector_totals::<T, A>(items, weight, identity, op);
        for vector in 0..const { vectors::<T, A>() } {
            let (in_row, of_row) = scan_row(t, own[vector], identity, op);
            in_subgroup[vector] = op(of_subgroup, in_row);
            of_subgroup = op(of_subgroup, of_row);
        }
        let is_last = t.local % lanes(t) == lanes(t) - 1;
        let in_tile = t.exclusive_scan(if is_last { of_subgroup } else { identity }, identity, op);
        Self { bounds, items, in_subgroup, in_tile, total: op(in_tile, of_subgroup) }
    }

    /// Calls `store` for each item, with the arguments that [`super::steps`] lists.
    pub fn store(
        self,
        t: Thread,
        [before, limit]: [A; 2],
        weight: &impl Fn(T) -> A,
        op: &impl Fn(A, A) -> A,
        store: &impl Fn(usize, T, (A, A), A),
    ) {
        let Self { bounds: [start, end], items, in_subgroup, in_tile, .. } = self;
        let before_subgroup = op(before, in_tile);
        let mut total = before_subgroup;
        // Unlike a loop, this is sure to be unrolled.
        let _: [(); MAX_ITEMS] = array::from_fn(|k| {
            if k % 4 == 0 && k / 4 < const { vectors::<T, A>() } {
                total = op(before_subgroup, in_subgroup[k / 4]);
            }
            if let Some(value) = items[k] {
                let after = op(total, weight(value));
                // The `min` changes nothing, but proves the item in bounds.
                store(index::<T, A>(t, start, k).min(end.saturating_sub(1)), value, (total, after), limit);
                total = after;
            }
        });
    }
}

#[restrict(amp)]
fn load<T: Element, A: Element>(
    t: Thread,
    start: usize,
    end: usize,
    item: &impl Fn(usize) -> Option<T>,
) -> [Option<T>; MAX_ITEMS] {
    array::from_fn(|k| {
        let i = index::<T, A>(t, start, k);
        if k / 4 < const { vectors::<T, A>() } && i < end { item(i) } else { None }
    })
}

#[restrict(amp)]
fn vector_totals<T: Element, A: Element>(
    items: [Option<T>; MAX_ITEMS],
    weight: &impl Fn(T) -> A,
    identity: A,
    op: &impl Fn(A, A) -> A,
) -> [A; MAX_VECTORS] {
    let mut totals = [identity; MAX_VECTORS];
    for k in 0..4 * const { vectors::<T, A>() } {
        let own = if let Some(value) = items[k] { weight(value) } else { identity };
        totals[k / 4] = if k % 4 == 0 { own } else { op(totals[k / 4], own) };
    }
    totals
}

/// The position of this thread's item `k`.
#[restrict(amp)]
fn index<T: Element, A: Element>(t: Thread, start: usize, k: usize) -> usize {
    let lanes = lanes(t);
    let row = t.local / lanes * const { vectors::<T, A>() } + k / 4;
    4 * (start / 4 + row * lanes + t.local % lanes) + k % 4
}

/// The total of the subgroup's lanes before this one, and that of all its lanes. With no subgroups, a thread is one.
#[restrict(amp)]
fn scan_row<A: Element>(t: Thread, own: A, identity: A, op: &impl Fn(A, A) -> A) -> (A, A) {
    if is_native(t.subgroup::<WIDE>()) {
        scan_lanes::<A, WIDE>(t, own, identity, op)
    } else if is_native(t.subgroup::<NARROW>()) {
        scan_lanes::<A, NARROW>(t, own, identity, op)
    } else {
        (identity, own)
    }
}

#[restrict(amp)]
fn scan_lanes<A: Element, const W: usize>(t: Thread, own: A, identity: A, op: &impl Fn(A, A) -> A) -> (A, A) {
    let subgroup = t.subgroup::<W>();
    let inclusive = subgroup.inclusive_scan(own, op);
    let previous = subgroup.shuffle(inclusive, subgroup.lane().saturating_sub(1));
    (if subgroup.lane() == 0 { identity } else { previous }, subgroup.broadcast(inclusive, W - 1))
}
