//! What a back end with memory of its own provides. A call that waits for the device's work returns a future.

use std::any::Any;
use std::ops::Range;
use std::pin::Pin;

use amp_syntax::Type;

use super::codec::Encoded;
use super::region::Region;
use crate::core::{ArrayId, Result};

/// A wait for a device. It blocks or wakes its task, as its [`Caller`](crate::core::completion::Caller) asks.
pub(crate) type DeviceFuture<'a> = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

/// Takes some downloaded elements: their positions, and their bytes in the device's layout.
pub(crate) type Sink<'a> = dyn FnMut(Range<usize>, Encoded<'_>) + Send + 'a;

/// A queue of work with its own memory, and its own ledger of faults.
pub(crate) trait Device: Send + Sync {
    /// A number that no other device has had.
    fn id(&self) -> u64;

    /// Zeroed memory for `len` elements of the array `id`.
    fn allocate(&self, id: ArrayId, element: &'static Type, len: usize) -> Result<Box<dyn DeviceMemory>>;

    /// Memory for a temporary array. Its elements are valid, but may be left from an earlier one, as may its id.
    fn allocate_scratch(&self, element: &'static Type, len: usize) -> Result<Box<dyn DeviceMemory>>;

    /// What to await before an upload, if the host is so far ahead that the upload might block.
    fn backpressure(&self) -> Option<DeviceFuture<'_>>;

    /// Starts the work that is queued.
    fn flush(&self) -> Result<()>;

    /// Waits for all work so far, and reports a fault that the calling thread launched and that is still unreported.
    fn wait(&self) -> DeviceFuture<'_>;
}

/// One array's memory on one device. Transfers take effect in order with that device's launches.
pub(crate) trait DeviceMemory: Any + Send + Sync {
    fn device(&self) -> &dyn Device;

    /// Its name in the device's ledger.
    fn id(&self) -> ArrayId;

    /// Overwrites the elements in `range`.
    ///
    /// # Safety
    /// `elements` points to `range.len()` initialised values of `element`.
    unsafe fn upload(&self, element: &'static Type, elements: *const u8, range: Range<usize>) -> Result<()>;

    /// Sets all `len` elements to `value`.
    ///
    /// # Safety
    /// `value` points to an initialised value of `element`.
    unsafe fn fill(&self, element: &'static Type, value: *const u8, len: usize) -> Result<()>;

    /// Waits for the elements in `range`, and gives them to `sink` in order. Fails if the array is poisoned.
    fn download<'a>(&'a self, element: &'static Type, range: Range<usize>, sink: &'a mut Sink) -> DeviceFuture<'a>;

    /// Copies a region to one of the same shape and element on the same device, which inherits any poison.
    /// `replaces` is true if `to` is all of `other`.
    fn copy_to(&self, from: &Region, other: &dyn DeviceMemory, to: &Region, replaces: bool) -> Result<()>;

    /// Whether the application's own code may write it, so that no replica can be trusted.
    fn is_shared(&self) -> bool;

    fn clear_poison(&self);

    /// Whether it is known to be poisoned, by a fault that has been reported.
    fn has_reported_fault(&self) -> bool;

    /// Drops memory that was allocated twice for one array, and leaves that array's entry in the ledger.
    fn drop_duplicate(self: Box<Self>);
}
