//! Numbers of items, which must stop at `usize::MAX`, or fault.

use crate::library::intrinsics::{add_overflows, least, mul_overflows};

#[library]
pub(super) fn endless() -> usize {
    usize::MAX
}

/// `a + b * factor`, which faults in every build if it overflows.
#[library]
pub(super) fn position_of(a: usize, b: usize, factor: usize) -> usize {
    let product = b.wrapping_mul(factor);
    assert!(
        !(mul_overflows(b, factor) | add_overflows(a, product)),
        "a kernel can't skip more than `usize::MAX` items"
    );
    a.wrapping_add(product)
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
