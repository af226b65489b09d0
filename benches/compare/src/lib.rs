//! The benchmarks: amp beside hand-written WGSL and CubeCL on one adapter, and beside rayon on the CPU.
//!
//! A [`Suite`] lists [`Comparison`]s. `cargo bench` gives their sides to criterion, and `amp-compare` measures them
//! in turns and makes a [`Report`].

mod chunks;
mod comparison;
mod contender;
mod cubecl;
mod gpu;
mod report;
mod shader;
mod suite;
mod timing;
mod workload;
mod workloads;

pub use comparison::{Comparison, Entrant, Measured, Side};
pub use contender::Contender;
pub use report::{Machine, Report, page_with};
pub use suite::Suite;
pub use timing::{Clock, Plan};
pub use workload::Tolerance;

/// A failure ends one comparison, and is only ever printed.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
