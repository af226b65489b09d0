//! Numbers of items, which stop at the greatest `usize` that the target has.

use crate::library::intrinsics::is_host;

#[library]
pub(super) fn endless() -> usize {
    if is_host() { usize::MAX } else { u32::MAX as usize }
}

#[library]
pub(super) fn saturating_sum(a: usize, b: usize) -> usize {
    if is_host() { a.saturating_add(b) } else { (a as u32).saturating_add(b as u32) as usize }
}
