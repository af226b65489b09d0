//! The end of a device: when its accelerator is dropped, or the process exits.

use super::Device;
use crate::core::sync::lock;
use crate::core::{profile, unreported};

impl Device {
    /// Waits for the work whose end matters, and prints the faults that nobody has been told of. Later calls fail.
    pub fn close(&self) {
        // These first, in case the wait never ends.
        self.print_untold();
        let (has_records, submitted) = {
            let state = lock(&self.state);
            (!state.ledger.unsettled().is_empty(), state.batch.number - 1)
        };
        let was_working = self.context.health.check().is_ok();
        if has_records {
            let settled = self.settle_blocking();
            self.print_untold();
            if let (Err(error), true) = (settled, was_working) {
                unreported::warn(format_args!("the last kernels could not be checked for faults: {error}"));
            }
        } else if profile::is_on() {
            _ = self.finish();
        } else if self.context.software {
            _ = self.context.wait_for(submitted);
        }
        lock(&self.state).is_closed = true;
    }

    fn print_untold(&self) {
        let faults = lock(&self.state).ledger.untold();
        unreported::print(&faults);
    }
}

/// The application may keep the wgpu device, whose work then outlives ours.
impl Drop for Device {
    fn drop(&mut self) {
        self.close();
    }
}
