//! The seam between the runtime and whatever runs kernels.
//!
//! A back end implements [`Backend`]. If it has memory of its own, it also implements [`Device`] and
//! [`DeviceMemory`]. The other modules here are what it is given: a compiled kernel, a launch and its arrays.
//! A back end decides nothing about placement or coherence, which are the same for all.

mod arguments;
mod array;
pub(crate) mod codec;
mod device;
mod dump;
mod kernel;
mod launch;
pub(crate) mod region;
mod shadow;
pub(crate) mod span;

use std::any::Any;

pub(crate) use self::arguments::Arguments;
pub(crate) use self::array::{Address, Array, Binding};
pub(crate) use self::device::{Device, DeviceFuture, DeviceMemory, Sink};
pub(crate) use self::kernel::Compiled;
pub(crate) use self::launch::{Launch, Waiver};
pub(crate) use self::region::Region;
pub(crate) use self::shadow::{Loan, Shadow};
pub(crate) use self::span::{Native, Span, Tiling};
use crate::core::{Error, Result};

/// What an [`Accelerator`](crate::Accelerator) is a handle to.
pub(crate) trait Backend: Any + Send + Sync {
    /// Its device, which the first call opens. `None` if kernels use host memory, and end before `launch` returns.
    fn device(&self) -> Result<Option<&dyn Device>>;

    /// Runs or queues a launch, and enters what it writes in the ledger of its memory.
    ///
    /// # Safety
    /// The domain is not empty. Its arrays are current in this back end's memory, and access to what it writes is
    /// exclusive. `native` is its kernel. Only a back end with a device is given a count that it has to apply.
    unsafe fn launch(&self, launch: &Launch<'static>, native: &Native) -> Result<()>;

    /// Enters in that ledger that what the launch writes has this fault, which the caller reports.
    fn poison(&self, launch: &Launch, fault: &Error);
}
