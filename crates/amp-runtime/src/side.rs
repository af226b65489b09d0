//! What natively compiled amp code needs to know of its thread: whether it runs in a kernel, and whether to drop.

use std::cell::Cell;

/// What [`SHIFT`] holds in host code.
const ON_HOST: u32 = u32::MAX;

thread_local! {
    /// 0 in a kernel's thread, unless that slides. It is the one way to reach the arrays inside a closure.
    ///
    /// A wider type would halve the number of floats that LLVM puts in a vector.
    static SHIFT: Cell<u32> = const { Cell::new(ON_HOST) };
    static READING_CONSTANT: Cell<bool> = const { Cell::new(false) };
}

/// `LocalKey::get` is not `#[inline]`. From another codegen unit, it can leave a call in a kernel's loop.
#[inline(always)]
fn raw_shift() -> u32 {
    SHIFT.try_with(Cell::get).unwrap_or(ON_HOST)
}

/// Whether this thread is running a kernel for the CPU accelerator. In a kernel's loop this folds to `true`.
#[inline(always)]
pub fn in_kernel() -> bool {
    raw_shift() != ON_HOST
}

/// What a kernel's thread must add to the last index of each element that it asks for. `None` in host code.
#[inline(always)]
pub fn shift() -> Option<usize> {
    let shift = raw_shift();
    if shift == ON_HOST { None } else { Some(shift as usize) }
}

/// The caller runs a kernel, and `shift` is below `u32::MAX`.
#[inline(always)]
pub(crate) fn set_shift(shift: u32) {
    SHIFT.set(shift);
}

/// Lets the next closure's read of its shift fold away. A loop that stores must say this on each trip.
///
/// # Safety
/// A launch is running this thread, and does not slide it.
#[inline(always)]
pub unsafe fn assume_unshifted() {
    // SAFETY: a span exists only within `Side::kernel`, and sliding leaves the shift at 0.
    unsafe { std::hint::assert_unchecked(raw_shift() == 0) };
}

/// While this lives, the thread runs a kernel's code or the host's.
pub struct Side(u32);

impl Side {
    pub(crate) fn kernel() -> Self {
        Self(SHIFT.replace(0))
    }

    /// For the `Display` and `Debug` that a kernel's message calls: they are host code on every accelerator.
    #[inline]
    pub fn host() -> Self {
        Self(SHIFT.replace(ON_HOST))
    }
}

impl Drop for Side {
    #[inline]
    fn drop(&mut self) {
        SHIFT.set(self.0);
    }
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
