//! Sharing devices and buffers with an application's own wgpu code.

use amp_syntax::Type;
pub use wgpu;

use crate::accelerator::Accelerator;
use crate::core::{Error, Result, block, size_of_extent};
use crate::memory::storage::Storage;
use crate::wgpu::Adapter;
use crate::wgpu::memory::array::DeviceArray;
use crate::wgpu::memory::sharing::cannot_share;

impl Accelerator {
    /// Adopts the application's device, so that arrays can share buffers with its own wgpu code.
    ///
    /// Kernels get the features and limits that it was opened with. Its handlers of errors and of loss stay as
    /// they are. Each call makes a distinct accelerator, which is not in [`all`](Self::all).
    ///
    /// # Errors
    /// If the queue is another device's, a limit on computing is below [`wgpu::Limits::downlevel_defaults`], or the
    /// driver is known to give wrong answers.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        Adapter::adopt(device, queue)
    }

    /// Its wgpu device and queue, or `None` for the CPU. An uncaptured error on a device that this library opened
    /// loses the accelerator.
    ///
    /// # Errors
    /// If the device can't be opened.
    pub fn wgpu(&self) -> Result<Option<(wgpu::Device, wgpu::Queue)>> {
        Ok(Adapter::device_of(self)?.map(|device| (device.context.raw.clone(), device.context.queue.clone())))
    }

    /// For tests: a new device on this adapter, with wgpu's default limits and no optional features.
    /// `None` for the CPU.
    #[doc(hidden)]
    pub fn with_default_limits(&self) -> Option<Self> {
        Adapter::of(self)?.with_default_limits()
    }

    /// For tests: loses the device, as a driver's reset would.
    #[doc(hidden)]
    pub fn lose_device(&self) {
        if let Ok(Some(device)) = Adapter::device_of(self) {
            _ = device.locked(|context, _| {
                context.raw.destroy();
                Ok(())
            });
        }
    }

    /// For reports: what probing the driver has shown.
    #[doc(hidden)]
    pub fn describe_driver(&self) -> Result<String> {
        let Some(device) = Adapter::device_of(self)? else { return Ok(String::new()) };
        Ok(format!("{:?}, with {:?}", device.context.driver(), device.context.float_controls))
    }
}

impl Storage {
    /// An array whose elements are the bytes of `buffer`. `name` is the element's.
    pub fn from_buffer(
        accelerator: &Accelerator,
        element: &'static Type,
        name: &str,
        extent: &[usize],
        buffer: wgpu::Buffer,
    ) -> Result<Self> {
        expect_plain(element, name)?;
        let device = Adapter::device_of(accelerator)?.ok_or_else(no_buffers)?;
        let memory = DeviceArray::adopt(device, element, size_of_extent(extent)?, buffer)?;
        Ok(Self::on_device(accelerator.clone(), Box::new(memory), element, extent))
    }

    /// Its buffer, which from now on is the only copy of its elements. `name` is the element's.
    ///
    /// # Safety
    /// Access to all of it is exclusive.
    pub unsafe fn share_buffer(&self, name: &str) -> Result<wgpu::Buffer> {
        expect_plain(self.array.element, name)?;
        let home = self.home_replica().ok_or_else(no_buffers)?;
        if !home.memory.is_shared() {
            // SAFETY: the caller has exclusive access.
            block(unsafe { self.make_only_replica(home) })?;
        }
        DeviceArray::of(home.memory).ok_or_else(no_buffers)?.share()
    }
}

/// The application may store any bits, and knows only the host's layout.
fn expect_plain(element: &Type, name: &str) -> Result<()> {
    if element.is_plain_bytes() {
        return Ok(());
    }
    let needed = "fixed-size numbers, or arrays or `#[repr(C)]` structs of them with no padding";
    Err(cannot_share(format!("the element is `{name}`, but it must be {needed}")))
}

fn no_buffers() -> Error {
    cannot_share("the CPU accelerator has no wgpu buffers".into())
}
