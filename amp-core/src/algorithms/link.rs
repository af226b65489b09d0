//! Adds a step to a chain's closure.
//!
//! An `amp!` closure is three closures to rustc, and each has all the generics of its function in its name. Written
//! the plain way, a chain's name would more than triple with each adaptor, and with it a debug build's time and size.
//! So the parts are put together here, each from a function that is generic over only what that part needs.

use crate::support::{HostFunction1, HostFunction2, KeptClosure, Lambda, Reflect, copies, itself};
use crate::{Element, Fn1, Fn2, amp};

/// The same as `amp!(move |i| step(i, item(i)?))`.
pub(super) fn link<T: Element, U: Element>(
    item: impl Fn1<usize, Option<T>>,
    step: impl Fn2<usize, T, Option<U>>,
) -> impl Fn1<usize, Option<U>> {
    let ((sent_item, kept_item), (sent_step, kept_step)) = (copies(&item), copies(&step));
    // SAFETY: the pattern captures two closures with these signatures, in this order, and `native` does as it does.
    // The compiler finds what a captured closure does in the captures. The guard owns both originals.
    unsafe { pattern::<T, U>().with_parts(native(kept_item, kept_step), (sent_item, (sent_step, ())), (item, step)) }
}

fn pattern<T: Element, U: Element>() -> Lambda<(usize,), impl Sized, impl Sized, impl Reflect, impl Sized> {
    let item = amp!(move |_: usize| -> Option<T> { None });
    let step = amp!(move |_: usize, _: T| -> Option<U> { None });
    amp!(move |i: usize| {
        let value = item(i)?;
        step(i, value)
    })
}

#[inline(always)]
fn native<T, U>(
    item: KeptClosure<impl Fn(usize) -> Option<T>, HostFunction1>,
    step: KeptClosure<impl Fn(usize, T) -> Option<U>, HostFunction2>,
) -> impl Fn(usize) -> Option<U> {
    itself(
        #[inline(always)]
        move |i: usize| {
            let value: Option<T> = item.native(i);
            step.native(i, value?)
        },
    )
}
