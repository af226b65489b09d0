//! Reductions of segments of any lengths.
//!
//! A first launch reduces each block of items that lies within one segment. In a second, a thread or a tile takes a
//! segment, and combines its ragged ends with those totals. So each item is made once, and many threads share a huge segment.

use std::ops::Range;

use amp::plumbing::{Call, HeavyThread, Launch, accelerator_of, bad_argument};
use amp::{Array, Element, Fn1, Fn2, Result, Tile1, TiledIndex, View, ViewMut, amp, restrict};

use crate::chain::{AmpIterable, Chain};
use crate::errors::{defer_fault, expect_len};
use crate::integer::Integer;
use crate::plan::Plan;
use crate::reduce::IN_ORDER;
use crate::serial::{fold, reduce as reduce_range};
use crate::tiles::{FEW_THREADS, MIN_ITEMS, reduce_in_order, tiles};

const BLOCK: usize = 1024;

/// A thread takes the shortest way through a segment with fewer items.
const SHORT: usize = 8;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// [Reduces](Self::reduce) the items `offsets[s]..offsets[s + 1]` to element `s` of a new array.
    ///
    /// The offsets are as the rows of a CSR matrix have them. One that falls, or is past the last item, is a fault.
    #[track_caller]
    pub fn reduce_segments<'a, O: Integer>(
        self,
        offsets: impl Into<View<'a, O>>,
        identity: T,
        op: impl Fn2<T, T, T>,
    ) -> Result<Array<T>>
    where
        Self: AmpIterable,
    {
        let _call = Call::enter();
        let offsets = offsets.into();
        let mut out = Plan::on(offsets.accelerator().or(accelerator_of(&self.item)).or(accelerator_of(&op)))?
            .zeros(offsets.len().saturating_sub(1))?;
        self.reduce_segments_into(offsets, identity, op, &mut out).map(|()| out)
    }

    /// As [`reduce_segments`](Self::reduce_segments), to `out`, which has an element for each segment.
    #[track_caller]
    pub fn reduce_segments_into<'a, 'b, O: Integer>(
        self,
        offsets: impl Into<View<'a, O>>,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'b, T>>,
    ) -> Result<()>
    where
        Self: AmpIterable,
    {
        let _call = Call::enter();
        let Self { len, ref item, .. } = self;
        let offsets = &offsets.into();
        let mut out = out.into();
        let no_offsets = || bad_argument("`reduce_segments` needs one more offset than segments but has none".into());
        let segments = offsets.len().checked_sub(1).ok_or_else(no_offsets)?;
        expect_len("the output of `reduce_segments_into`", out.len(), segments)?;
        let plan =
            Plan::on(out.accelerator().or(offsets.accelerator()).or(accelerator_of(item)).or(accelerator_of(&op)))?;

        let mut blocks: Array<T> = plan.zeros(len / BLOCK)?;
        let first = defer_fault(reduce_blocks(&plan, offsets, item, identity, &op, &mut blocks), &blocks)?;

        let launch = Launch::race_free().overwrites(&out);
        if plan.reduces_in_tiles::<T>() && len / segments.max(1) >= MIN_ITEMS {
            let reduce = amp!(|t: TiledIndex<Tile1<FEW_THREADS>>| {
                let of_items = |range| reduce_in_order(t, range, item, identity, &op);
                let of_blocks = |range| reduce_in_order(t, range, |block| Some(blocks[block]), identity, &op);
                let total = segment_total(segment_range(offsets, t.tile, len), of_items, of_blocks, &op);
                if t.local == 0 {
                    out[t.tile] = total;
                }
            });
            return first.and(launch.run_on_device(tiles::<FEW_THREADS>(segments), reduce));
        }
        // SAFETY: only this heavy launch uses it.
        let thread = unsafe { HeavyThread::new() };
        let reduce = amp!(|segment: usize| {
            let of_items = |range| reduce_range::<T, IN_ORDER>(thread, range, item, identity, &op);
            let of_blocks = |range| fold(thread, range, &|block| Some(blocks[block]), identity, &op);
            let range = segment_range(offsets, segment, len);
            out[segment] = if range.end.wrapping_sub(range.start) < SHORT {
                fold(thread, range, item, identity, &op)
            } else {
                segment_total(range, of_items, of_blocks, &op)
            };
        });
        first.and(launch.run_heavy(segments, reduce))
    }
}

/// Writes the total of each block that lies within a segment.
fn reduce_blocks<T: Element, O: Integer>(
    plan: &Plan,
    offsets: &View<O>,
    item: &impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    blocks: &mut Array<T>,
) -> Result<()> {
    let count = blocks.len();
    if plan.reduces_in_tiles::<T>() {
        let reduce = amp!(|t: TiledIndex<Tile1<FEW_THREADS>>| if is_within_a_segment(offsets, t.tile) {
            let total = reduce_in_order(t, t.tile * BLOCK..(t.tile + 1) * BLOCK, item, identity, &op);
            if t.local == 0 {
                blocks[t.tile] = total;
            }
        });
        return Launch::race_free().run_on_device(tiles::<FEW_THREADS>(count), reduce);
    }
    // SAFETY: only this heavy launch uses it.
    let thread = unsafe { HeavyThread::new() };
    let reduce = amp!(|block: usize| if is_within_a_segment(offsets, block) {
        blocks[block] = reduce_range::<T, IN_ORDER>(thread, block * BLOCK..(block + 1) * BLOCK, item, identity, &op);
    });
    Launch::race_free().run_heavy(count, reduce)
}

#[restrict(amp)]
#[inline]
fn is_within_a_segment<O: Integer>(offsets: &View<O>, block: usize) -> bool {
    // Finds the first offset that is past the block's start.
    let (mut low, mut high) = (0, offsets.len());
    while low < high {
        let middle = low + (high - low) / 2;
        if offsets[middle].amp_index() <= block * BLOCK {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    0 < low && low < offsets.len() && offsets[low].amp_index() >= (block + 1) * BLOCK
}

#[restrict(amp)]
#[inline(always)]
fn segment_range<O: Integer>(offsets: &View<O>, segment: usize, len: usize) -> Range<usize> {
    let (start, end) = (offsets[segment].amp_index(), offsets[segment + 1].amp_index());
    if start > end || end > len {
        // Copies, for the reason that `expect_index` gives.
        let (segment, start, end, len) = (segment, start, end, len);
        panic!("segment {segment} runs from {start} to {end}, and there are {len} items");
    }
    // These change nothing, but prove that every item is in bounds.
    start.min(len)..end.min(len)
}

#[restrict(amp)]
#[inline(always)]
fn segment_total<T: Element>(
    Range { start, end }: Range<usize>,
    of_items: impl Fn(Range<usize>) -> T,
    of_blocks: impl Fn(Range<usize>) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (first, last) = (start.div_ceil(BLOCK), end / BLOCK);
    let head = of_items(start..if first < last { (first * BLOCK).min(end) } else { end });
    if first < last { op(op(head, of_blocks(first..last)), of_items(last * BLOCK..end)) } else { head }
}
