//! Numbers of items, which must stop at the greatest `usize` that the target has, or fault.

use crate::library::intrinsics::is_host;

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
