//! What happens as the process exits.
//!
//! A device may hold faults that nobody has read. And lavapipe compiles on a thread of its own, which crashes if
//! `exit` tears LLVM down meanwhile. So each device's work is awaited first, but only for a while: it may never end.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Weak, mpsc};
use std::thread;
use std::time::Duration;

use super::stderr;
use super::sync::lock;

/// How long the process waits for unfinished kernels.
const TIMEOUT: Duration = Duration::from_secs(5);

/// A device whose work the exit waits for.
pub(crate) trait Close: Send + Sync {
    /// Waits for the work whose end matters, and prints the faults that are still unreported. Later calls fail.
    fn close(&self);
}

static OPEN: Mutex<Vec<Weak<dyn Close>>> = Mutex::new(Vec::new());
static PRINTERS: Mutex<Vec<fn()>> = Mutex::new(Vec::new());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local!(static RUNS_EXIT: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

unsafe extern "C" {
    // SAFETY: this is its signature in every C library, and any such function may be passed.
    safe fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

/// Has the exit call `print` once the devices are closed. As with `atexit`, the last to be added runs first.
pub(crate) fn print_at_exit(print: fn()) {
    lock(&PRINTERS).push(print);
    atexit(on_exit);
}

/// Has the exit wait for a device that has just been opened.
pub(crate) fn close_at_exit(device: Weak<dyn Close>) {
    let mut open = lock(&OPEN);
    open.retain(|known| known.strong_count() > 0);
    open.push(device);
    overtake_driver();
}

/// Exit handlers run in reverse order, so this puts ours before those that the driver has registered by now.
pub(crate) fn overtake_driver() {
    atexit(on_exit);
}

/// Runs `on_exit` as the main thread's thread-locals are dropped, which is before every `atexit` handler. Being the
/// last handler is not enough, since LLVM registers more even while the process exits.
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

/// Returns `guard`, unless another thread is exiting the process. Then it unlocks and parks, to keep this thread
/// away from the driver: an error could only make it print or panic.
#[inline]
pub(crate) fn stop_if_exiting<T>(guard: MutexGuard<'_, T>) -> MutexGuard<'_, T> {
    if !IS_EXITING.load(SeqCst) || RUNS_EXIT.get() {
        return guard;
    }
    drop(guard);
    loop {
        thread::park();
    }
}

extern "C" fn on_exit() {
    RUNS_EXIT.set(true);
    if IS_EXITING.swap(true, SeqCst) {
        return;
    }
    let devices: Vec<_> = lock(&OPEN).iter().filter_map(Weak::upgrade).collect();
    let (done, closed) = mpsc::channel();
    // On a thread of its own, which can be abandoned if a kernel never ends.
    let close = move || {
        RUNS_EXIT.set(true);
        devices.iter().for_each(|device| device.close());
        std::mem::forget(devices);
        _ = done.send(());
    };
    if thread::Builder::new().name("amp exit".into()).spawn(close).is_ok() && closed.recv_timeout(TIMEOUT).is_err() {
        stderr::warn(format_args!("exiting while kernels are still running, so any fault in them goes unreported"));
    }
    let printers = lock(&PRINTERS).clone();
    printers.iter().rev().for_each(|print| print());
}
