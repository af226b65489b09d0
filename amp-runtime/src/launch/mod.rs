//! What every launch does, whichever back end runs it.

pub(crate) mod algorithms;
pub(crate) mod cache;
mod captures;
mod count;
pub(crate) mod placement;
mod races;
pub(crate) mod unpack;

use crate::accelerator::Accelerator;
use crate::backend::{Launch, Native};
use crate::core::{Error, Result};
use crate::memory::storage::Storage;

/// Checks the launch against the accelerator, brings its arrays there, and runs or queues it.
///
/// # Safety
/// Access to what the kernel writes is exclusive, and `native` is that kernel. `count` is the launch's.
#[inline]
pub(crate) unsafe fn run(
    launch: &Launch<'static>,
    accelerator: &Accelerator,
    cpu: fn() -> Accelerator,
    count: Option<&Storage>,
    native: &Native,
) -> Result<()> {
    let device = accelerator.device()?;
    check_tile(launch, accelerator)?;
    if launch.threads == 0 {
        // There is no dispatch to check the count, so wait for it here.
        return count.map_or(Ok(()), |count| count::read(launch, count).map(drop));
    }
    if let Some(count) = count {
        count.prepare(device, || count.array.region(), false)?;
    }
    // SAFETY: the domain is not empty, `with_arrays_on` makes the arrays current, and the caller vouches for the rest.
    unsafe {
        let on_device = count.filter(|_| device.is_some());
        let start =
            |launch: &Launch<'static>| races::run(races::Ready { launch, accelerator, cpu, count: on_device, native });
        captures::with_arrays_on(device, launch, || match count {
            Some(count) if device.is_none() => count::apply(launch, count)?.as_ref().map_or(Ok(()), start),
            _ => start(launch),
        })
    }
}

/// Refuses a tile that is too large, or that does not divide the domain.
fn check_tile(launch: &Launch, accelerator: &Accelerator) -> Result<()> {
    let program = &launch.kernel.program;
    let Some(tile) = program.tile else { return Ok(()) };
    let kernel = program.location;
    let as_written = |axes: &[usize]| Vec::from_iter(axes[..launch.kernel.rank].iter().rev().copied());
    let padded = |axis: usize| launch.domain[axis].checked_next_multiple_of(tile[axis]);
    let threads: usize = tile.iter().product();
    let limit = accelerator.info().max_tile_threads;
    if threads > limit {
        let name = accelerator.name();
        Err(Error::unsupported(format!(
            "{kernel}: the tile has {threads} threads but the limit of {name} is {limit}; use a smaller tile"
        )))
    } else if (0..3).any(|axis| padded(axis).is_none()) {
        Err(Error::extent_overflow(&as_written(&launch.domain)))
    } else if (0..3).any(|axis| padded(axis) != Some(launch.domain[axis])) {
        let [tile, extent] = [tile, launch.domain].map(|axes| as_written(&axes));
        Err(Error::invalid(format!(
            "{kernel}: the tile {tile:?} does not divide the extent {extent:?}; add `.pad()` to round the extent up \
             and guard the extra threads, or `.truncate()` to round it down"
        )))
    } else {
        Ok(())
    }
}
