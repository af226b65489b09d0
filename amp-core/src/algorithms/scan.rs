//! Scans, and the packing of a filter's items, which is a scan of their count.
//!
//! They reduce and then scan: one launch totals each span, a small one turns those totals into the total before each
//! span, and a third makes the items again and writes them. A GPU scans 32-bit integers in one launch instead.

use super::launch::{Promises, expect_pure, filling, home, launch_runs, put_off};
use super::plan::{Plan, Spans, expect_countable, expect_len};
use super::reduce::{IN_ORDER, counts_added, reduce_spans};
use super::runs::visit;
use super::scan_steps::{count_of, in_place, one, packing, packing_totals, unchanged, with_counts_added, with_one};
use super::{Chain, tiled};
use crate::{Accelerator, Array, Element, Fn1, Fn2, Fn4, Result, ViewMut, amp};

const INCLUSIVE: bool = true;
const EXCLUSIVE: bool = false;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// A new array with the [reduction](Self::reduce) of each item and those before it.
    ///
    /// After a `filter` it waits for the number of items.
    #[track_caller]
    pub fn inclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        let _call = super::call();
        self.scanned::<INCLUSIVE>(identity, op)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), but of only the items before each, so it starts with `identity`.
    #[track_caller]
    pub fn exclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        let _call = super::call();
        self.scanned::<EXCLUSIVE>(identity, op)
    }

    fn scanned<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        if const { FILTERED } {
            let scan = self.counted_scan(identity, op, None)?;
            let mut out = scan.plan.zeros(scan.total()?.0 as usize)?;
            return scan.pack::<INCLUDES>(out.view_mut()).map(|()| out);
        }
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.zeros(self.len)?;
        self.scan_all::<INCLUDES>(identity, op, out.view_mut()).map(|()| out)
    }

    fn scan_all<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>, out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a scan", out.len(), self.len)?;
        let (plan, promises) = (self.plan_scan(identity, &op, out.accelerator())?, filling(&out));
        let store = in_place::<T, INCLUDES>(out);
        if const { tiled::is_word::<T>() } && plan.tiles::<T>() {
            return tiled::scan_once(&plan, promises, self.len, self.item, unchanged(), identity, op, store).map(drop);
        }
        let scan = Scan::new(plan, self, unchanged(), identity, op)?;
        // SAFETY: it writes only at the item's position.
        unsafe { scan.finish(promises, store) }
    }

    /// Refuses a chain or an operator that writes to an array.
    fn plan_scan<A: Element>(&self, identity: A, op: impl Fn2<A, A, A>, output: Option<Accelerator>) -> Result<Plan> {
        let item = &self.item;
        expect_pure(amp!(|i: usize| (item(i), op(identity, identity))))?;
        Plan::on(output.or(home(item)).or(home(&op)))
    }

    fn plan_packing(&self, output: Option<Accelerator>) -> Result<Plan> {
        expect_countable("a `collect` after a `filter`", self.len)?;
        self.plan_scan(0, counts_added(), output)
    }

    /// The count of the items that pass, beside their scan.
    #[expect(clippy::type_complexity, reason = "an alias can't name the closures")]
    fn counted_scan(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        output: Option<Accelerator>,
    ) -> Result<Scan<T, (u32, T), F, impl Fn1<T, (u32, T)>, impl Fn2<(u32, T), (u32, T), (u32, T)>>> {
        expect_countable("a scan after a `filter`", self.len)?;
        let plan = self.plan_scan(identity, &op, output)?;
        Scan::new(plan, self, with_one(), (0, identity), with_counts_added(op))
    }

    pub(super) fn compacted(self) -> Result<Array<T>> {
        let scan = Scan::new(self.plan_packing(None)?, self, one(), 0, counts_added())?;
        let mut out = scan.plan.zeros(scan.total()? as usize)?;
        scan.pack_items(out.view_mut()).map(|()| out)
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F> {
    /// As [`inclusive_scan`](Self::inclusive_scan), to `out`, which has an element for each item.
    #[track_caller]
    pub fn inclusive_scan_into<'a>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let _call = super::call();
        self.scan_all::<INCLUSIVE>(identity, op, out.into())
    }

    /// As [`exclusive_scan`](Self::exclusive_scan), to `out`, which has an element for each item.
    #[track_caller]
    pub fn exclusive_scan_into<'a>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let _call = super::call();
        self.scan_all::<EXCLUSIVE>(identity, op, out.into())
    }
}

/// After a `filter`, these write to the start of `out`, leave the rest of it, and put the number of items in the one
/// element of `count`. It is a fault if `out` has no room for an item.
impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F, true> {
    /// As [`collect`](Self::collect), without waiting.
    #[track_caller]
    pub fn collect_into<'a, 'b>(
        self,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let _call = super::call();
        let (out, count) = (out.into(), count.into());
        expect_len("the count of a `filter`", count.len(), 1)?;
        let plan = self.plan_packing(out.accelerator().or(count.accelerator()))?;
        if plan.scans_in_tiles::<T, u32>() {
            let Self { len, item, .. } = self;
            return tiled::scan_once(&plan, Promises::default(), len, item, one(), 0, counts_added(), packing(out))?
                .store_total(count);
        }
        let scan = Scan::new(plan, self, one(), 0, counts_added())?;
        scan.store_count(unchanged(), count)?;
        scan.pack_items(out)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), without waiting.
    #[track_caller]
    pub fn inclusive_scan_into<'a, 'b>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let _call = super::call();
        self.scan_kept::<INCLUSIVE>(identity, op, out.into(), count.into())
    }

    /// As [`exclusive_scan`](Self::exclusive_scan), without waiting.
    #[track_caller]
    pub fn exclusive_scan_into<'a, 'b>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let _call = super::call();
        self.scan_kept::<EXCLUSIVE>(identity, op, out.into(), count.into())
    }

    fn scan_kept<const INCLUDES: bool>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: ViewMut<T>,
        count: ViewMut<u32>,
    ) -> Result<()> {
        expect_len("the count of a `filter`", count.len(), 1)?;
        let scan = self.counted_scan(identity, op, out.accelerator().or(count.accelerator()))?;
        scan.store_count(count_of(), count)?;
        scan.pack::<INCLUDES>(out)
    }
}

