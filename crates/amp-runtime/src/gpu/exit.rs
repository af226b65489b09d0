//! Waits for a software adapter's work when a thread that gave it some ends, or the accelerator is dropped.
//!
//! Lavapipe compiles on a thread of its own, and crashes if `exit` tears LLVM down meanwhile. glibc
//! runs the exiting thread's thread-local destructors before that, also under `process::exit`.
//! The profile needs the same wait on any adapter, for the times of the last launches.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::Device;
use crate::profile;

struct Used(Weak<Device>);

thread_local! {
    static USED: RefCell<Vec<Used>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn wait_at_thread_exit(device: &Arc<Device>) {
    if device.must_wait_for_exit() {
        _ = USED.try_with(|used| {
            let mut used = used.borrow_mut();
            if used.iter().all(|known| known.0.as_ptr() != Arc::as_ptr(device)) {
                used.retain(|known| known.0.strong_count() > 0);
                used.push(Used(Arc::downgrade(device)));
            }
        });
    }
}

impl Drop for Used {
    fn drop(&mut self) {
        self.0.upgrade().inspect(|device| device.wait_for_exit());
    }
}

/// The application may keep the wgpu device, whose work then outlives ours.
impl Drop for Device {
    fn drop(&mut self) {
        if self.must_wait_for_exit() {
            self.wait_for_exit();
        }
    }
}

impl Device {
    fn must_wait_for_exit(&self) -> bool {
        // On Windows a thread's destructors hold the loader's lock, where waiting can deadlock.
        cfg!(target_os = "linux") && (self.context.software || profile::is_on())
    }

    fn wait_for_exit(&self) {
        _ = match profile::is_on() {
            true => self.finish(),
            false => self.locked(|_, state| Ok(state.batch.number - 1)).and_then(|last| self.context.wait_for(last)),
        };
    }
}
