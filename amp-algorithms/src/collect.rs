//! The terminal operations that visit or store each item.

use amp::plumbing::{Call, Launch, accelerator_of};
use amp::{Array, Element, Fn1, Result, ViewMut, amp, parallel_for_each};

use crate::chain::Chain;
use crate::errors::expect_len;
use crate::plan::Plan;
use crate::scan::{compact, compact_into};

impl<T: Element, F: Fn1<usize, Option<T>>, const FILTERED: bool> Chain<T, F, FILTERED> {
    /// Calls `f` for each item, in no particular order, without waiting.
    #[track_caller]
    pub fn for_each<R>(self, f: impl Fn1<T, R>) -> Result<()> {
        let _call = Call::enter();
        let Self { len, item, .. } = self;
        parallel_for_each(
            len,
            amp!(|i| if let Some(value) = item(i) {
                f(value);
            }),
        )
    }

    /// Puts the items in a new array, in order. After a `filter` it waits for their number.
    #[track_caller]
    pub fn collect(self) -> Result<Array<T>> {
        let _call = Call::enter();
        if const { FILTERED } {
            return compact(self);
        }
        let mut out = Plan::on(accelerator_of(&self.item))?.zeros(self.len)?;
        store_all(self.item, out.view_mut()).map(|()| out)
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F> {
    /// Writes the items to `out`, which has an element for each.
    #[track_caller]
    pub fn collect_into<'a>(self, out: impl Into<ViewMut<'a, T>>) -> Result<()> {
        let _call = Call::enter();
        let out = out.into();
        expect_len("the output of `collect_into`", out.len(), self.len)?;
        store_all(self.item, out)
    }
}

impl<T: Element, F: Fn1<usize, Option<T>>> Chain<T, F, true> {
    /// As [`collect`](Self::collect), without waiting. It writes the items to the start of `out`, leaves the rest of
    /// it, and puts their number in the one element of `count`. It is a fault if `out` has no room for an item.
    #[track_caller]
    pub fn collect_into<'a, 'b>(
        self,
        out: impl Into<ViewMut<'a, T>>,
        count: impl Into<ViewMut<'b, u32>>,
    ) -> Result<()> {
        let _call = Call::enter();
        compact_into(self, out.into(), count.into())
    }
}

fn store_all<T: Element>(item: impl Fn1<usize, Option<T>>, mut out: ViewMut<T>) -> Result<()> {
    Launch::new().overwrites(&out).run(
        out.len(),
        amp!(|i| if let Some(value) = item(i) {
            out[i] = value;
        }),
    )
}
