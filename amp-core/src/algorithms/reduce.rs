//! Reductions of a whole chain and of its rows. Spans are reduced in one launch, and their results in a second.

use amp_runtime::unsuitable;

use super::launch::{filling, home, launch_runs, put_off};
use super::plan::{Plan, Spans, expect_countable, expect_len};
use super::runs::{total_in_any_order, total_in_order};
use super::sources::elements;
use super::{AmpIterable, Chain, tiled};
use crate::support::PartialOrdMirror;
use crate::{Array, Element, Extent, Fn1, Fn2, Number, Result, ViewMut, amp};

/// For an operator that commutes, so that a thread's items need not be neighbours.
const ANY_ORDER: bool = true;
pub(super) const IN_ORDER: bool = false;

const LEAST: bool = true;
const GREATEST: bool = false;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// Combines the items in order with `op`, which is [associative](Chain#order). With none it gives `identity`.
    #[track_caller]
    pub fn reduce(self, identity: T, op: impl Fn2<T, T, T>) -> Result<T> {
        let _call = super::call();
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.scratch(1)?;
        self.reduce_into(identity, op, &mut out).and_then(|()| out.get(0))
    }

    /// As [`reduce`](Self::reduce), to the one element of `out`.
    #[track_caller]
    pub fn reduce_into<'a>(self, identity: T, op: impl Fn2<T, T, T>, out: impl Into<ViewMut<'a, T>>) -> Result<()> {
        let _call = super::call();
        self.reduce_whole::<IN_ORDER>(identity, op, out.into())
    }

    /// Adds the items, in [an order of its own](Chain#order).
    #[track_caller]
    pub fn sum(self) -> Result<T>
    where
        T: Number,
    {
        let _call = super::call();
        self.on_host(|this, out| this.sum_into(out))
    }

    /// As [`sum`](Self::sum), to the one element of `out`.
    #[track_caller]
    pub fn sum_into<'a>(self, out: impl Into<ViewMut<'a, T>>) -> Result<()>
    where
        T: Number,
    {
        let _call = super::call();
        self.reduce_whole::<ANY_ORDER>(T::AMP_NOTHING, addition(), out.into())
    }

    /// How many items there are.
    #[track_caller]
    pub fn count(self) -> Result<usize> {
        let _call = super::call();
        self.map(constant(1usize)).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(0, lengths_added(), out))
    }

    /// As [`count`](Self::count), to the one element of `out`.
    #[track_caller]
    pub fn count_into<'a>(self, out: impl Into<ViewMut<'a, u32>>) -> Result<()> {
        let _call = super::call();
        expect_countable("`count_into`", self.len)?;
        self.map(constant(1u32)).reduce_whole::<ANY_ORDER>(0, counts_added(), out.into())
    }

    /// Whether `test` is true of any item. It is called for each, even after one has passed.
    #[track_caller]
    pub fn any(self, test: impl Fn1<T, bool>) -> Result<bool> {
        let _call = super::call();
        self.map(test).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(false, either(), out))
    }

    /// As [`any`](Self::any), to the one element of `out`.
    #[track_caller]
    pub fn any_into<'a>(self, test: impl Fn1<T, bool>, out: impl Into<ViewMut<'a, bool>>) -> Result<()> {
        let _call = super::call();
        self.map(test).reduce_whole::<ANY_ORDER>(false, either(), out.into())
    }

    /// Whether `test` is true of every item. It is called for each, even after one has failed.
    #[track_caller]
    pub fn all(self, test: impl Fn1<T, bool>) -> Result<bool> {
        let _call = super::call();
        self.map(test).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(true, both(), out))
    }

    /// As [`all`](Self::all), to the one element of `out`.
    #[track_caller]
    pub fn all_into<'a>(self, test: impl Fn1<T, bool>, out: impl Into<ViewMut<'a, bool>>) -> Result<()> {
        let _call = super::call();
        self.map(test).reduce_whole::<ANY_ORDER>(true, both(), out.into())
    }

    /// The first of the least items. Where a NaN leaves two unordered, the one without it wins, as in [`f32::min`].
    #[track_caller]
    pub fn min(self) -> Result<Option<T>>
    where
        T: PartialOrdMirror,
    {
        let _call = super::call();
        self.on_host(|this, out| this.min_into(out))
    }

    /// As [`min`](Self::min), to the one element of `out`.
    #[track_caller]
    pub fn min_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        let _call = super::call();
        self.extreme::<LEAST>(out.into())
    }

    /// The last of the greatest items. Where a NaN leaves two unordered, the one without it wins, as in [`f32::max`].
    #[track_caller]
    pub fn max(self) -> Result<Option<T>>
    where
        T: PartialOrdMirror,
    {
        let _call = super::call();
        self.on_host(|this, out| this.max_into(out))
    }

    /// As [`max`](Self::max), to the one element of `out`.
    #[track_caller]
    pub fn max_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        let _call = super::call();
        self.extreme::<GREATEST>(out.into())
    }

    /// Takes the items as the rows of an `extent`, and [reduces](Self::reduce) each row to an element of a new array.
    #[track_caller]
    pub fn reduce_rows(self, extent: impl Into<Extent<2>>, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>>
    where
        Self: AmpIterable,
    {
        let _call = super::call();
        let extent = extent.into();
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.zeros(extent[0])?;
        self.reduce_rows_into(extent, identity, op, &mut out).map(|()| out)
    }

    /// As [`reduce_rows`](Self::reduce_rows), to `out`, which has an element for each row.
    #[track_caller]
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
        let _call = super::call();
        let (Extent(shape @ [rows, width]), out, len) = (extent.into(), out.into(), self.len);
        if rows.checked_mul(width) != Some(len) {
            return Err(unsuitable(format!("`reduce_rows` can't make {rows} rows of {width} from {len} items")));
        }
        expect_len("the output of `reduce_rows_into`", out.len(), rows)?;
        reduce_each_row::<_, { tiled::FEW_THREADS }, IN_ORDER>(shape, self.item, identity, op, out)
    }

    fn extreme<const IS_LEAST: bool>(self, mut out: ViewMut<Option<T>>) -> Result<()>
    where
        T: PartialOrdMirror,
    {
        let better = choice::<T, IS_LEAST>();
        if const { T::TYPE.floats() < 2 } {
            return self.map(some()).reduce_whole::<IN_ORDER>(None, better, out);
        }
        // `(1.0, NaN)` may beat `(2.0, 0.0)`, and then give way to `(NaN, 0.0)`. So the best with no NaN is kept too.
        expect_len("the output of a reduction", out.len(), 1)?;
        let mut best = Plan::on(home(&self.item).or(out.accelerator()))?.scratch(1)?;
        let both = amp!(|item: T| (Some(item), item.partial_cmp(&item).map(|_| item)));
        let each = amp!(|a: (Option<T>, Option<T>), b: (Option<T>, Option<T>)| (better(a.0, b.0), better(a.1, b.1)));
        let reduced = put_off(self.map(both).reduce_whole::<IN_ORDER>((None, None), each, best.view_mut()), &best)?;
        let promises = filling(&out);
        reduced.and(launch_runs(promises, 1, amp!(|only| out[only] = better(best[0].0, best[0].1))))
    }

    fn reduce_whole<const COMMUTES: bool>(self, identity: T, op: impl Fn2<T, T, T>, out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a reduction", out.len(), 1)?;
        reduce_each_row::<_, { tiled::THREADS }, COMMUTES>([1, self.len], self.item, identity, op, out)
    }

    /// Waits for what an ending writes to one element.
    fn on_host<R: Element>(self, ending: impl FnOnce(Self, ViewMut<R>) -> Result<()>) -> Result<R> {
        let mut out: Array<R> = Plan::on(home(&self.item))?.scratch(1)?;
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

fn either() -> impl Fn2<bool, bool, bool> {
    amp!(|a: bool, b: bool| a | b)
}

fn both() -> impl Fn2<bool, bool, bool> {
    amp!(|a: bool, b: bool| a & b)
}

fn constant<T: Element, C: Element>(value: C) -> impl Fn1<T, C> {
    amp!(move |_: T| value)
}

fn some<T: Element>() -> impl Fn1<T, Option<T>> {
    amp!(|value: T| Some(value))
}

fn choice<T: Element + PartialOrdMirror, const IS_LEAST: bool>() -> impl Fn2<Option<T>, Option<T>, Option<T>> {
    amp!(|earlier: Option<T>, later: Option<T>| match (earlier, later) {
        (Some(a), Some(b)) => {
            let is_better = if const { IS_LEAST } { b < a } else { b >= a };
            let later_wins = is_better || a.partial_cmp(&a).is_none() && b.partial_cmp(&a).is_none();
            Some(if later_wins { b } else { a })
        }
        (None, only) | (only, None) => only,
    })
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
    let spans = if tiles(width) { plan.blocks(shape, 16 * THREADS) } else { plan.runs(shape) };
    if spans.per_row == 1 {
        return reduce_spans::<_, THREADS, COMMUTES>(tiles(width), spans, &item, identity, &op, out);
    }
    let mut totals = plan.scratch(spans.count())?;
    let first = reduce_spans::<_, THREADS, COMMUTES>(tiles(width), spans, &item, identity, &op, totals.view_mut());
    let first = put_off(first, &totals)?;
    let (rows, totals) = (Spans::whole([rows, spans.per_row]), elements(totals.view()));
    first.and(reduce_spans::<_, THREADS, COMMUTES>(tiles(spans.per_row), rows, totals, identity, &op, out))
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
        out[span] = if const { COMMUTES } {
            total_in_any_order(
                spans.bounds(span),
                #[inline(always)]
                |i| item(i),
                identity,
                &op,
            )
        } else {
            total_in_order(
                spans.bounds(span),
                #[inline(always)]
                |i| item(i),
                identity,
                &op,
            )
        };
    });
    launch_runs(promises, spans.count(), reduce)
}
