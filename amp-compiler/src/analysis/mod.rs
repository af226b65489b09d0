//! What can be learnt from the IR without changing it.

pub(crate) mod overwrites;
pub(crate) mod proof;
pub(crate) mod races;
pub(crate) mod tiles;
pub(crate) mod trip_counts;
mod uniformity;
pub(crate) mod zeroing;