/// A scan that has done all but its last launch. It combines the *weights*, of type `A`, of items of type `T`.
/// None of its closures writes to an array.
struct Scan<T, A, F, W, O> {
    plan: Plan,
    items: Chain<T, F>,
    weight: W,
    identity: A,
    op: O,
    spans: Spans,
    /// The total before each span, and then that of all.
    starts: Array<A>,
    /// The outcome of the launches that made `starts`.
    started: Result<()>,
}

impl<T: Element, A: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, A>, O: Fn2<A, A, A>> Scan<T, A, F, W, O> {
    /// `plan` comes from [`Chain::plan_scan`].
    fn new<const FILTERED: bool>(
        plan: Plan,
        Chain { len, item, .. }: Chain<T, F, FILTERED>,
        weight: W,
        identity: A,
        op: O,
    ) -> Result<Self> {
        let weights = amp!(|i: usize| Some(weight(item(i)?)));
        let in_tiles = plan.scans_in_tiles::<T, A>();
        let spans = if in_tiles { plan.blocks([1, len], tiled::block_len::<A>()) } else { plan.runs([1, len]) };
        let mut starts = plan.scratch(spans.count() + 1)?;
        let mut all = starts.view_mut();
        let totals = all.section(0, spans.count())?;
        let reduced = reduce_spans::<_, { tiled::THREADS }, IN_ORDER>(in_tiles, spans, weights, identity, &op, totals);
        drop(all);
        let started = put_off(reduced.and_then(|()| totals_to_starts(in_tiles, &mut starts, identity, &op)), &starts)?;
        Ok(Self { plan, items: Chain::new(len, item), weight, identity, op, spans, starts, started })
    }

    /// Waits for the total of all the weights.
    fn total(&self) -> Result<A> {
        self.starts.get(self.spans.count())
    }

    fn store_count(&self, count_of: impl Fn1<A, u32>, mut count: ViewMut<u32>) -> Result<()> {
        let (starts, last) = (&self.starts, self.spans.count());
        launch_runs(Promises::default(), 1, amp!(|only| count[only] = count_of(starts[last])))
    }

    /// Calls `store` with each item's position, the item, the totals before and after it, and that at its span's end.
    ///
    /// # Safety
    /// Calls for different spans use different elements of what they write.
    unsafe fn finish(&self, promises: Promises, store: impl Fn4<usize, T, (A, A), A, ()>) -> Result<()> {
        let Self { items: Chain { item, .. }, weight, op, starts, .. } = self;
        let (spans, started) = (self.spans, self.started.clone());
        if self.plan.scans_in_tiles::<T, A>() {
            return started.and(tiled::scan_spans(promises, spans, starts, item, weight, self.identity, op, store));
        }
        let scan = amp!(|span: usize| {
            let (mut total, limit) = (starts[span], starts[span + 1]);
            visit(
                spans.bounds(span),
                #[inline(always)]
                |i| item(i),
                |i, value| {
                    let after = op(total, weight(value));
                    store(i, value, (total, after), limit);
                    total = after;
                },
            );
        });
        // SAFETY: only `store` writes, and the caller vouches for it.
        started.and(unsafe { launch_runs(promises.independent(), spans.count(), scan) })
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, u32>, O: Fn2<u32, u32, u32>> Scan<T, u32, F, W, O> {
    fn pack_items(&self, out: ViewMut<T>) -> Result<()> {
        let store = packing(out);
        // SAFETY: a span writes from its start to below the next one's.
        unsafe { self.finish(Promises::default(), store) }
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, (u32, T)>, O: Fn2<(u32, T), (u32, T), (u32, T)>>
    Scan<T, (u32, T), F, W, O>
{
    fn pack<const INCLUDES: bool>(&self, out: ViewMut<T>) -> Result<()> {
        let store = packing_totals::<T, INCLUDES>(out);
        // SAFETY: a span writes from its start to below the next one's.
        unsafe { self.finish(Promises::default(), store) }
    }
}

/// Replaces each total with that of those before it. The last element holds none, and gets that of all.
fn totals_to_starts<A: Element>(
    in_tiles: bool,
    totals: &mut Array<A>,
    identity: A,
    op: impl Fn2<A, A, A>,
) -> Result<()> {
    if in_tiles {
        return tiled::totals_to_starts(totals, identity, op);
    }
    let last = totals.len() - 1;
    let scan = amp!(|_: usize| {
        let mut total = identity;
        for span in 0..last {
            (totals[span], total) = (total, op(total, totals[span]));
        }
        totals[last] = total;
    });
    launch_runs(Promises::default(), 1, scan)
}
