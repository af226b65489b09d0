//! Parallel algorithms, written in amp Rust.
//!
//! Each has two sets of kernels, and a [`plan::Plan`] chooses. Where the threads run on a CPU's cores, each takes a
//! long, contiguous *run* of items, with no barriers. On a GPU, those in [`tiled`] read memory in coalesced rows.
//! No workgroup depends on the progress of another.
//!
//! A closure that does not capture the chain is made by a free function, which keeps the chain out of its name: see [`link`].

#![allow(clippy::needless_range_loop, reason = "a loop over constants unrolls, and its arrays then stay in registers")]
#![allow(clippy::redundant_closure, reason = "rustc may leave std's call through a reference to a closure out of line")]

mod chain;
mod histogram;
mod launch;
mod link;
mod matrix;
mod numbers;
mod permute;
mod plan;
mod reduce;
mod runs;
mod scan;
mod scan_steps;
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
pub use plan::{as_on_hardware, as_on_poor_hardware};
pub use sort::{sort, sort_pairs};
pub use sources::AmpIterable;

/// Each public function starts with this, so that faults and the profile name the user's line.
#[track_caller]
fn call() -> amp_runtime::Call {
    amp_runtime::Call::enter()
}
