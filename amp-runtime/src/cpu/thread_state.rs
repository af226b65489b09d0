//! What natively compiled amp code needs to know of its thread: whether it runs in a kernel, and whether to drop.

use std::cell::Cell;

/// What a kernel's thread adds to the last index of each element that it asks for. It is 0 unless the thread slides.
///
/// A wider type would halve the number of floats that LLVM puts in a vector.
#[derive(Clone, Copy)]
pub struct Shift {
    by: u32,
    most: u32,
}

impl Shift {
    /// That of a thread that does not slide.
    pub const NONE: Self = Self { by: 0, most: 0 };
    const ON_HOST: Self = Self { by: u32::MAX, most: u32::MAX };

    /// How much to add.
    #[inline(always)]
    pub fn by(self) -> usize {
        self.by as usize
    }

    /// The most that any thread of this run adds. A check against that is the same for them all, and so leaves the loop.
    #[inline(always)]
    pub fn most(self) -> usize {
        self.most as usize
    }
}

thread_local! {
    /// A thread-local, since the runtime has no other way to reach the arrays inside a closure.
    static SHIFT: Cell<Shift> = const { Cell::new(Shift::ON_HOST) };
    static READING_CONSTANT: Cell<bool> = const { Cell::new(false) };
}

/// `LocalKey::get` is not `#[inline]`. From another codegen unit, it can leave a call in a kernel's loop.
#[inline(always)]
fn raw_shift() -> Shift {
    SHIFT.try_with(Cell::get).unwrap_or(Shift::ON_HOST)
}

/// Whether this thread is running a kernel for the CPU accelerator. In a kernel's loop this folds to `true`.
#[inline(always)]
pub fn in_kernel() -> bool {
    shift().is_some()
}

/// This thread's shift. `None` in host code.
#[inline(always)]
pub fn shift() -> Option<Shift> {
    let shift = raw_shift();
    if shift.by == Shift::ON_HOST.by { None } else { Some(shift) }
}

/// Calls `run` under each shift below `len`. The caller runs a kernel.
#[inline(always)]
pub(crate) fn for_each_shift(len: u32, mut run: impl FnMut(usize)) {
    let most = len.saturating_sub(1);
    SHIFT.set(Shift { by: 0, most });
    for by in 0..len {
        // SAFETY: each call leaves the shift as it found it, and nothing else refers to the cell. With a store of `most`
        // too, LLVM would leave the bounds checks in the loop.
        unsafe {
            std::hint::assert_unchecked(raw_shift().most == most);
            _ = SHIFT.try_with(|shift| (*shift.as_ptr()).by = by);
        }
        run(by as usize);
    }
    SHIFT.set(Shift::NONE);
}

/// Lets the next closure's read of its shift fold away. A loop that stores must say this on each trip.
///
/// # Safety
/// A launch is running this thread, and does not slide it.
#[inline(always)]
pub unsafe fn assume_unshifted() {
    let Shift { by, most } = raw_shift();
    // SAFETY: a span exists only within `ExecutionSpace::kernel`, and sliding leaves the shift at 0.
    unsafe {
        std::hint::assert_unchecked(by == 0);
        std::hint::assert_unchecked(most == 0);
    }
}

/// While this lives, the thread runs a kernel's code or the host's.
pub struct ExecutionSpace(Shift);

impl ExecutionSpace {
    pub(crate) fn kernel() -> Self {
        Self(SHIFT.replace(Shift::NONE))
    }

    /// For the `Display` and `Debug` that a kernel's message calls: they are host code on every accelerator.
    #[inline]
    pub fn host() -> Self {
        Self(SHIFT.replace(Shift::ON_HOST))
    }
}

impl Drop for ExecutionSpace {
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

/// While this lives, amp `drop`s do nothing: the compiler reads a constant by making a value of it, which the
/// user's code never made.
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
