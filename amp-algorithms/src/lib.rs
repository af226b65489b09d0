//! The parallel algorithms of restrict-amp. Depend on `restrict-amp`, which re-exports them as `amp::sort` and so on.
//!
//! They use only the public API of `amp-core`, so any other crate could do what they do. `docs/plumbing.md` is the guide.
//!
//! Most have two sets of kernels, and a `Plan` chooses between them. On the CPU, each thread takes a long, contiguous
//! *chunk* of items, with no barriers. On a device, a tile takes a chunk and reads it in coalesced rows. A device falls
//! back to a thread for each chunk if its tiles are too small for the items. No tile depends on the progress of another.
//! Those that take no closure run as `host` code on the CPU.

#![allow(clippy::needless_range_loop, reason = "a loop over constants unrolls, and its arrays then stay in registers")]

// The macros name the core `::amp`.
extern crate amp_core as amp;

mod chain;
mod closures;
mod collect;
mod errors;
mod histogram;
mod host;
mod integer;
mod matmul;
mod permute;
mod plan;
mod reduce;
mod scan;
mod segments;
mod serial;
mod sort;
mod tiles;
mod transpose;

pub use chain::{AmpIterable, Chain};
pub use histogram::histogram;
pub use integer::Integer;
pub use matmul::matmul;
pub use permute::{gather, scatter};
pub use sort::{sort, sort_pairs};
pub use transpose::transpose;
