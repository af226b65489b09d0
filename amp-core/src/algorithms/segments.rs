//! Reductions of segments of any lengths.
//!
//! A first launch reduces each block of items that lies within one segment. A second takes a segment to each thread
//! or tile, and combines its ragged ends with those totals. So each item is made once, and one huge segment is shared out.

use amp_runtime::unsuitable;

use super::launch::{Promises, filling, home, launch_runs, put_off};
use super::plan::{Plan, expect_len};
use super::runs::fold;
use super::{AmpIterable, Chain, Integer, tiled};
use crate::{Array, Element, Fn1, Fn2, Result, View, ViewMut, amp, restrict};

pub(super) const BLOCK: usize = 1024;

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
        let _call = super::call();
        let offsets = offsets.into();
        let mut out = Plan::on(offsets.accelerator().or(home(&self.item)).or(home(&op)))?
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
        let _call = super::call();
        let (Self { len, item, .. }, offsets, mut out) = (self, offsets.into(), out.into());
        let no_offsets = || unsuitable("`reduce_segments` needs one more offset than segments but has none".into());
        let segments = offsets.len().checked_sub(1).ok_or_else(no_offsets)?;
        expect_len("the output of `reduce_segments_into`", out.len(), segments)?;
        let plan = Plan::on(out.accelerator().or(offsets.accelerator()).or(home(&item)).or(home(&op)))?;

        let mut blocks: Array<T> = plan.zeros(len / BLOCK)?;
        let first = if plan.tiles::<T>() {
            tiled::reduce_blocks(&offsets, &item, identity, &op, &mut blocks)
        } else {
            let reduce = amp!(|block: usize| if is_within_a_segment(&offsets, block) {
                blocks[block] = fold(
                    (block * BLOCK, (block + 1) * BLOCK),
                    #[inline(always)]
                    |i| item(i),
                    identity,
                    &op,
                );
            });
            launch_runs(Promises::default(), len / BLOCK, reduce)
        };
        let first = put_off(first, &blocks)?;

        if plan.tiles::<T>() && len / segments.max(1) >= tiled::MIN_ITEMS {
            return first.and(tiled::reduce_segments(&offsets, len, &item, &blocks, identity, &op, out));
        }
        let promises = filling(&out);
        let reduce = amp!(|segment: usize| {
            let of_items = |bounds| {
                fold(
                    bounds,
                    #[inline(always)]
                    |i| item(i),
                    identity,
                    &op,
                )
            };
            let of_blocks = |bounds| fold(bounds, |block| Some(blocks[block]), identity, &op);
            out[segment] = segment_total(&offsets, segment, len, of_items, of_blocks, &op);
        });
        first.and(launch_runs(promises, segments, reduce))
    }
}

#[restrict(amp)]
#[inline]
pub(super) fn is_within_a_segment<O: Integer>(offsets: &View<O>, block: usize) -> bool {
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
pub(super) fn segment_total<T: Element, O: Integer>(
    offsets: &View<O>,
    segment: usize,
    len: usize,
    of_items: impl Fn((usize, usize)) -> T,
    of_blocks: impl Fn((usize, usize)) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (start, end) = (offsets[segment].amp_index(), offsets[segment + 1].amp_index());
    assert!(start <= end && end <= len, "segment {segment} runs from {start} to {end}, and there are {len} items");
    // These change nothing, but show the proofs that every item is in bounds.
    let (start, end) = (start.min(len), end.min(len));
    let (first, last) = (start.div_ceil(BLOCK), end / BLOCK);
    let head = of_items((start, if first < last { (first * BLOCK).min(end) } else { end }));
    if first < last { op(op(head, of_blocks((first, last))), of_items((last * BLOCK, end))) } else { head }
}
