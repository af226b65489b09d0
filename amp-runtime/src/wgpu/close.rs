//! The end of a device: when its accelerator is dropped, or the process exits.

use super::device::Device;
use crate::core::exit::Close;
use crate::core::{lock, profile, stderr, unreported};

impl Close for Device {
    fn close(&self) {
        // These first, in case the wait never ends.
        self.print_unreported();
        let has_records = !lock(&self.state).ledger.unresolved().is_empty();
        let submitted = lock(&self.state).batch.number - 1;
        let was_working = self.context.health.check().is_ok();
        if has_records {
            let resolved = self.resolve_blocking();
            self.print_unreported();
            if let (Err(error), true) = (resolved, was_working) {
                stderr::warn(format_args!("the last kernels could not be checked for faults: {error}"));
            }
        } else if profile::is_on() {
            _ = self.finish();
        } else if self.context.info.is_software {
            // Its threads would crash as the exit tears the driver down.
            _ = self.context.wait_for(submitted);
        }
        lock(&self.state).is_closed = true;
    }
}

impl Device {
    fn print_unreported(&self) {
        let faults = lock(&self.state).ledger.unreported();
        unreported::print(&faults);
    }
}

/// The application may keep the wgpu device, whose work then outlives ours.
impl Drop for Device {
    fn drop(&mut self) {
        self.close();
    }
}
