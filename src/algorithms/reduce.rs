//! Reductions of a whole chain and of its rows. Spans are reduced in one launch, and their results in a second.

use amp_runtime::unsuitable;

use super::launch::{filling, home, launch};
use super::plan::{Plan, Spans, expect_countable, expect_len};
use super::sources::elements;
use super::{AmpIterable, Chain, tiled};
use crate::__private::PartialOrdMirror;
use crate::{Array, Element, Extent, Fn1, Fn2, Number, Result, ViewMut, amp, restrict};

/// For an operator that commutes, so that a thread's items need not be neighbours.
const ANY_ORDER: bool = true;
pub(super) const IN_ORDER: bool = false;

/// A thread that may take items in any order keeps this many totals, so that no operation waits for the last.
const LANES: usize = 8;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// Combines the items in order with `op`, which is [associative](Chain#order). With none it gives `identity`.
    pub fn reduce(self, identity: T, op: impl Fn2<T, T, T>) -> Result<T> {
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.zeros(1)?;
        self.reduce_into(identity, op, &mut out).and_then(|()| out.get(0))
    }

    /// As [`reduce`](Self::reduce), to the one element of `out`.
    pub fn reduce_into<'a>(self, identity: T, op: impl Fn2<T, T, T>, out: impl Into<ViewMut<'a, T>>) -> Result<()> {
        self.reduce_whole::<IN_ORDER>(identity, op, out.into())
    }

    /// Adds the items, in [an order of its own](Chain#order).
    pub fn sum(self) -> Result<T>
    where
        T: Number,
    {
        self.on_host(|this, out| this.sum_into(out))
    }

    /// As [`sum`](Self::sum), to the one element of `out`.
    pub fn sum_into<'a>(self, out: impl Into<ViewMut<'a, T>>) -> Result<()>
    where
        T: Number,
    {
        self.reduce_whole::<ANY_ORDER>(T::AMP_NOTHING, addition(), out.into())
    }

    /// How many items there are.
    pub fn count(self) -> Result<usize> {
        self.map(amp!(|_| 1usize)).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(0, lengths_added(), out))
    }

    /// As [`count`](Self::count), to the one element of `out`.
    pub fn count_into<'a>(self, out: impl Into<ViewMut<'a, u32>>) -> Result<()> {
        expect_countable("`count_into`", self.len)?;
        self.map(amp!(|_| 1u32)).reduce_whole::<ANY_ORDER>(0, counts_added(), out.into())
    }

    /// The first of the least items. As in [`f32::min`], a NaN is chosen only if there is nothing else.
    pub fn min(self) -> Result<Option<T>>
    where
        T: PartialOrdMirror,
    {
        self.on_host(|this, out| this.min_into(out))
    }

    /// As [`min`](Self::min), to the one element of `out`.
    pub fn min_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        self.choose(amp!(|earlier: T, later: T| later < earlier), out.into())
    }

    /// The last of the greatest items. As in [`f32::max`], a NaN is chosen only if there is nothing else.
    pub fn max(self) -> Result<Option<T>>
    where
        T: PartialOrdMirror,
    {
        self.on_host(|this, out| this.max_into(out))
    }

    /// As [`max`](Self::max), to the one element of `out`.
    pub fn max_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        self.choose(amp!(|earlier: T, later: T| later >= earlier), out.into())
    }

    /// Takes the items as the rows of an `extent`, and [reduces](Self::reduce) each row to an element of a new array.
    pub fn reduce_rows(self, extent: impl Into<Extent<2>>, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>>
    where
        Self: AmpIterable,
    {
        let extent = extent.into();
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.zeros(extent[0])?;
        self.reduce_rows_into(extent, identity, op, &mut out).map(|()| out)
    }

    /// As [`reduce_rows`](Self::reduce_rows), to `out`, which has an element for each row.
    pub fn reduce_rows_into<'a>(
        self,
        extent: impl Into<Extent<2>>,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
    ) -> Result<()>
    where
        Self: AmpIterable,
    {
        let (Extent(shape @ [rows, width]), out, len) = (extent.into(), out.into(), self.len);
        if rows.checked_mul(width) != Some(len) {
            return Err(unsuitable(format!("`reduce_rows` can't make {rows} rows of {width} from {len} items")));
        }
        expect_len("the output of `reduce_rows_into`", out.len(), rows)?;
        reduce_each_row::<_, { tiled::FEW_THREADS }, IN_ORDER>(shape, self.item, identity, op, out)
    }

    fn reduce_whole<const COMMUTES: bool>(self, identity: T, op: impl Fn2<T, T, T>, out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a reduction", out.len(), 1)?;
        reduce_each_row::<_, { tiled::THREADS }, COMMUTES>([1, self.len], self.item, identity, op, out)
    }

    fn choose(self, later_wins: impl Fn2<T, T, bool>, out: ViewMut<Option<T>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        let better = amp!(|earlier: Option<T>, later: Option<T>| match (earlier, later) {
            (Some(a), Some(b)) => Some(if later_wins(a, b) || a.partial_cmp(&a).is_none() { b } else { a }),
            (None, only) | (only, None) => only,
        });
        self.map(amp!(|value: T| Some(value))).reduce_whole::<IN_ORDER>(None, better, out)
    }

    /// Waits for what an ending writes to one element.
    fn on_host<R: Element>(self, ending: impl FnOnce(Self, ViewMut<R>) -> Result<()>) -> Result<R> {
        let mut out: Array<R> = Plan::on(home(&self.item))?.zeros(1)?;
        ending(self, out.view_mut())?;
        out.get(0)
    }
}

