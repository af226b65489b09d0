//! The accelerators, memory and launches of restrict-amp.
//!
//! The `amp` crate re-exports [`Accelerator`], [`accelerator()`], [`Error`] and [`Result`], and builds
//! its arrays and `parallel_for_each` on the hidden items here.
//!
//! Locks are taken in this order: a kernel's cache, an array's mirror, a device's printing, its state.
//! None is held while the user's code runs.

mod accelerator;
mod algorithms;
mod call;
mod captured;
mod completion;
mod cpu;
mod crew;
mod dump;
mod error;
mod exit;
mod gpu;
mod host;
mod info;
mod kernel;
mod launch;
mod ledger;
mod misfit;
mod panics;
mod placement;
mod profile;
mod races;
mod side;
mod span;
#[cfg_attr(not(has_coroutines), path = "no_stacks.rs")]
mod stacks;
mod storage;
mod tile;
mod untold;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use accelerator::{Accelerator, accelerator};
pub use completion::Completion;
pub use error::{Error, ErrorKind, Result};
pub use info::Info;
pub use wgpu;
#[doc(hidden)]
pub use {
    algorithms::{Promises, accelerator_in, unsuitable, written_array},
    amp_compiler::{Subject, describe},
    call::Call,
    completion::block,
    dump::wgsl,
    gpu::precise_for,
    launch::{launch, launch_with},
    misfit::Misfit,
    placement::Placement,
    side::{ReadingConstant, Shift, Side, assume_unshifted, in_kernel, shift, skips_drops},
    span::{Span, run_heavy, run_span},
    storage::{Part, Region, Storage},
    tile::{TileBlock, barrier, flat_local, run_tiles, tile_memory},
};

/// Locks without regard to poison: a panic is reported where it is caught, not by each later caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sizes as the device orders them: the last axis first, and 1 for an axis that is missing. The third
/// counts through all that are left.
fn device_axes(extent: &[usize]) -> [usize; 3] {
    let mut lengths = extent.iter().rev().copied();
    [lengths.next().unwrap_or(1), lengths.next().unwrap_or(1), lengths.fold(1, usize::saturating_mul)]
}

/// The lengths of `extent` with the last axis first, and 1 for an axis that is missing.
fn sides_of(extent: &[usize]) -> [usize; amp_syntax::MAX_RANK] {
    std::array::from_fn(|axis| extent.iter().rev().nth(axis).copied().unwrap_or(1))
}

/// How many positions `extent` has, unless that overflows.
fn checked_size(extent: &[usize]) -> Option<usize> {
    if extent.contains(&0) { Some(0) } else { extent.iter().try_fold(1, |size: usize, &len| size.checked_mul(len)) }
}
