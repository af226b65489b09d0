//! Numbers of items, which must stop at the greatest `usize` that the target has, or fault.

use crate::library::intrinsics::{is_host, least};

#[library]
pub(super) fn endless() -> usize {
    if is_host() { usize::MAX } else { u32::MAX as usize }
}

#[library]
pub(super) fn saturating_sum(a: usize, b: usize) -> usize {
    if is_host() { a.saturating_add(b) } else { (a as u32).saturating_add(b as u32) as usize }
}

/// `a + b * factor`, which faults in every build if it overflows. On a device, any `usize` does.
#[library]
pub(super) fn position_of(a: usize, b: usize, factor: usize) -> usize {
    if is_host() {
        b.checked_mul(factor).and_then(|b| a.checked_add(b)).expect("a kernel can't skip more than `usize::MAX` items")
    } else {
        a + b * factor
    }
}

/// What `size_hint` gives.
pub type Hint = (usize, Option<usize>);

pub(super) const UNENDING: Hint = (usize::MAX, None);

#[library]
pub(super) fn exactly(len: usize) -> Hint {
    (len, Some(len))
}

#[library]
pub(super) fn total(a: Hint, b: Hint) -> Hint {
    (a.0.saturating_add(b.0), if let (Some(a), Some(b)) = (a.1, b.1) { a.checked_add(b) } else { None })
}

#[library]
pub(super) fn shorter(a: Hint, b: Hint) -> Hint {
    (least(a.0, b.0), if let (Some(a), Some(b)) = (a.1, b.1) { Some(least(a, b)) } else { a.1.or(b.1) })
}
