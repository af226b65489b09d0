//! What natively compiled amp code needs to know of its thread: which overload to run, and whether to drop.

use std::cell::Cell;

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static READING_CONSTANT: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a kernel for the CPU accelerator.
#[inline]
pub fn in_kernel() -> bool {
    IN_KERNEL.get()
}

/// Whether an amp `drop` must do nothing. A fault ends a thread at once on a device, and so must on
/// the CPU, where a second panic would abort.
#[inline]
pub fn skips_drops() -> bool {
    READING_CONSTANT.get() || std::thread::panicking() && in_kernel()
}

/// While this lives, amp `drop`s do nothing: to read a constant makes a value that the user did not.
pub struct ReadingConstant(());

impl ReadingConstant {
    /// Starts reading.
    #[inline]
    pub fn begin() -> Self {
        READING_CONSTANT.set(true);
        Self(())
    }
}

impl Drop for ReadingConstant {
    #[inline]
    fn drop(&mut self) {
        READING_CONSTANT.set(false);
    }
}

/// Runs a kernel's code, which must not unwind past this.
pub(crate) fn as_kernel<T>(run: impl FnOnce() -> T) -> T {
    let outer = IN_KERNEL.replace(true);
    let result = run();
    IN_KERNEL.set(outer);
    result
}
