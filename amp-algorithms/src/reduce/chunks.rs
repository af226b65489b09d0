//! The kernels of a reduction. Chunks are reduced in one launch, and their totals in a second.

use std::ops::Range;

use amp::plumbing::{HeavyThread, Launch, UncheckedViewMut, accelerator_of};
use amp::{Array, Element, Fn1, Fn2, Result, Tile1, TiledIndex, ViewMut, amp, restrict};

use crate::chain::elements;
use crate::errors::defer_fault;
use crate::plan::{Chunks, Plan, independent_if_pure};
use crate::serial;
use crate::tiles::{MIN_ITEMS, fold, reduce_in_order, tiles, visit_strided};

/// For an operator that commutes, so that a thread's items need not be neighbours.
pub const ANY_ORDER: bool = true;
pub const IN_ORDER: bool = false;

/// On the CPU, rows of up to this many items would cost more to hand out than to reduce.
pub const MAX_SHORT_WIDTH: usize = 7;

/// With up to this many items for each thread, one tile is done sooner than a second launch would be.
const MAX_ALONE: usize = 64;

/// Takes the items as rows of this `width`, one for each element of `out`. A tile has `THREADS` threads.
pub fn reduce_each_row<T: Element, const THREADS: usize, const COMMUTES: bool>(
    width: usize,
    item: impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    out: ViewMut<T>,
) -> Result<()> {
    let plan = Plan::on(out.accelerator().or(accelerator_of(&item)).or(accelerator_of(&op)))?;
    let rows = out.len();
    assert!(rows == 1 || !COMMUTES, "in any order, a row must start at a whole vector");
    let suits_tiles = |width| plan.reduces_in_tiles::<T>() && width >= MIN_ITEMS;
    let tiled = suits_tiles(width);
    let block = if width <= MAX_ALONE * THREADS { MAX_ALONE * THREADS } else { 16 * THREADS };
    let chunks = if tiled { plan.tile_chunks(rows, width, block) } else { plan.thread_chunks(rows, width) };
    if chunks.per_row == 1 {
        return reduce_chunks::<_, THREADS, COMMUTES>(&plan, tiled, chunks, &item, identity, &op, out);
    }

    let mut totals = plan.scratch(chunks.count())?;
    let first = reduce_chunks::<_, THREADS, COMMUTES>(&plan, tiled, chunks, &item, identity, &op, totals.view_mut());
    let first = defer_fault(first, &totals)?;

    if plan.is_cpu {
        return first.and(fold_rows(&totals, chunks.per_row, identity, &op, out));
    }
    let tiled = suits_tiles(chunks.per_row);
    // Each row of totals is one chunk.
    let rows = Chunks::new(rows, chunks.per_row, chunks.per_row);
    let total = elements(totals.view()).item;
    first.and(reduce_chunks::<_, THREADS, COMMUTES>(&plan, tiled, rows, &total, identity, &op, out))
}

/// Combines the totals of each row's chunks on the CPU. To launch their own kernel again would take a new proof.
pub fn fold_rows<T: Element>(
    totals: &Array<T>,
    width: usize,
    identity: T,
    op: impl Fn2<T, T, T>,
    mut out: ViewMut<T>,
) -> Result<()> {
    let (launch, rows) = (Launch::race_free().overwrites(&out), out.len());
    launch.run_heavy(rows, amp!(|row| out[row] = fold(0..width, |k| Some(totals[row * width + k]), identity, &op)))
}

/// As [`reduce_each_row`] on the CPU, with many rows for each thread.
pub fn reduce_short_rows<T: Element>(
    width: usize,
    item: &impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    out: ViewMut<T>,
) -> Result<()> {
    const ROWS: usize = 256;
    let rows = out.len();
    // SAFETY: the kernel itself writes only its own rows' totals.
    let launch = unsafe { independent_if_pure(amp!(|i: usize| (item(i), op(identity, identity))))? }.overwrites(&out);
    // SAFETY: only this heavy launch uses them, with rows that exist.
    let (thread, mut out) = unsafe { (HeavyThread::new(), UncheckedViewMut::new(out)) };
    let reduce = amp!(|batch: usize| {
        let rows = batch * ROWS..rows.min((batch + 1) * ROWS);
        // With a constant width, rustc vectorises neighbouring rows.
        match width {
            1 => store_totals(thread, rows, 1, item, identity, &op, &mut out),
            2 => store_totals(thread, rows, 2, item, identity, &op, &mut out),
            3 => store_totals(thread, rows, 3, item, identity, &op, &mut out),
            _ => store_totals(thread, rows, width, item, identity, &op, &mut out),
        }
    });
    launch.run_heavy(rows.div_ceil(ROWS), reduce)
}

#[restrict(amp)]
#[inline(always)]
fn store_totals<T: Element>(
    thread: HeavyThread,
    Range { start, end }: Range<usize>,
    width: usize,
    item: &impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
    out: &mut UncheckedViewMut<T>,
) {
    for row in start..end {
        let mut total = identity;
        for k in 0..width {
            thread.before_call();
            total = serial::with_item(total, item(row * width + k), &op);
        }
        out.set(row, total);
    }
}

/// Writes the total of each chunk to its element of `out`. A tile takes a chunk if `tiled`, and otherwise a thread does.
pub fn reduce_chunks<T: Element, const THREADS: usize, const COMMUTES: bool>(
    plan: &Plan,
    tiled: bool,
    chunks: Chunks,
    item: &impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    mut out: ViewMut<T>,
) -> Result<()> {
    let launch = Launch::race_free().overwrites(&out);
    if plan.is_cpu {
        // SAFETY: only this heavy launch uses it.
        let thread = unsafe { HeavyThread::new() };
        let reduce = amp!(|chunk: usize| {
            out[chunk] = serial::reduce::<T, COMMUTES>(thread, chunks.range(chunk), item, identity, &op);
        });
        launch.run_heavy(chunks.count(), reduce)
    } else if tiled {
        let reduce = amp!(|t: TiledIndex<Tile1<THREADS>>| {
            let total = if const { COMMUTES } {
                let mut own = identity;
                visit_strided(t, chunks.range(t.tile), item, |value| own = op(own, value));
                t.reduce(own, &op)
            } else {
                reduce_in_order(t, chunks.range(t.tile), item, identity, &op)
            };
            if t.local == 0 {
                out[t.tile] = total;
            }
        });
        launch.run_on_device(tiles::<THREADS>(chunks.count()), reduce)
    } else {
        let reduce = amp!(|chunk: usize| {
            // A chunk that starts at a multiple of 4 is loaded as vectors.
            let Range { start, end } = chunks.range(chunk);
            let vectors = end.saturating_sub(start) / 4 * (start % 4 == 0) as usize;
            let mut total = identity;
            for vector in 0..vectors {
                // The `min` and the rounding change nothing, but prove that the vector is in bounds and aligned.
                let first = (start + 4 * vector).min(end.saturating_sub(4)) / 4 * 4;
                let items: [Option<T>; 4] = std::array::from_fn(|k| item(first + k));
                total = fold(0..4, |k| items[k], total, &op);
            }
            out[chunk] = fold(start + 4 * vectors..end, |i| item(i), total, &op);
        });
        launch.run_on_device(chunks.count(), reduce)
    }
}
