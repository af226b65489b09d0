//! Scans, and the compaction of a filter's items, which is a scan of their count.
//!
//! They reduce and then scan: one launch totals each chunk, a small one turns those totals into the total before each
//! chunk, and a third makes the items again and writes them. A device scans 32-bit integers in one launch instead,
//! and either accelerator any items that are few.

mod block;
mod compact;
mod look_back;
mod steps;
mod tiled;

use amp::plumbing::{Call, HeavyThread, Launch, accelerator_of, bad_argument, written_array};
use amp::{Accelerator, Array, Element, Fn1, Fn2, Fn4, Result, ViewMut, amp};

use self::block::block_len;
use self::look_back::{is_word, scan_once};
use self::steps::{
    count_of, ignore, store_at_count, store_at_position, store_only, store_total_at_count, with_counts_added, with_one,
};
use crate::chain::Chain;
use crate::closures::{add_counts, one, unchanged};
use crate::errors::{defer_fault, expect_countable, expect_len};
use crate::plan::{Chunks, Plan};
use crate::reduce::{IN_ORDER, reduce_chunks};
use crate::serial::visit;
use crate::tiles::THREADS;

const INCLUSIVE: bool = true;
const EXCLUSIVE: bool = false;

/// Up to this many items, one of the CPU's threads scans them sooner than several could make them twice.
const MAX_UNSHARED: usize = 1 << 16;
/// The same for one tile of a device, in blocks.
const MAX_UNSHARED_BLOCKS: usize = 4;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// A new array with the [reduction](Self::reduce) of each item and those before it.
    ///
    /// After a `filter` it waits for the number of items.
    #[track_caller]
    pub fn inclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        let _call = Call::enter();
        self.scanned::<INCLUSIVE>(identity, op)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), but of only the items before each, so it starts with `identity`.
    #[track_caller]
    pub fn exclusive_scan(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        let _call = Call::enter();
        self.scanned::<EXCLUSIVE>(identity, op)
    }

    fn scanned<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>> {
        if const { FILTERED } {
            let scan = self.counted_scan(identity, op, None)?;
            let mut out = scan.plan.zeros(scan.total()?.0 as usize)?;
            // SAFETY: each chunk writes only between its own start and the next chunk's.
            return unsafe { scan.finish(Launch::race_free(), store_total_at_count::<T, INCLUDES>(out.view_mut())) }
                .map(|()| out);
        }
        let mut out = Plan::on(accelerator_of(&self.item).or(accelerator_of(&op)))?.zeros(self.len)?;
        self.scan_all::<INCLUDES>(identity, op, out.view_mut()).map(|()| out)
    }

    fn scan_all<const INCLUDES: bool>(self, identity: T, op: impl Fn2<T, T, T>, out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a scan", out.len(), self.len)?;
        let plan = self.plan_scan(identity, &op, out.accelerator())?;
        let launch = Launch::race_free().overwrites(&out);
        // SAFETY: a scan stores only at the position of an item, and `out` has an element for each.
        let store = unsafe { store_at_position::<T, INCLUDES>(out) };
        if const { is_word::<T>() } && plan.reduces_in_tiles::<T>() {
            return scan_once(&plan, launch, self, unchanged(), identity, op, store, ignore());
        }
        let is_few = match plan.is_cpu {
            true => self.len <= MAX_UNSHARED,
            false => plan.scans_in_tiles::<T, T>() && self.len <= MAX_UNSHARED_BLOCKS * block_len::<T, T>(),
        };
        let start = if is_few { Scan::in_one_chunk } else { Scan::new };
        let scan = start(plan, self, unchanged(), identity, op)?;
        // SAFETY: it writes only at the item's position.
        unsafe { scan.finish(launch, store) }
    }

    /// Refuses a chain or an operator that writes to an array.
    fn plan_scan<A: Element>(&self, identity: A, op: impl Fn2<A, A, A>, output: Option<Accelerator>) -> Result<Plan> {
        let item = &self.item;
        if let Some(name) = written_array(amp!(|i: usize| (item(i), op(identity, identity))))? {
            return Err(refuse_writing(name));
        }
        Plan::on(output.or(accelerator_of(item)).or(accelerator_of(&op)))
    }

    /// Puts the items that a filter keeps in a new array.
    pub(crate) fn compacted(self) -> Result<Array<T>> {
        let scan = Scan::new(self.plan_compaction(None)?, self, one(), 0, add_counts())?;
        let mut out = scan.plan.zeros(scan.total()? as usize)?;
        scan.store_kept(out.view_mut()).map(|()| out)
    }

    fn plan_compaction(&self, output: Option<Accelerator>) -> Result<Plan> {
        expect_countable("a `collect` after a `filter`", self.len)?;
        self.plan_scan(0, add_counts(), output)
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
        let _call = Call::enter();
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
        let _call = Call::enter();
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
        let _call = Call::enter();
        let out = out.into();
        let count = count.into();
        expect_len("the count of a `filter`", count.len(), 1)?;
        let plan = self.plan_compaction(out.accelerator().or(count.accelerator()))?;
        if plan.scans_in_tiles::<T, u32>() {
            let (store, finish) = (store_at_count(out), store_only(count));
            return scan_once(&plan, Launch::race_free(), self, one(), 0, add_counts(), store, finish);
        }
        if plan.is_cpu && self.len <= MAX_UNSHARED {
            let mut starts = plan.scratch(2)?;
            starts.copy_from_slice(&[0, u32::MAX])?;
            // SAFETY: the starts rise, and the plan has refused closures that write.
            return unsafe { compact::store_kept(Chunks::whole(self.len), &starts, &self.item, out, count) };
        }
        let scan = Scan::new(plan, self, one(), 0, add_counts())?;
        scan.store_count(unchanged(), count)?;
        scan.store_kept(out)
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
        let _call = Call::enter();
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
        let _call = Call::enter();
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
        // SAFETY: each chunk writes only between its own start and the next chunk's.
        unsafe { scan.finish(Launch::race_free(), store_total_at_count::<T, INCLUDES>(out)) }
    }
}

