//! Applies the count of a `limited_by` domain on the host. A device applies it by itself, so that nothing waits.

use amp_syntax::Scalar;

use crate::backend::{Launch, Region};
use crate::core::{Error, Poison, Result, block, ledger};
use crate::memory::storage::Storage;

/// The launch with its first axis cut to the count, or `None` if no thread is left.
///
/// A poisoned count, or one that is too large, poisons what the kernel would have written.
pub(super) fn apply<'k>(launch: &Launch<'k>, count: &Storage) -> Result<Option<Launch<'k>>> {
    let poison = |error: &Error| ledger::of_host().propagate(&Poison::reported(error), launch.accesses());
    Ok(cut(launch, read(launch, count).inspect_err(poison)?))
}

/// The launch with this length on its first axis.
pub(super) fn cut<'k>(launch: &Launch<'k>, len: usize) -> Option<Launch<'k>> {
    let (axis, scale) = launch.counted_axis();
    // A tile runs whole, and the bound is a multiple of it.
    let len = len.next_multiple_of(launch.kernel.program.tile.map_or(1, |tile| tile[axis]));
    let mut counted = *launch;
    counted.sides[launch.kernel.rank - 1] = len;
    counted.domain[axis] = len * scale;
    counted.threads = counted.domain.iter().product();
    (len > 0).then_some(counted)
}

/// Waits for the count, and checks it against the domain.
pub(super) fn read(launch: &Launch, count: &Storage) -> Result<usize> {
    let mut value = 0u32;
    // SAFETY: a count is one `u32`, which the launch has borrowed.
    block(unsafe { count.part(Region::run(Scalar::U32.as_type(), 0..1)).read(&raw mut value) })?;
    if value as usize > launch.bound() {
        return Err(Error::count_too_large(launch.kernel.program.location, value, launch.bound()));
    }
    Ok(value as usize)
}
