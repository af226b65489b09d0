//! The accelerators, memory and launches of restrict-amp.
//!
//! The `amp` crate re-exports [`Accelerator`], [`accelerator()`], [`Error`] and [`Result`], and builds
//! its arrays and `parallel_for_each` on the hidden items here.
//!
//! Each module uses only those in the rows above it:
//!
//! | Module | Its job |
//! |---|---|
//! | `core` | errors, the ledger of faults, completions, the profile and the exit |
//! | `backend` | the traits that a back end implements, and what it is given |
//! | `accelerator` | the public handle to a back end |
//! | `memory` | storages, their replicas, and the transfers that keep those coherent |
//! | `launch` | the cache of kernels, where a launch runs, how its arrays get there, and its check for races |
//! | `cpu`, `wgpu` | the back ends, which don't know each other |
//! | `discovery`, `interop` | the accelerators of this machine and the default one; sharing with wgpu code |
//! | `entry` | the functions that launch a kernel |
//!
//! Locks are taken in this order: a kernel's cache, a storage's state, a device's printing, the device's state.
//! None is held while the user's code runs.

mod accelerator;
mod backend;
mod core;
mod cpu;
mod discovery;
mod entry;
#[doc(hidden)]
pub mod interop;
mod launch;
mod memory;
mod wgpu;

pub use self::accelerator::Accelerator;
pub use self::core::call::Call;
pub use self::core::completion::Completion;
pub use self::core::error::{Error, ErrorKind, Result};
pub use self::core::info::Info;
pub use self::core::jit::Jit;
pub use self::core::tuning::Tuning;
pub use self::cpu::team::share;
pub use self::discovery::accelerator;
pub use self::launch::algorithms::bad_argument;
#[doc(hidden)]
pub use {
    self::backend::{region::Region, span::Span},
    self::core::completion::block,
    self::cpu::span::{run_heavy, run_span},
    self::cpu::thread_state::{
        ExecutionSpace, ReadingConstant, Shift, assume_unshifted, in_kernel, shift, skips_drops,
    },
    self::cpu::tile::{TileBlock, barrier, flat_local, run_tiles, tile_memory},
    self::entry::{launch, wgsl},
    self::launch::algorithms::{Promises, accelerator_in, written_array},
    self::launch::placement::Placement,
    self::memory::{storage::Storage, transfer::Part},
    self::wgpu::precise::precise_for,
    amp_compiler::{Subject, describe},
};
