//! amp on drivers and targets that differ from this machine's. Most of these run behind `tests/mock-vulkan`.
#![cfg(target_os = "linux")]

#[path = "../../../kernels/harness.rs"]
#[allow(dead_code, unused_macros, reason = "the kernel tests use the rest")]
mod harness;
#[path = "../../../system/process.rs"]
mod process;

mod batches;
mod killed_work;
mod lanes;
mod mock;
mod no_coroutines;
mod quirks;
mod raw;
