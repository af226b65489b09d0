//! What surrounds a kernel: its WGSL, other crates, the environment, the heap and a failing device.

#[path = "../kernels/harness.rs"]
#[allow(dead_code, unused_macros, reason = "the kernel tests use the rest")]
mod harness;

mod allocation;
mod builds;
mod cross_crate;
mod environment;
mod exit;
mod lost_device;
mod memory;
mod printing;
mod process;
mod profile;
mod races;
#[cfg(target_os = "linux")]
mod staging;
mod tuning;
mod wgsl;
