//! What a launch does to a storage before and after its kernel runs. A region of `None` is a whole array.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::storage::{Home, Storage};
use crate::accelerator::Backend;
use crate::backend::region::Region;
use crate::core::completion::block;
use crate::core::error::Result;
use crate::wgpu::memory::array::DeviceArray;

impl Storage {
    pub(crate) fn units_in(&self, region: Option<Region>) -> Range<usize> {
        region.map_or(0..self.units, |region| self.units_of(region.element.size, region.hull()))
    }

    /// Makes the region current on the backend, unless the kernel replaces the whole storage.
    #[inline]
    pub(crate) fn prepare(&self, on: Backend, region: impl Fn() -> Option<Region>, replaced: bool) -> Result<()> {
        match (on, &self.home) {
            (Backend::Cpu(_), _) | (_, Home::Device(_)) if !self.is_tracked() => Ok(()),
            (Backend::Cpu(_), _) if replaced => Ok(()),
            (Backend::Cpu(_), _) => block(self.fetch(self.units_in(region()), None)),
            (Backend::Device(device), _) => {
                let replica = self.replica(device)?;
                if replaced { Ok(()) } else { block(self.send(replica, self.units_in(region()))) }
            }
        }
    }

    /// Makes `units` current in a replica. A fault does not travel between accelerators, so it is reported.
    pub(super) async fn send(&self, replica: (usize, &DeviceArray), units: Range<usize>) -> Result<()> {
        self.with_cpu_ledger(|ledger| ledger.check(self.id)).transpose()?;
        if !self.can_upload(replica.0, units.clone()) {
            self.fetch(units.clone(), Some(replica.0)).await?;
        }
        self.upload(replica, units).await
    }

    /// Notes that a kernel has written the region, which was prepared for it.
    ///
    /// # Safety
    /// Access to the region is exclusive.
    #[inline]
    pub(crate) unsafe fn commit(&self, on: Backend, region: impl Fn() -> Option<Region>, replaced: bool) {
        if matches!(on, Backend::Cpu(_)) {
            self.readable.store(ptr::null_mut(), Relaxed);
        }
        if !self.is_tracked() {
            return;
        }
        let replica = match on {
            Backend::Cpu(_) => None,
            Backend::Device(device) => self.find_replica(device).map(|(k, _)| k),
        };
        match replica {
            // SAFETY: the caller vouches for it.
            Some(replica) => unsafe { self.changed_on_device(replica, self.units_in(region())) },
            None => self.changed_on_host(self.units_in(region())),
        }
        if replaced {
            self.heal(replica.is_some(), replica);
        }
    }
}
