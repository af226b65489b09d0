//! What the library's algorithms need to know of a closure, and can promise of a launch.

use amp_syntax::{Kernel, Kind as Part, Type};

use super::cache;
use crate::accelerator::Accelerator;
use crate::backend::Waiver;
use crate::core::{ArrayId, Error, Result};
use crate::memory::storage::Storage;

/// What holds of a launch, though no proof shows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promises {
    pub(crate) independent: bool,
    pub(crate) overwritten: Option<ArrayId>,
    pub(crate) is_device_only: bool,
    pub(crate) waiver: Waiver,
}

impl Promises {
    /// Unless it faults, the launch writes a view of `len` elements of `storage`, and reads none of them.
    #[must_use]
    pub fn overwriting(self, storage: &Storage, element: &Type, len: usize) -> Self {
        Self { overwritten: storage.array.is_filled_by(element, len).then(|| storage.id()), ..self }
    }

    /// The kernel has no native code.
    #[must_use]
    pub fn device_only(self) -> Self {
        Self { is_device_only: true, ..self }
    }

    /// Lets the CPU accelerator use all its cores.
    ///
    /// # Safety
    /// In each launch that is given the result, no thread uses an element that another writes.
    #[must_use]
    pub unsafe fn independent(self) -> Self {
        Self { independent: true, waiver: Waiver::All, ..self }
    }

    /// No race is looked for.
    #[must_use]
    pub fn allowing_races(self) -> Self {
        Self { waiver: Waiver::All, ..self }
    }

    /// None is looked for in memory that only a library's code writes.
    #[must_use]
    pub fn trusting_library(self) -> Self {
        Self { waiver: self.waiver.max(Waiver::Library), ..self }
    }
}

/// The error for arguments that an algorithm or a view can't take. Its kind is [`InvalidInput`](crate::ErrorKind::InvalidInput).
#[cold]
pub fn bad_argument(message: String) -> Error {
    Error::invalid(message)
}

/// The name of an array that the kernel may write, if there is one.
pub fn written_array(describe: fn() -> Kernel) -> Result<Option<&'static str>> {
    let buffers = &cache::compiled(describe)?.program.buffers;
    Ok(buffers.iter().find(|buffer| buffer.written).map(|buffer| buffer.name.as_str()))
}

/// The accelerator of the first array in a value, such as a closure's captures.
///
/// # Safety
/// `value` points to a `ty`, and each storage that it points to is alive.
pub unsafe fn accelerator_in(ty: &Type, value: *const u8) -> Option<Accelerator> {
    let mut found = None;
    // SAFETY: the caller vouches for the value and its storages.
    unsafe {
        ty.walk(value, &mut |part, address| {
            if let (Part::Buffer(..), None) = (part.kind, &found) {
                found = address.cast::<*const Storage>().read().as_ref().and_then(Storage::accelerator).cloned();
            }
            part.holds_buffer()
        });
    }
    found
}
