//! Where a launch enters the runtime.

use amp_syntax::Kernel;

use crate::accelerator::Accelerator;
use crate::backend::{Compiled, Launch, Native};
use crate::core::Result;
use crate::discovery;
use crate::launch::algorithms::{Promises, accelerator_in, bad_argument};
use crate::launch::placement::Placement;
use crate::launch::unpack::Captures;
use crate::wgpu::launch::preview;

/// Runs a kernel once for each index of `domain`, on the accelerator of its arrays unless it is told where.
///
/// Only the CPU accelerator calls `native`, which should hand its span to [`run_span`](crate::run_span).
///
/// # Safety
/// `describe` describes the kernel that `native` runs, with the rank of `domain`. `captures` points
/// to its captures, and each storage that they point to is alive. Access to each array or view that the
/// kernel writes is exclusive, as [`Storage`](crate::Storage) defines that.
pub unsafe fn launch(
    describe: fn() -> Kernel,
    captures: *const u8,
    domain: &[usize],
    placement: Placement,
    promises: Promises,
    native: &Native,
) -> Result<()> {
    let kernel = crate::launch::cache::compiled(describe)?;
    // SAFETY: the caller vouches for `captures`.
    let unpacked = unsafe { Captures::unpack(&kernel.program, captures, || describe().captures) };
    // SAFETY: as above, and the unpacked ones outlive the launch.
    let mut launch = unsafe { Launch::new(kernel, unpacked.as_ref().map_or(captures, Captures::as_ptr), domain)? };
    launch.is_independent = promises.independent;
    launch.waiver = promises.waiver;
    launch.overwritten = promises.overwritten;
    launch.count = placement.count.map_or(std::ptr::null(), |count| &count.array);
    let default;
    let accelerator = match placement.accelerator_for(&launch)? {
        Some(chosen) => chosen,
        None => {
            // A kernel for a device may take only the length of an array there, which does not bind it.
            // SAFETY: the caller vouches for `captures`.
            let captured = promises.is_device_only.then(|| unsafe { accelerator_in(describe().captures, captures) });
            default = captured.flatten().map_or_else(discovery::accelerator, Ok)?;
            &default
        }
    };
    if promises.is_device_only && accelerator.info().is_cpu {
        let kernel = launch.kernel.program.location;
        return Err(bad_argument(format!(
            "{kernel}: this kernel is only for a device; the arrays of an algorithm and of its closures must be on one accelerator"
        )));
    }
    let launch = Launch { jit: accelerator.jit(), ..launch };
    // SAFETY: the caller has exclusive access to what the kernel writes, and vouches for `native`.
    unsafe { crate::launch::run(&launch, accelerator, Accelerator::cpu, placement.count, native) }
}

/// Compiles a kernel afresh, and returns the WGSL that a device would run over `domain`.
///
/// # Safety
/// `captures` points to the captures of the kernel that `describe` describes, and their arrays are alive.
pub unsafe fn wgsl(describe: fn() -> Kernel, captures: *const u8, domain: &[usize]) -> Result<String> {
    let kernel = Compiled::new(describe)?;
    // SAFETY: the caller vouches for `captures`.
    let unpacked = unsafe { Captures::unpack(&kernel.program, captures, || describe().captures) };
    // SAFETY: as above, and the unpacked ones outlive the launch.
    let launch = unsafe { Launch::new(&kernel, unpacked.as_ref().map_or(captures, Captures::as_ptr), domain)? };
    Ok(preview::new_wgsl(&launch)?.expect("the kernel has had no earlier launch"))
}
