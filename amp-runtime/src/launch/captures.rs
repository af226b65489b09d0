//! Brings the arrays and views that a kernel has captured to where it runs, and records what it has written.

use crate::backend::{Binding, Device, Launch, Region};
use crate::core::{ErrorKind, Result};
use crate::memory::storage::Storage;

/// Each of the launch's bindings, with the storage that its array belongs to.
pub(super) fn storages<'a>(launch: &'a Launch) -> impl Iterator<Item = (Binding<'a>, &'a Storage)> {
    // SAFETY: the compiler found a pointer to a storage at this offset, and the storage outlives the launch.
    let storage = |offset| unsafe { &*launch.captures.add(offset).cast::<*const Storage>().read() };
    launch.bindings().map(move |binding| (binding, storage(binding.buffer.offset)))
}

/// Calls `run` once the launch's arrays are current on `device`, or on the host if that is `None`.
///
/// # Safety
/// Access to what the kernel writes is exclusive.
pub(super) unsafe fn with_arrays_on(
    device: Option<&dyn Device>,
    launch: &Launch,
    run: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let prepared = storages(launch)
        .try_for_each(|(binding, storage)| storage.prepare(device, || binding.region(), launch.replaces(&binding)));
    let is_prepared = prepared.is_ok();
    let outcome = prepared.and_then(|()| run());
    let has_run = outcome.as_ref().map_or_else(|error| is_prepared && error.kind() == ErrorKind::Fault, |()| true);
    for (binding, storage) in storages(launch) {
        if let Err(error) = &outcome {
            storage.note_failure(error);
        }
        let buffer = binding.buffer;
        if has_run && (buffer.written || buffer.poisons) {
            // A kernel that always panics before its stores changes no element, but still poisons the array.
            let region = || if buffer.written { binding.region() } else { Region::run(buffer.element, 0..0) };
            // SAFETY: the caller has exclusive access to what the kernel writes.
            unsafe { storage.commit(device, region, launch.replaces(&binding)) };
        }
    }
    outcome
}
