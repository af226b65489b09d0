//! A scan of 32-bit integers in one launch, by the "decoupled fallback" of Smith, Levien and Owens.
//!
//! Each tile takes a block, posts its total on a *board*, and adds up the posts before it until it meets a running
//! total. Nothing promises that an earlier tile runs meanwhile, so after a few tries it totals that block itself.
//!
//! How the totals are grouped depends on timing, so floats can't be scanned this way.

use amp_macros::library;
use amp_syntax::{Kind, Scalar};

use super::scan::scan_block;
use super::{THREADS, Thread, tiles};
use crate::algorithms::launch::{Promises, launch_on_device};
use crate::algorithms::plan::{Plan, Spans};
use crate::algorithms::runs::fold;
use crate::library::intrinsics::cast;
use crate::{Array, AtomicView, Element, Fn1, Fn2, Fn4, Result, ViewMut, amp, restrict};

/// How many items a thread takes. It is odd, so that threads which each walk their own meet no bank conflicts.
const ITEMS: usize = 11;

/// Atomics are relaxed and have 32 bits, so each word of a post has half of a total, below a copy of its rank.
/// A post is believed only while the two copies agree.
type Post = [u32; 2];

/// The rank of the total of one block.
const OWN: u32 = 1;
/// The rank of the total of a block and all before it.
const RUNNING: u32 = 2;

pub struct Board(Array<Post>);

pub const fn is_word<A: Element>() -> bool {
    matches!(A::TYPE.kind, Kind::Scalar(Scalar::U32 | Scalar::I32))
}

/// Calls `store` with each item's position, the item, and the totals of the weights before and after it. The
/// total at the end of its span is not known, so it is given the greatest count in its place.
#[expect(clippy::too_many_arguments, reason = "each closure is a type of its own")]
pub fn scan_once<T: Element, A: Element>(
    plan: &Plan,
    promises: Promises,
    len: usize,
    item: impl Fn1<usize, Option<T>>,
    weight: impl Fn1<T, A>,
    identity: A,
    op: impl Fn2<A, A, A>,
    store: impl Fn4<usize, T, (A, A), A, ()>,
) -> Result<Board> {
    let (spans, patience) = (Spans::new([1, len], ITEMS * THREADS), plan.tuning.patience);
    let Board(mut posts) = Board::blank(plan, spans.count())?;
    let board = posts.atomic();
    let scan = amp!(|t: Thread| {
        let total_of = |block: usize| {
            let (start, end) = spans.bounds(block);
            let own = (start + t.local * ITEMS, (start + (t.local + 1) * ITEMS).min(end));
            t.reduce(fold(own, |i| Some(weight(item(i)?)), identity, &op), &op)
        };
        let before = |total| look_back(t, board, patience, total, identity, &op, total_of);
        let store = |i, value, totals| store(i, value, totals, Word(u32::MAX).value());
        let mut staged = t.scratch::<A, 1>([ITEMS * THREADS + 1]);
        scan_block::<T, A, ITEMS>(t, &mut staged, spans.bounds(t.tile), &item, &weight, identity, &op, before, store);
    });
    launch_on_device(promises, tiles::<THREADS>(spans.count()), scan)?;
    Ok(Board(posts))
}

impl Board {
    #[inline]
    fn blank(plan: &Plan, blocks: usize) -> Result<Self> {
        let mut posts: Array<Post> = plan.scratch(blocks)?;
        // A launch, since a `fill` would end the compute pass.
        launch_on_device(Promises::default(), blocks, amp!(|block| posts[block] = [0; 2]))?;
        Ok(Self(posts))
    }

    /// Writes the total of all the weights to the one element of `out`.
    #[inline]
    pub fn store_total(&self, mut out: ViewMut<u32>) -> Result<()> {
        let (posts, last) = (&self.0, self.0.len() - 1);
        launch_on_device(Promises::default(), 1, amp!(|only| out[only] = Word::joined(posts[last]).0))
    }
}

/// The total of the blocks before this tile's. Only the last thread needs to know `total`, which is of that block.
#[restrict(amp)]
fn look_back<A: Element>(
    t: Thread,
    board: AtomicView<Post>,
    patience: usize,
    total: A,
    identity: A,
    op: impl Fn(A, A) -> A,
    total_of: impl Fn(usize) -> A,
) -> A {
    // The `min` changes nothing, but shows the proofs that the block exists.
    let last_of = |blocks: usize| blocks.saturating_sub(1).min(t.tile);
    let (leads, mut missing, mut before) = (t.local == THREADS - 1, t.tile, identity);
    let (mut shared_missing, mut shared_before) = (t.scratch::<usize, 1>([1]), t.scratch::<A, 1>([1]));
    if leads {
        post(board, t.tile, OWN, Word::of(total));
    }
    for _ in 0..t.tile {
        if leads {
            let mut tries = patience;
            for _ in 0..t.tile + patience {
                if missing == 0 || tries == 0 {
                    break;
                }
                let found = [board[last_of(missing)][0].load(), board[last_of(missing)][1].load()];
                let rank = found[0] >> 16;
                if rank == 0 || rank != found[1] >> 16 {
                    tries = tries.saturating_sub(1);
                } else {
                    before = op(Word::joined(found).value(), before);
                    missing = if rank == RUNNING { 0 } else { last_of(missing) };
                }
            }
            shared_missing[0] = missing;
        }
        t.wait();
        let blocks = shared_missing[0];
        if blocks == 0 {
            break;
        }
        let late = total_of(last_of(blocks));
        if leads {
            (missing, before) = (last_of(blocks), op(late, before));
            post(board, last_of(blocks), OWN, Word::of(late));
        }
    }
    if leads {
        post(board, t.tile, RUNNING, Word::of(op(before, total)));
        shared_before[0] = before;
    }
    t.wait();
    shared_before[0]
}

/// Whoever posts at one rank posts the same, and the higher rank stays.
#[restrict(amp)]
fn post(board: AtomicView<Post>, block: usize, rank: u32, total: Word) {
    board[block][0].fetch_max(rank << 16 | total.0 & 0xffff);
    board[block][1].fetch_max(rank << 16 | total.0 >> 16);
}

/// The bits of a total whose type [`is_word`].
#[restrict(amp)]
#[derive(Clone, Copy)]
struct Word(u32);

#[restrict(amp)]
impl Word {
    fn joined(post: Post) -> Self {
        Self(post[0] & 0xffff | post[1] << 16)
    }
}

impl Word {
    fn of<A: Element>(total: A) -> Self {
        assert!(is_word::<A>());
        // SAFETY: it is a `u32` or an `i32`.
        Self(unsafe { std::mem::transmute_copy(&total) })
    }

    fn value<A: Element>(self) -> A {
        assert!(is_word::<A>());
        // SAFETY: as above.
        unsafe { std::mem::transmute_copy(&self.0) }
    }
}

#[library]
impl Word {
    fn of<A: Element>(total: A) -> Self {
        Word(cast::<A, u32>(total))
    }

    fn value<A: Element>(self) -> A {
        cast::<u32, A>(self.0)
    }
}