/// One closure for all chains, so that they share the kernel that adds their spans.
fn addition<T: Number>() -> impl Fn2<T, T, T> {
    amp!(|a: T, b: T| a + b)
}

/// For counts that are known to fit, which then need no check.
pub(super) fn counts_added() -> impl Fn2<u32, u32, u32> {
    amp!(|a: u32, b: u32| a.wrapping_add(b))
}

fn lengths_added() -> impl Fn2<usize, usize, usize> {
    amp!(|a: usize, b: usize| Spans::unchecked_sum(a, b))
}

fn reduce_each_row<T: Element, const THREADS: usize, const COMMUTES: bool>(
    shape @ [rows, width]: [usize; 2],
    item: impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    out: ViewMut<T>,
) -> Result<()> {
    let plan = Plan::on(out.accelerator().or(home(&item)).or(home(&op)))?;
    let tiles = |width| plan.tiles::<T>() && width >= tiled::MIN_ITEMS;
    let spans = if tiles(width) { Spans::of_blocks(shape, 16 * THREADS) } else { plan.runs(shape) };
    if spans.per_row == 1 {
        return reduce_spans::<_, THREADS, COMMUTES>(tiles(width), spans, &item, identity, &op, out);
    }
    let mut totals = plan.zeros(spans.count())?;
    reduce_spans::<_, THREADS, COMMUTES>(tiles(width), spans, &item, identity, &op, totals.view_mut())?;
    let (rows, totals) = (Spans::whole([rows, spans.per_row]), elements(totals.view()));
    reduce_spans::<_, THREADS, COMMUTES>(tiles(spans.per_row), rows, totals, identity, &op, out)
}

/// Writes the total of each span to its element of `out`.
pub(super) fn reduce_spans<T: Element, const THREADS: usize, const COMMUTES: bool>(
    in_tiles: bool,
    spans: Spans,
    item: impl Fn1<usize, Option<T>>,
    identity: T,
    op: impl Fn2<T, T, T>,
    mut out: ViewMut<T>,
) -> Result<()> {
    if in_tiles {
        return tiled::reduce_spans::<_, THREADS, COMMUTES>(spans, item, identity, op, out);
    }
    let promises = filling(&out);
    let reduce = amp!(|span: usize| {
        let bounds = spans.bounds(span);
        out[span] =
            if COMMUTES { fold_lanes(bounds, &item, identity, &op) } else { fold(bounds, &item, identity, &op) };
    });
    launch(promises, spans.count(), reduce)
}

/// Combines `total` with each item from `start` to `end` in turn.
#[restrict(amp)]
#[inline(always)]
pub(super) fn fold<T: Element>(
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    mut total: T,
    op: impl Fn(T, T) -> T,
) -> T {
    for i in start..end {
        total = with_item(total, item(i), &op);
    }
    total
}

#[restrict(amp)]
#[inline(always)]
fn fold_lanes<T: Element>(
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (mut lanes, groups) = ([identity; LANES], end.saturating_sub(start) / LANES);
    for group in 0..groups {
        // This changes nothing, but shows rustc and the proofs that the whole group is in bounds.
        let first = (start + group * LANES).min(end.saturating_sub(LANES));
        for lane in 0..LANES {
            lanes[lane] = with_item(lanes[lane], item(first + lane), &op);
        }
    }
    let total = fold((1, LANES), |lane| Some(lanes[lane]), lanes[0], &op);
    fold((start + groups * LANES, end), &item, total, &op)
}

#[restrict(amp)]
#[inline(always)]
pub(super) fn with_item<T: Element>(total: T, item: Option<T>, op: impl Fn(T, T) -> T) -> T {
    match item {
        Some(value) => op(total, value),
        None => total,
    }
}
