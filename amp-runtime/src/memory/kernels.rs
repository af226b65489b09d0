//! What a launch does to a storage before and after its kernel runs.
//!
//! A device of `None` is the host. A region is lazy, since most launches never need it.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::storage::Storage;
use crate::backend::{Device, Region};
use crate::core::{Result, block};

impl Storage {
    pub(crate) fn units_in(&self, region: Region) -> Range<usize> {
        self.units_of(region.element.size, region.hull())
    }

    /// Makes the region current where a kernel will run, unless the kernel replaces the whole storage.
    #[inline]
    pub(crate) fn prepare(
        &self,
        device: Option<&dyn Device>,
        region: impl Fn() -> Region,
        replaced: bool,
    ) -> Result<()> {
        match device {
            _ if !self.is_tracked() && (device.is_none() || self.lives_on_device()) => Ok(()),
            None if replaced => Ok(()),
            None => block(self.fetch(self.units_in(region()), None)),
            Some(device) => {
                let replica = self.replica(device)?;
                if replaced { Ok(()) } else { block(self.send(replica, self.units_in(region()))) }
            }
        }
    }

    /// Notes that a kernel has written the region, which was prepared for it.
    ///
    /// # Safety
    /// Access to the region is exclusive.
    #[inline]
    pub(crate) unsafe fn commit(&self, device: Option<&dyn Device>, region: impl Fn() -> Region, replaced: bool) {
        if device.is_none() {
            self.readable.store(ptr::null_mut(), Relaxed);
        }
        if !self.is_tracked() {
            return;
        }
        let replica = device.and_then(|device| self.find_replica(device)).map(|replica| replica.index);
        match replica {
            // SAFETY: the caller vouches for it.
            Some(replica) => unsafe { self.changed_on_device(replica, self.units_in(region())) },
            None => self.changed_on_host(self.units_in(region())),
        }
        if replaced {
            self.clear_poison(replica.is_some(), replica);
        }
    }
}
