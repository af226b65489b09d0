//! Scans, and the packing of a filter's items, which is a scan of their count.
//!
//! They reduce and then scan: one launch totals each span, a small one turns those totals into the total before each
//! span, and a third makes the items again and writes them.

use super::launch::{Promises, expect_pure, filling, home, launch};
use super::plan::{Plan, Spans, expect_countable, expect_len};
use super::reduce::{IN_ORDER, counts_added, reduce_spans};
use super::{Chain, tiled};
use crate::{Accelerator, Array, Element, Fn1, Fn2, Fn4, Result, ViewMut, amp, parallel_for_each};

const INCLUSIVE: bool = true;
const EXCLUSIVE: bool = false;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// A new array with the [reduction](Self::reduce) of each item and those before it.
    ///
    /// After a `filter` it waits for the number of items.
    pub fn inclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        self.scanned::<INCLUSIVE>(identity, op)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), but of only the items before each, so it starts with `identity`.
    pub fn exclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        self.scanned::<EXCLUSIVE>(identity, op)
    }

    fn scanned<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        if FILTERED {
            let scan = self.counted_scan(identity, op, None)?;
            let mut out = scan.plan.zeros(scan.total()?.0 as usize)?;
            return scan.pack::<INCLUDES>(out.view_mut()).map(|()| out);
        }
        let mut out = Plan::on(home(&self.item).or(home(&op)))?.zeros(self.len)?;
        self.scan_all::<INCLUDES>(identity, op, out.view_mut()).map(|()| out)
    }

    fn scan_all<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>, mut out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a scan", out.len(), self.len)?;
        let scan = Scan::new(self, amp!(|value: T| value), identity, op, out.accelerator())?;
        let promises = filling(&out);
        let store =
            amp!(|i: usize, _: T, (before, after): (T, T), _: T| out[i] = if INCLUDES { after } else { before });
        // SAFETY: it writes only at the item's position.
        unsafe { scan.visit(promises, store) }
    }

    /// The count of the items that pass.
    fn counted(
        self,
        output: Option<Accelerator>,
    ) -> Result<Scan<T, u32, F, impl Fn1<T, u32>, impl Fn2<u32, u32, u32>>> {
        expect_countable("a `collect` after a `filter`", self.len)?;
        Scan::new(self, amp!(|_: T| 1u32), 0, counts_added(), output)
    }

    /// That count, beside the scan of the items.
    #[expect(clippy::type_complexity, reason = "an alias can't name the closures")]
    fn counted_scan(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        output: Option<Accelerator>,
    ) -> Result<Scan<T, (u32, T), F, impl Fn1<T, (u32, T)>, impl Fn2<(u32, T), (u32, T), (u32, T)>>> {
        expect_countable("a scan after a `filter`", self.len)?;
        let both = amp!(move |a: (u32, T), b: (u32, T)| (a.0.wrapping_add(b.0), op(a.1, b.1)));
        Scan::new(self, amp!(|value: T| (1u32, value)), (0, identity), both, output)
    }

    pub(super) fn compacted(self) -> Result<Array<T>> {
        let scan = self.counted(None)?;
        let mut out = scan.plan.zeros(scan.total()? as usize)?;
        scan.pack_items(out.view_mut()).map(|()| out)
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F> {
    /// As [`inclusive_scan`](Self::inclusive_scan), to `out`, which has an element for each item.
    pub fn inclusive_scan_into<'a>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.scan_all::<INCLUSIVE>(identity, op, out.into())
    }

    /// As [`exclusive_scan`](Self::exclusive_scan), to `out`, which has an element for each item.
    pub fn exclusive_scan_into<'a>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.scan_all::<EXCLUSIVE>(identity, op, out.into())
    }
}

/// After a `filter`, these write to the start of `out`, leave the rest of it, and put the number of items in the one
/// element of `count`. It is a fault if `out` has no room for an item.
impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F, true> {
    /// As [`collect`](Self::collect), without waiting.
    pub fn collect_into<'a, 'b>(
        self,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let out = out.into();
        let scan = self.counted(out.accelerator())?;
        scan.store_count(amp!(|total: u32| total), count.into())?;
        scan.pack_items(out)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), without waiting.
    pub fn inclusive_scan_into<'a, 'b>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        self.scan_kept::<INCLUSIVE>(identity, op, out.into(), count.into())
    }

    /// As [`exclusive_scan`](Self::exclusive_scan), without waiting.
    pub fn exclusive_scan_into<'a, 'b>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        self.scan_kept::<EXCLUSIVE>(identity, op, out.into(), count.into())
    }

    fn scan_kept<const INCLUDES: bool>(
        self,
        identity: T,
        op: impl Fn2<T, T, T>,
        out: ViewMut<T>,
        count: ViewMut<u32>,
    ) -> Result<()> {
        let scan = self.counted_scan(identity, op, out.accelerator())?;
        scan.store_count(amp!(|total: (u32, T)| total.0), count)?;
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
}

