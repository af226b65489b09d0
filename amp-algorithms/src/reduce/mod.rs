//! Reductions of a whole chain and of its rows.

mod chunks;
mod extreme;

use std::any::Any;

use amp::plumbing::{Call, ElementType, Launch, accelerator_of, bad_argument};
use amp::{Array, Element, Extent, Fn1, Fn2, Number, Ordered, Result, ViewMut, amp};

use self::chunks::{ANY_ORDER, MAX_SHORT_WIDTH, fold_rows, reduce_each_row, reduce_short_rows};
pub use self::chunks::{IN_ORDER, reduce_chunks};
use self::extreme::extremes_of_chunks;
use crate::chain::{AmpIterable, Chain};
use crate::closures::{add_counts, one};
use crate::errors::{defer_fault, expect_countable, expect_len};
use crate::plan::Plan;
use crate::tiles::{FEW_THREADS, THREADS};

const LEAST: bool = true;
const GREATEST: bool = false;

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// Combines the items in order with `op`, which is [associative](Chain#order). With none it gives `identity`.
    #[track_caller]
    pub fn reduce(self, identity: T, op: impl Fn2<T, T, T>) -> Result<T> {
        let _call = Call::enter();
        let mut out = Plan::on(accelerator_of(&self.item).or(accelerator_of(&op)))?.scratch(1)?;
        self.reduce_into(identity, op, &mut out).and_then(|()| out.get(0))
    }

    /// As [`reduce`](Self::reduce), to the one element of `out`.
    #[track_caller]
    pub fn reduce_into<'a>(self, identity: T, op: impl Fn2<T, T, T>, out: impl Into<ViewMut<'a, T>>) -> Result<()> {
        let _call = Call::enter();
        self.reduce_whole::<IN_ORDER>(identity, op, out.into())
    }

    /// Adds the items, in [an order of its own](Chain#order).
    #[track_caller]
    pub fn sum(self) -> Result<T>
    where
        T: Number,
    {
        let _call = Call::enter();
        self.on_host(|this, out| this.sum_into(out))
    }

    /// As [`sum`](Self::sum), to the one element of `out`.
    #[track_caller]
    pub fn sum_into<'a>(self, out: impl Into<ViewMut<'a, T>>) -> Result<()>
    where
        T: Number,
    {
        let _call = Call::enter();
        self.reduce_whole::<ANY_ORDER>(additive_identity(), addition(), out.into())
    }

    /// How many items there are.
    #[track_caller]
    pub fn count(self) -> Result<usize> {
        let _call = Call::enter();
        if u32::try_from(self.len).is_ok() {
            // A vector holds twice as many of these.
            return self.on_host(|this, out| this.count_into(out)).map(|count| count as usize);
        }
        // A sum of `usize`s would need 64 bits on a device.
        let count = self.map(long_one()).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(0, add_long_counts(), out));
        count.map(|count| count as usize)
    }

    /// As [`count`](Self::count), to the one element of `out`.
    #[track_caller]
    pub fn count_into<'a>(self, out: impl Into<ViewMut<'a, u32>>) -> Result<()> {
        let _call = Call::enter();
        expect_countable("`count_into`", self.len)?;
        self.map(one()).reduce_whole::<ANY_ORDER>(0, add_counts(), out.into())
    }

    /// Whether `test` is true of any item. It is called for each, even after one has passed.
    #[track_caller]
    pub fn any(self, test: impl Fn1<T, bool>) -> Result<bool> {
        let _call = Call::enter();
        self.map(test).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(false, either(), out))
    }

    /// As [`any`](Self::any), to the one element of `out`.
    #[track_caller]
    pub fn any_into<'a>(self, test: impl Fn1<T, bool>, out: impl Into<ViewMut<'a, bool>>) -> Result<()> {
        let _call = Call::enter();
        self.map(test).reduce_whole::<ANY_ORDER>(false, either(), out.into())
    }

    /// Whether `test` is true of every item. It is called for each, even after one has failed.
    #[track_caller]
    pub fn all(self, test: impl Fn1<T, bool>) -> Result<bool> {
        let _call = Call::enter();
        self.map(test).on_host(|this, out| this.reduce_whole::<ANY_ORDER>(true, both(), out))
    }

    /// As [`all`](Self::all), to the one element of `out`.
    #[track_caller]
    pub fn all_into<'a>(self, test: impl Fn1<T, bool>, out: impl Into<ViewMut<'a, bool>>) -> Result<()> {
        let _call = Call::enter();
        self.map(test).reduce_whole::<ANY_ORDER>(true, both(), out.into())
    }

    /// The first of the least items. Where a NaN leaves two unordered, the one without it wins, as in [`f32::min`].
    #[track_caller]
    pub fn min(self) -> Result<Option<T>>
    where
        T: Ordered,
    {
        let _call = Call::enter();
        self.on_host(|this, out| this.min_into(out))
    }

    /// As [`min`](Self::min), to the one element of `out`.
    #[track_caller]
    pub fn min_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: Ordered,
    {
        let _call = Call::enter();
        self.extreme::<LEAST>(out.into())
    }

    /// The last of the greatest items. Where a NaN leaves two unordered, the one without it wins, as in [`f32::max`].
    #[track_caller]
    pub fn max(self) -> Result<Option<T>>
    where
        T: Ordered,
    {
        let _call = Call::enter();
        self.on_host(|this, out| this.max_into(out))
    }

    /// As [`max`](Self::max), to the one element of `out`.
    #[track_caller]
    pub fn max_into<'a>(self, out: impl Into<ViewMut<'a, Option<T>>>) -> Result<()>
    where
        T: Ordered,
    {
        let _call = Call::enter();
        self.extreme::<GREATEST>(out.into())
    }

    /// Takes the items as the rows of an `extent`, and [reduces](Self::reduce) each row to an element of a new array.
    #[track_caller]
    pub fn reduce_rows(self, extent: impl Into<Extent<2>>, identity: T, op: impl Fn2<T, T, T>) -> Result<Array<T>>
    where
        Self: AmpIterable,
    {
        let _call = Call::enter();
        let extent = extent.into();
        let mut out = Plan::on(accelerator_of(&self.item).or(accelerator_of(&op)))?.zeros(extent[0])?;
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
        let _call = Call::enter();
        let extent: Extent<2> = extent.into();
        let [rows, width] = extent.into();
        let out = out.into();
        let len = self.len;
        if rows.checked_mul(width) != Some(len) {
            return Err(bad_argument(format!("`reduce_rows` can't make {rows} rows of {width} from {len} items")));
        }
        expect_len("the output of `reduce_rows_into`", out.len(), rows)?;
        if (1..=MAX_SHORT_WIDTH).contains(&width)
            && Plan::on(out.accelerator().or(accelerator_of(&self.item)).or(accelerator_of(&op)))?.is_cpu
        {
            return reduce_short_rows(width, &self.item, identity, op, out);
        }
        reduce_each_row::<_, FEW_THREADS, IN_ORDER>(width, self.item, identity, op, out)
    }

    fn extreme<const IS_LEAST: bool>(self, mut out: ViewMut<Option<T>>) -> Result<()>
    where
        T: Ordered,
    {
        let better = choice::<T, IS_LEAST>();
        if const { ElementType::of::<T>().is_float() } {
            let plan = Plan::on(out.accelerator().or(accelerator_of(&self.item)))?;
            if plan.is_cpu {
                expect_len("the output of a reduction", out.len(), 1)?;
                let chunks = plan.thread_chunks(1, self.len);
                if chunks.count() == 1 {
                    return extremes_of_chunks::<T, IS_LEAST>(chunks, &self.item, &better, out);
                }
                let mut bests = plan.scratch(chunks.count())?;
                let searched = extremes_of_chunks::<T, IS_LEAST>(chunks, &self.item, &better, bests.view_mut());
                let searched = defer_fault(searched, &bests)?;
                return searched.and(fold_rows(&bests, chunks.count(), None, &better, out));
            }
        }
        if const { ElementType::of::<T>().floats() < 2 } {
            return self.map(some()).reduce_whole::<IN_ORDER>(None, better, out);
        }
        // With two floats in an item, `better` is not associative: `(1.0, NaN)` beats `(2.0, 0.0)`, and may then lose to
        // `(NaN, 0.0)`. So the reduction also keeps the best item that has no NaN.
        expect_len("the output of a reduction", out.len(), 1)?;
        let mut best = Plan::on(accelerator_of(&self.item).or(out.accelerator()))?.scratch(1)?;
        let both = amp!(|item: T| (Some(item), item.partial_cmp(&item).map(|_| item)));
        let each = amp!(|a: (Option<T>, Option<T>), b: (Option<T>, Option<T>)| (better(a.0, b.0), better(a.1, b.1)));
        let reduced = defer_fault(self.map(both).reduce_whole::<IN_ORDER>((None, None), each, best.view_mut()), &best)?;
        let launch = Launch::race_free().overwrites(&out);
        reduced.and(launch.run_heavy(1, amp!(|only| out[only] = better(best[0].0, best[0].1))))
    }

    fn reduce_whole<const COMMUTES: bool>(self, identity: T, op: impl Fn2<T, T, T>, out: ViewMut<T>) -> Result<()> {
        expect_len("the output of a reduction", out.len(), 1)?;
        reduce_each_row::<_, THREADS, COMMUTES>(self.len, self.item, identity, op, out)
    }

    /// Waits for what a terminal operation writes to one element.
    fn on_host<R: Element>(self, operation: impl FnOnce(Self, ViewMut<R>) -> Result<()>) -> Result<R> {
        let mut out: Array<R> = Plan::on(accelerator_of(&self.item))?.scratch(1)?;
        operation(self, out.view_mut())?;
        out.get(0)
    }
}