fn refuse_writing(name: &str) -> amp::Error {
    bad_argument(format!(
        "a closure of this chain writes to `{name}`, but a scan, or a `collect` after a `filter`, calls each closure \
         more than once; do the writing in a `for_each`, or in a `collect` before those"
    ))
}

/// A scan that has done all but its last launch. None of its closures writes to an array.
///
/// It combines a *weight*, of type `A`, for each item of type `T`. That is the item itself in a plain scan, and 1 in a
/// compaction, whose totals are then indices into the output.
struct Scan<T, A, F, W, O> {
    plan: Plan,
    items: Chain<T, F>,
    weight: W,
    identity: A,
    op: O,
    chunks: Chunks,
    /// The total before each chunk, and then that of all.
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
        let tiled = plan.scans_in_tiles::<T, A>();
        let chunks = if tiled { plan.tile_chunks(1, len, block_len::<T, A>()) } else { plan.thread_chunks(1, len) };
        let mut starts = plan.scratch(chunks.count() + 1)?;
        let mut all = starts.view_mut();
        let totals = all.section(0, chunks.count())?;
        let reduced = reduce_chunks::<_, THREADS, IN_ORDER>(&plan, tiled, chunks, &weights, identity, &op, totals);
        drop(all);
        let started = defer_fault(reduced.and_then(|()| totals_to_starts(tiled, &mut starts, identity, &op)), &starts)?;
        Ok(Self { plan, items: Chain::new(len, item), weight, identity, op, chunks, starts, started })
    }

    /// As [`new`](Self::new), with no launch. `starts` stays unset, so the total of all the weights is unknown.
    fn in_one_chunk<const FILTERED: bool>(
        plan: Plan,
        Chain { len, item, .. }: Chain<T, F, FILTERED>,
        weight: W,
        identity: A,
        op: O,
    ) -> Result<Self> {
        let starts = plan.scratch(2)?;
        let chunks = Chunks::whole(len);
        Ok(Self { plan, items: Chain::new(len, item), weight, identity, op, chunks, starts, started: Ok(()) })
    }

    /// Waits for the total of all the weights.
    fn total(&self) -> Result<A> {
        self.starts.get(self.chunks.count())
    }

    fn store_count(&self, count_of: impl Fn1<A, u32>, mut count: ViewMut<u32>) -> Result<()> {
        let starts = &self.starts;
        let last = self.chunks.count();
        Launch::race_free().run_heavy(1, amp!(|only| count[only] = count_of(starts[last])))
    }

    /// Calls `store` for each item, with the arguments that [`steps`] lists.
    ///
    /// # Safety
    /// Calls for different chunks use different elements of what they write.
    unsafe fn finish(&self, launch: Launch, store: impl Fn4<usize, T, (A, A), A, ()>) -> Result<()> {
        let &Self { items: Chain { ref item, .. }, ref weight, identity, ref op, ref starts, chunks, .. } = self;
        let started = self.started.clone();
        if self.plan.scans_in_tiles::<T, A>() {
            return started.and(self.finish_in_tiles(launch, store));
        }
        // SAFETY: only this heavy launch uses it.
        let thread = unsafe { HeavyThread::new() };
        let scan = amp!(|chunk: usize| {
            let mut total = if chunk == 0 { identity } else { starts[chunk] };
            let limit = starts[chunk + 1];
            visit(thread, chunks.range(chunk), item, |i, value| {
                let after = op(total, weight(value));
                store(i, value, (total, after), limit);
                total = after;
            });
        });
        // SAFETY: only `store` writes, and the caller vouches for it.
        started.and(unsafe { launch.independent() }.run_heavy(chunks.count(), scan))
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>, W: Fn1<T, u32>, O: Fn2<u32, u32, u32>> Scan<T, u32, F, W, O> {
    /// Finishes a compaction, in which each item weighs 1.
    fn store_kept(&self, out: ViewMut<T>) -> Result<()> {
        if self.plan.is_cpu {
            let mut ends = self.plan.scratch(self.chunks.count())?;
            let item = &self.items.item;
            // SAFETY: the starts are running counts that fit, and a scan's closures write to no array.
            let stored = unsafe { compact::store_kept(self.chunks, &self.starts, item, out, ends.view_mut()) };
            return self.started.clone().and(stored);
        }
        // SAFETY: each chunk writes only between its own start and the next chunk's.
        unsafe { self.finish(Launch::race_free(), store_at_count(out)) }
    }
}

/// Scans the chunks' totals in place, so that `[3, 4, _]` becomes `[0, 3, 7]`.
fn totals_to_starts<A: Element>(tiled: bool, totals: &mut Array<A>, identity: A, op: impl Fn2<A, A, A>) -> Result<()> {
    if tiled {
        return tiled::totals_to_starts(totals, identity, op);
    }
    let last = totals.len() - 1;
    let scan = amp!(|_: usize| {
        let mut total = identity;
        for chunk in 0..last {
            (totals[chunk], total) = (total, op(total, totals[chunk]));
        }
        totals[last] = total;
    });
    Launch::race_free().run_heavy(1, scan)
}
