//! What happens as the process exits.
//!
//! A device may hold faults that nobody has read. And lavapipe compiles on a thread of its own, which crashes if
//! `exit` tears LLVM down meanwhile. So each device's work is awaited first, but only for a while: it may never end.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Once, Weak, mpsc};
use std::thread;
use std::time::Duration;

use crate::gpu::Device;
use crate::{lock, profile, untold};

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
    if open.is_empty() {
        // Handlers run in reverse order, so this one comes before those that the driver has registered by now.
        atexit(on_exit);
    }
    open.retain(|known| known.strong_count() > 0);
    open.push(Arc::downgrade(device));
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
        untold::warn(format_args!("exiting while kernels are still running, so any fault in them goes unreported"));
    }
    untold::print_withheld();
    profile::print();
}
