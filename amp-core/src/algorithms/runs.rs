//! The loops of a thread that takes a run of items alone.
//!
//! On the CPU, only a kernel that [`launch_runs`](super::launch::launch_runs) runs, or a tiled one, may call them.

use amp_macros::library;

use crate::{Element, restrict};

/// A thread that may take items in any order keeps this many totals, so that no operation waits for the last.
const LANES: usize = 16;

/// How many items [`visit`] makes before it uses any.
const GROUP: usize = 4;

/// Calls `each` with the position and the value of each item from `start` to `end`, in order.
#[restrict(amp)]
#[inline(always)]
pub(super) fn visit<T: Element>(
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    mut each: impl FnMut(usize, T),
) {
    let groups = Run::groups(start, end, GROUP);
    for group in 0..groups {
        // The `min` changes nothing, but shows the proofs that the whole group is in bounds.
        let first = Run::aligned((start + group * GROUP).min(end.saturating_sub(GROUP)));
        // Written out, since rustc leaves a loop over these rolled, with the items in memory.
        Run::next_call();
        let [a, b, c, d]: [Option<T>; GROUP] = [item(first), item(first + 1), item(first + 2), item(first + 3)];
        offer(first, a, &mut each);
        offer(first + 1, b, &mut each);
        offer(first + 2, c, &mut each);
        offer(first + 3, d, &mut each);
    }
    for i in start + groups * GROUP..end {
        if let Some(value) = item(i) {
            each(i, value);
        }
    }
}

#[restrict(amp)]
#[inline(always)]
fn offer<T: Element>(position: usize, item: Option<T>, each: &mut impl FnMut(usize, T)) {
    if let Some(value) = item {
        Run::next_call();
        each(position, value);
    }
}

/// The total of the items from `start` to `end`, by whichever loop suits the accelerator.
#[restrict(amp)]
#[inline(always)]
pub(super) fn total_in_order<T: Element>(
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    mut total: T,
    op: impl Fn(T, T) -> T,
) -> T {
    if Run::is_on_a_device() {
        visit((start, end), item, |_, value| total = op(total, value));
        total
    } else if const { is_enum::<T>() } && start < end {
        // After one item, rustc may know the total's variant, and then vectorise the loop.
        fold(
            (start + 1, end),
            #[inline(always)]
            |i| item(i),
            with_item(total, item(start), &op),
            &op,
        )
    } else {
        fold((start, end), item, total, op)
    }
}

const fn is_enum<T: Element>() -> bool {
    matches!(T::TYPE.kind, amp_syntax::Kind::Enum { .. })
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
        Run::next_call();
        total = with_item(total, item(i), &op);
    }
    total
}

#[restrict(amp)]
#[inline(always)]
pub(super) fn total_in_any_order<T: Element>(
    (start, end): (usize, usize),
    item: impl Fn(usize) -> Option<T>,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (mut lanes, groups) = ([identity; LANES], Run::groups(start, end, LANES));
    for group in 0..groups {
        // This changes nothing, but shows the proofs that the whole group is in bounds.
        let first = Run::aligned((start + group * LANES).min(end.saturating_sub(LANES)));
        if Run::is_on_a_device() {
            // Its threads are the lanes of a vector already, and each total that the loop carries has a cost.
            lanes[0] = op(lanes[0], fold((0, LANES), |k| item(first + k), identity, &op));
        } else {
            for lane in 0..LANES {
                Run::next_call();
                lanes[lane] = with_item(lanes[lane], item(first + lane), &op);
            }
        }
    }
    let total = fold((1, LANES), |lane| Some(lanes[lane]), lanes[0], &op);
    fold((start + groups * LANES, end), item, total, &op)
}

#[restrict(amp)]
#[inline(always)]
pub(super) fn with_item<T: Element>(total: T, item: Option<T>, op: impl Fn(T, T) -> T) -> T {
    match item {
        Some(value) => op(total, value),
        None => total,
    }
}

/// What differs between a thread on the CPU and one on a device.
#[restrict(amp)]
pub(super) struct Run;

impl Run {
    #[inline(always)]
    fn is_on_a_device() -> bool {
        false
    }

    /// How many groups of `len` items to take from `start` on. `len` is a multiple of 4.
    #[inline(always)]
    fn groups(start: usize, end: usize, len: usize) -> usize {
        end.saturating_sub(start) / len
    }

    /// The start of such a group, unchanged.
    #[inline(always)]
    fn aligned(first: usize) -> usize {
        first
    }

    /// Lets rustc drop the work of lending arrays to the closure that is called next.
    #[inline(always)]
    pub(super) fn next_call() {
        // SAFETY: only the loops of algorithms lead here, in a launch that never slides.
        unsafe { amp_runtime::assume_unshifted() };
    }
}

#[library]
impl Run {
    fn is_on_a_device() -> bool {
        true
    }

    /// A device takes only groups that it can load as vectors.
    fn groups(start: usize, end: usize, len: usize) -> usize {
        end.saturating_sub(start) / len * (start % 4 == 0) as usize
    }

    fn aligned(first: usize) -> usize {
        first / 4 * 4
    }

    pub(super) fn next_call() {}
}
