//! Arrays that share a buffer with the application's own wgpu code.

use std::any::type_name;

use amp_runtime::{Accelerator, Result, Storage, interop::wgpu};

use super::Array;
use crate::data::Element;
use crate::extent::Extent;

impl<T: Element, const N: usize> Array<T, N> {
    /// An array whose elements are the bytes of `buffer`, with no copy. See [`share_buffer`](Self::share_buffer)
    /// for what sharing means.
    ///
    /// # Errors
    /// Unless the buffer is the accelerator's, is unmapped, has the usages `STORAGE`, `COPY_SRC` and `COPY_DST`, has
    /// the size of the elements rounded up to 4 bytes, and is no other array's. An empty array needs room for one.
    ///
    /// ```
    /// use amp::prelude::*;
    /// use amp::wgpu::{BufferDescriptor, BufferUsages};
    ///
    /// let accelerator = amp::accelerator()?;
    /// if let Some((device, queue)) = accelerator.wgpu()? {
    ///     let usage = BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    ///     let buffer = device.create_buffer(&BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
    ///     let bytes = Array::<u8>::from_buffer(&accelerator, 4, buffer.clone())?;
    ///     queue.write_buffer(&buffer, 0, &[1, 2, 3, 4]);
    ///     assert_eq!(bytes.to_vec()?, [1, 2, 3, 4]);
    /// }
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn from_buffer(accelerator: &Accelerator, extent: impl Into<Extent<N>>, buffer: wgpu::Buffer) -> Result<Self> {
        const { assert!(1 <= N && N <= amp_syntax::MAX_RANK, "an `Array` has 1 to 6 axes") };
        let Extent(extent) = extent.into();
        Ok(Self::owning(extent, Storage::from_buffer(accelerator, T::TYPE, type_name::<T>(), &extent, buffer)?))
    }

    /// The buffer that holds the elements, in row-major order, for the application to read and write with no copy.
    /// It has the usages `STORAGE`, `COPY_SRC` and `COPY_DST`, and may end in padding. The first call waits for the array.
    ///
    /// From then on, work on the array is submitted at once, so it takes effect in order with the application's own
    /// submissions. Host code can't index the array, since its copy could go stale; every method that copies still works.
    /// To use the array after the buffer is destroyed is an error, and may lose the accelerator.
    ///
    /// # Errors
    /// If the array is on the CPU accelerator or depends on a fault, or `T` is not one that a view can
    /// [`cast`](crate::View::cast).
    pub fn share_buffer(&mut self) -> Result<wgpu::Buffer> {
        // SAFETY: the array is borrowed mutably.
        unsafe { self.storage().share_buffer(type_name::<T>()) }
    }
}
