//! Parallel algorithms, written in amp Rust.
//!
//! Each has two sets of kernels, and a [`plan::Plan`] chooses. Where the threads run on a CPU's cores, each takes a
//! long, contiguous *run* of items, with no barriers. On a GPU, those in [`tiled`] read memory in coalesced rows.
//! No workgroup ever waits for another: what one needs of others comes from an earlier launch.

mod chain;
mod histogram;
mod launch;
mod matrix;
mod numbers;
mod permute;
mod plan;
mod reduce;
mod scan;
mod segments;
mod sort;
mod sources;
mod tiled;

pub use chain::Chain;
pub use histogram::histogram;
pub use matrix::{matmul, transpose};
pub use numbers::Integer;
pub(crate) use numbers::Key;
pub use permute::{gather, scatter};
pub use plan::as_on_hardware;
pub use sort::{sort, sort_pairs};
pub use sources::AmpIterable;