impl<T: Element, A: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, A>, O: Fn2<A, A, A>> Scan<T, A, F, W, O> {
    fn new<const FILTERED: bool>(
        Chain { len, item, .. }: Chain<T, F, FILTERED>,
        weight: W,
        identity: A,
        op: O,
        output: Option<Accelerator>,
    ) -> Result<Self> {
        let weights = amp!(|i: usize| Some(weight(item(i)?)));
        expect_pure(amp!(|i: usize| Some(op(identity, weights(i)?))))?;
        let plan = Plan::on(output.or(home(&item)).or(home(&op)))?;
        let in_tiles = plan.tiles::<A>();
        let spans = if in_tiles { Spans::of_blocks([1, len], tiled::scan_block::<A>()) } else { plan.runs([1, len]) };
        let mut starts = plan.zeros(spans.count() + 1)?;
        let mut all = starts.view_mut();
        let totals = all.section(0, spans.count())?;
        reduce_spans::<_, { tiled::THREADS }, IN_ORDER>(in_tiles, spans, weights, identity, &op, totals)?;
        drop(all);
        totals_to_starts(in_tiles, &mut starts, identity, &op)?;
        Ok(Self { plan, items: Chain::new(len, item), weight, identity, op, spans, starts })
    }

    /// Waits for the total of all the weights.
    fn total(&self) -> Result<A> {
        self.starts.get(self.spans.count())
    }

    fn store_count(&self, count_of: impl Fn1<A, u32>, mut count: ViewMut<u32>) -> Result<()> {
        expect_len("the count of a `filter`", count.len(), 1)?;
        let (starts, last) = (&self.starts, self.spans.count());
        parallel_for_each(1, amp!(|only| count[only] = count_of(starts[last])))
    }

    /// Calls `store` with each item's position, the item, the totals before and after it, and that at its span's end.
    ///
    /// # Safety
    /// Calls for different spans use different elements of what they write.
    unsafe fn visit(&self, promises: Promises, store: impl Fn4<usize, T, (A, A), A, ()>) -> Result<()> {
        let Self { items: Chain { item, .. }, weight, op, starts, .. } = self;
        let spans = self.spans;
        if self.plan.tiles::<A>() {
            return tiled::scan_spans(promises, spans, starts, item, weight, self.identity, op, store);
        }
        let scan = amp!(|span: usize| {
            let ((start, end), mut total, limit) = (spans.bounds(span), starts[span], starts[span + 1]);
            for i in start..end {
                if let Some(value) = item(i) {
                    let after = op(total, weight(value));
                    store(i, value, (total, after), limit);
                    total = after;
                }
            }
        });
        // SAFETY: only `store` writes, and the caller vouches for it.
        unsafe { launch(promises.independent(), spans.count(), scan) }
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, u32>, O: Fn2<u32, u32, u32>> Scan<T, u32, F, W, O> {
    fn pack_items(&self, mut out: ViewMut<T>) -> Result<()> {
        let store = amp!(|_: usize, value: T, (before, _): (u32, u32), limit: u32| {
            out[within_span(before, limit)] = value;
        });
        // SAFETY: a span writes from its start to below the next one's.
        unsafe { self.visit(Promises::default(), store) }
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, (u32, T)>, O: Fn2<(u32, T), (u32, T), (u32, T)>>
    Scan<T, (u32, T), F, W, O>
{
    fn pack<const INCLUDES: bool>(&self, mut out: ViewMut<T>) -> Result<()> {
        let store = amp!(|_: usize, _: T, (before, after): ((u32, T), (u32, T)), limit: (u32, T)| {
            out[within_span(before.0, limit.0)] = if INCLUDES { after.1 } else { before.1 };
        });
        // SAFETY: a span writes from its start to below the next one's.
        unsafe { self.visit(Promises::default(), store) }
    }
}

/// Rust lets even a pure filter answer differently the second time, as by the sign of a NaN. That must not be a race.
#[crate::restrict(amp)]
#[inline(always)]
fn within_span(position: u32, limit: u32) -> usize {
    assert!(position < limit, "a filter kept an item that it had dropped before");
    position as usize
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
    parallel_for_each(1, scan)
}
