//! What happens as the process exits.
//!
//! A device may hold faults that nobody has read. And lavapipe compiles on a thread of its own, which crashes if
//! `exit` tears LLVM down meanwhile. So each device's work is awaited first, but only for a while: it may never end.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Once, Weak, mpsc};
use std::thread;
use std::time::Duration;

use super::sync::lock;
use super::{profile, unreported};
use crate::wgpu::Device;

/// How long the process waits for unfinished kernels.
const PATIENCE: Duration = Duration::from_secs(5);

static OPEN: Mutex<Vec<Weak<Device>>> = Mutex::new(Vec::new());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local!(static SEES_TO_EXIT: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

unsafe extern "C" {
    // SAFETY: this is its signature in every C library, and any such function may be passed.
    safe fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

/// Has the exit print the profile and any untold faults.
pub(crate) fn watch() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| _ = atexit(on_exit));
}

/// Has the exit wait for a device that has just been opened.
pub(crate) fn watch_device(device: &Arc<Device>) {
    let mut open = lock(&OPEN);
    open.retain(|known| known.strong_count() > 0);
    open.push(Arc::downgrade(device));
    overtake_driver();
}

/// Exit handlers run in reverse order, so this puts ours before those that the driver has registered by now.
pub(crate) fn overtake_driver() {
    atexit(on_exit);
}

/// LLVM registers handlers even while the process exits. Only the exiting thread's thread-locals are dropped before them all.
#[cfg(target_os = "linux")]
mod main_thread {
    struct Hook;

    impl Drop for Hook {
        fn drop(&mut self) {
            // Another thread may have loaded this library, and its end is not the process's.
            let is_main = || {
                std::fs::read_link("/proc/thread-self").is_ok_and(|task| task.ends_with(std::process::id().to_string()))
            };
            if !super::lock(&super::OPEN).is_empty() && is_main() {
                super::on_exit();
            }
        }
    }

    thread_local!(static HOOK: Hook = const { Hook });

    extern "C" fn install() {
        HOOK.with(|_| ());
    }

    // SAFETY: the loader calls each function in this section once, before `main`, and this one needs nothing of std's set-up.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static INSTALL: extern "C" fn() = install;
}

/// Whether the exit has begun, and another thread sees to it.
#[inline]
pub(crate) fn bars_this_thread() -> bool {
    IS_EXITING.load(SeqCst) && !SEES_TO_EXIT.get()
}

/// Keeps a thread away from the driver for the rest of the process. An error could only make it print or panic.
pub(crate) fn stop_this_thread() -> ! {
    loop {
        thread::park();
    }
}

extern "C" fn on_exit() {
    SEES_TO_EXIT.set(true);
    if IS_EXITING.swap(true, SeqCst) {
        return;
    }
    let devices: Vec<_> = lock(&OPEN).iter().filter_map(Weak::upgrade).collect();
    let (done, closed) = mpsc::channel();
    // On a thread that can be abandoned.
    let close = move || {
        SEES_TO_EXIT.set(true);
        devices.iter().for_each(|device| device.close());
        std::mem::forget(devices);
        _ = done.send(());
    };
    if thread::Builder::new().name("amp exit".into()).spawn(close).is_ok() && closed.recv_timeout(PATIENCE).is_err() {
        unreported::warn(format_args!("exiting while kernels are still running, so any fault in them goes unreported"));
    }
    unreported::print_withheld();
    profile::print();
}
