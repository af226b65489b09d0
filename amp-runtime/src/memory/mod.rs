//! The memory behind arrays and views, on any accelerator.
//!
//! A [`Storage`](storage::Storage) has a *home*: an accelerator, or the user's slice. It gets a *replica* on each device
//! that needs its elements, and one on the host if host code indexes an array that lives on a device.

mod coherence;
pub(crate) mod host;
mod indexing;
mod kernels;
mod ranges;
mod state;
pub(crate) mod storage;
pub(crate) mod transfer;

#[cfg(test)]
mod tests;
