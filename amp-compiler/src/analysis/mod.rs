//! What can be learnt from the IR without changing it.

pub(crate) mod proof;
pub(crate) mod races;
pub(crate) mod tiles;
mod uniformity;
mod zeroing;
