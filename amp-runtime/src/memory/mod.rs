//! The memory behind arrays and views.

pub(crate) mod coherence;
pub(crate) mod host;
pub(crate) mod indexing;
pub(crate) mod kernels;
pub(crate) mod ranges;
pub(crate) mod sharing;
pub(crate) mod storage;
pub(crate) mod transfer;

#[cfg(test)]
mod tests;
