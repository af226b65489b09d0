//! Arrays whose buffer the application's own wgpu code uses too.

use amp_syntax::Type;

use super::storage::{Home, Storage, next_id};
use crate::accelerator::{Accelerator, Backend};
use crate::core::completion::block;
use crate::core::error::{Cause, Error, Result};
use crate::wgpu::memory::array::DeviceArray;

impl Storage {
    /// An array whose elements are the bytes of `buffer`. `name` is the element's.
    pub fn from_buffer(
        accelerator: &Accelerator,
        (element, name): (&'static Type, &str),
        extent: &[usize],
        buffer: wgpu::Buffer,
    ) -> Result<Self> {
        expect_plain(element, name)?;
        let Backend::Device(device) = accelerator.backend()? else { return Err(on_cpu()) };
        let array = DeviceArray::adopt(device, next_id(), element, Self::len_of(extent)?, buffer)?;
        Ok(Self::holding(accelerator.clone(), array, element, extent))
    }

    /// Its buffer, which from now on is the only copy of its elements. `name` is the element's.
    ///
    /// # Safety
    /// Access to all of it is exclusive.
    pub unsafe fn share_buffer(&self, name: &str) -> Result<wgpu::Buffer> {
        expect_plain(self.element, name)?;
        let (Home::Device(_), Some(array)) = (&self.home, self.replicas().next()) else { return Err(on_cpu()) };
        if !array.is_shared() {
            block(self.upload((0, array), 0..self.units))?;
            // SAFETY: the caller has exclusive access.
            unsafe { self.changed_on_device(0, 0..self.units) };
            block(array.download(self.element, 0..0, |_, _| {}))?;
        }
        array.share()
    }

    /// Refuses a copy on the host, if the application could make that stale.
    pub(super) fn expect_unshared(&self) -> Result<()> {
        if self.units > 0 && self.replicas().any(DeviceArray::is_shared) {
            Err(Cause::IndexedShared.into())
        } else {
            Ok(())
        }
    }
}

/// The application may store any bits, and knows only the host's layout.
fn expect_plain(element: &Type, name: &str) -> Result<()> {
    if element.is_plain_bytes() {
        return Ok(());
    }
    let needed = "fixed-size numbers, or arrays or `#[repr(C)]` structs of them with no padding";
    Err(Cause::Unshareable(format!("the element is `{name}`, but it must be {needed}")).into())
}

fn on_cpu() -> Error {
    Cause::Unshareable("the CPU accelerator has no wgpu buffers".into()).into()
}