/// Adding it changes nothing, which for floats is true only of -0.0.
fn additive_identity<T: Number>() -> T {
    let negative_zeros: [&dyn Any; 2] = [&-0.0f32, &-0.0f64];
    negative_zeros.iter().find_map(|zero| zero.downcast_ref()).copied().unwrap_or_default()
}

// These are free functions for the reason that `crate::closures` gives.

fn addition<T: Number>() -> impl Fn2<T, T, T> {
    amp!(|a: T, b: T| a + b)
}

fn long_one<T: Element>() -> impl Fn1<T, u64> {
    amp!(|_: T| 1u64)
}

fn add_long_counts() -> impl Fn2<u64, u64, u64> {
    amp!(|a: u64, b: u64| a.wrapping_add(b))
}

fn either() -> impl Fn2<bool, bool, bool> {
    amp!(|a: bool, b: bool| a | b)
}

fn both() -> impl Fn2<bool, bool, bool> {
    amp!(|a: bool, b: bool| a & b)
}

fn some<T: Element>() -> impl Fn1<T, Option<T>> {
    amp!(|value: T| Some(value))
}

fn choice<T: Ordered, const IS_LEAST: bool>() -> impl Fn2<Option<T>, Option<T>, Option<T>> {
    amp!(|earlier: Option<T>, later: Option<T>| match (earlier, later) {
        (Some(a), Some(b)) => {
            let is_better = if const { IS_LEAST } { b < a } else { b >= a };
            let later_wins = is_better || a.partial_cmp(&a).is_none() && b.partial_cmp(&a).is_none();
            Some(if later_wins { b } else { a })
        }
        (None, only) | (only, None) => only,
    })
}
