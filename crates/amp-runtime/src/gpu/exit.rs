//! Makes a thread wait, as it ends, for the work that it gave a software adapter.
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
    // On Windows such destructors hold the loader's lock, where waiting can deadlock.
    if cfg!(target_os = "linux") && (device.context.software || profile::is_on()) {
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
        if let Some(device) = self.0.upgrade() {
            _ = match profile::is_on() {
                true => device.finish(),
                false => {
                    device.locked(|_, state| Ok(state.batch.number - 1)).and_then(|last| device.context.wait_for(last))
                }
            };
        }
    }
}
