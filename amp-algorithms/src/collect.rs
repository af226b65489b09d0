//! The terminal operations that visit or store each item.

use amp::plumbing::{Call, Launch, accelerator_of};
use amp::{Array, Element, Fn1, Result, ViewMut, amp, parallel_for_each};

use crate::chain::Chain;
use crate::errors::expect_len;
use crate::plan::Plan;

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
            return self.compacted();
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

fn store_all<T: Element>(item: impl Fn1<usize, Option<T>>, mut out: ViewMut<T>) -> Result<()> {
    Launch::race_free().overwrites(&out).run(
        out.len(),
        amp!(|i| if let Some(value) = item(i) {
            out[i] = value;
        }),
    )
}
