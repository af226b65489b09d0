//! Arithmetic on extents.

use super::error::{Error, Result};

/// The `x`, `y` and `z` of a device's grid. `x` is the last axis and `z` covers all before `y`, so `[2, 3, 4, 5]`
/// gives `[5, 4, 6]`, and `[7]` gives `[7, 1, 1]`.
pub(crate) fn device_axes(extent: &[usize]) -> [usize; 3] {
    let mut lengths = extent.iter().rev().copied();
    [lengths.next().unwrap_or(1), lengths.next().unwrap_or(1), lengths.fold(1, usize::saturating_mul)]
}

/// The lengths of `extent` with the last axis first, and 1 for an axis that is missing.
pub(crate) fn sides_of(extent: &[usize]) -> [usize; amp_syntax::MAX_RANK] {
    std::array::from_fn(|axis| extent.iter().rev().nth(axis).copied().unwrap_or(1))
}

/// How many positions `extent` has, unless that overflows.
pub(crate) fn checked_size(extent: &[usize]) -> Option<usize> {
    if extent.contains(&0) { Some(0) } else { extent.iter().try_fold(1, |size: usize, &len| size.checked_mul(len)) }
}

/// As [`checked_size`], with an error for the user.
#[inline]
pub(crate) fn size_of_extent(extent: &[usize]) -> Result<usize> {
    checked_size(extent).ok_or_else(|| Error::extent_overflow(extent))
}
