//! The closures that weigh a scan's items and store its results.
//!
//! One that stores is given an item's position, the item, the totals before and after it, and that at its span's end.

use crate::{Element, Fn1, Fn2, Fn4, ViewMut, amp, restrict};

/// A count of items, and their total.
type Counted<T> = (u32, T);

pub fn unchanged<T: Element>() -> impl Fn1<T, T> {
    amp!(|value: T| value)
}

pub fn one<T: Element>() -> impl Fn1<T, u32> {
    amp!(|_: T| 1u32)
}

pub fn with_one<T: Element>() -> impl Fn1<T, Counted<T>> {
    amp!(|value: T| (1u32, value))
}

pub fn count_of<T: Element>() -> impl Fn1<Counted<T>, u32> {
    amp!(|total: (u32, T)| total.0)
}

pub fn with_counts_added<T: Element>(op: impl Fn2<T, T, T>) -> impl Fn2<Counted<T>, Counted<T>, Counted<T>> {
    amp!(move |a: (u32, T), b: (u32, T)| (a.0.wrapping_add(b.0), op(a.1, b.1)))
}

/// `out` has an element for each item.
pub fn in_place<T: Element, const INCLUDES: bool>(mut out: ViewMut<T>) -> impl Fn4<usize, T, (T, T), T, ()> {
    amp!(move |i: usize, _: T, (before, after): (T, T), _: T| {
        out.set_item(i, if const { INCLUDES } { after } else { before });
    })
}

pub fn packing<T: Element>(mut out: ViewMut<T>) -> impl Fn4<usize, T, (u32, u32), u32, ()> {
    amp!(move |_: usize, value: T, (before, _): (u32, u32), limit: u32| out[within_span(before, limit)] = value)
}

pub fn packing_totals<T: Element, const INCLUDES: bool>(
    mut out: ViewMut<T>,
) -> impl Fn4<usize, T, (Counted<T>, Counted<T>), Counted<T>, ()> {
    amp!(move |_: usize, _: T, (before, after): ((u32, T), (u32, T)), limit: (u32, T)| {
        out[within_span(before.0, limit.0)] = if const { INCLUDES } { after.1 } else { before.1 };
    })
}

/// Rust lets even a pure filter answer differently the second time, as by the sign of a NaN. That must not be a race.
#[restrict(amp)]
#[inline(always)]
fn within_span(position: u32, limit: u32) -> usize {
    assert!(position < limit, "a filter kept an item that it had dropped before");
    position as usize
}

impl<T: Element> ViewMut<'_, T> {
    /// For a thread on the CPU this has no check, which would cost as much as the rest of a scan's loop.
    #[inline(always)]
    fn set_item(&mut self, position: usize, value: T) {
        let (layout, data) = (self.window.layout, self.window.data);
        debug_assert!(position < layout.extent[0] && !data.is_null());
        // SAFETY: only `in_place` calls this, with an item's position. A kernel that writes the view runs on the CPU
        // only if its elements are in host memory, and no other thread has this position.
        unsafe { data.add(layout.base).add(position).write(value) };
    }
}

#[amp_macros::library]
impl<T: Element> ViewMut<'_, T> {
    fn set_item(&mut self, position: usize, value: T) {
        self[position] = value;
    }
}
