//! The float functions that WGSL gives wrong special values for, or no bound on.

pub(super) mod exponential;
pub(super) mod remainder;
pub(super) mod trigonometric;
