//! The accelerators, memory and launches of restrict-amp.
//!
//! The `amp` crate re-exports [`Accelerator`], [`accelerator()`], [`Error`] and [`Result`], and builds
//! its arrays and `parallel_for_each` on the hidden items here.
//!
//! Locks are taken in this order: a kernel's cache, an array's mirror, a device's printing, its state.
//! None is held while the user's code runs.

mod accelerator;
mod backend;
mod core;
mod cpu;
mod launch;
mod memory;
mod wgpu;

/// What shares devices and buffers with an application's own wgpu code.
pub mod interop {
    pub use wgpu;
}

pub use self::accelerator::{Accelerator, accelerator};
pub use self::core::completion::Completion;
pub use self::core::error::{Error, ErrorKind, Result};
pub use self::core::info::Info;
#[doc(hidden)]
pub use {
    self::backend::region::Region,
    self::core::{call::Call, completion::block, error::view::ViewError},
    self::cpu::span::{Span, run_heavy, run_span},
    self::cpu::thread_state::{
        ExecutionSpace, ReadingConstant, Shift, assume_unshifted, in_kernel, shift, skips_drops,
    },
    self::cpu::tile::{TileBlock, barrier, flat_local, run_tiles, tile_memory},
    self::launch::algorithms::{Promises, accelerator_in, unsuitable, written_array},
    self::launch::{launch, launch_with, placement::Placement},
    self::memory::{storage::Storage, transfer::Part},
    self::wgpu::{launch::dump::wgsl, precise::precise_for},
    amp_compiler::{Subject, describe},
};
