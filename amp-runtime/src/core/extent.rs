//! Arithmetic on extents.

/// Sizes as the device orders them: the last axis first, and 1 for an axis that is missing. The third
/// counts through all that are left.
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
