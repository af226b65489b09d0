//! Ways to take checks out of a loop on the CPU. On a device they change nothing.
//!
//! Amp code has no `unsafe` blocks. So host code makes each of these in one, and promises how its kernels will use it.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::data::Element;
use crate::view::{View, ViewMut, Window};

/// A value that a [heavy](super::Launch::run_heavy) kernel captures, to speed up calls of `amp!` closures in its loops.
///
/// On the CPU, each call of a closure that captures an array reads some thread-local state. In a loop that stores,
/// rustc can't tell that the state stays the same, and reads it on every trip.
#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
pub struct HeavyThread(NotAnElement);

/// It is not `Send`. Otherwise `Array::zeros` or tile memory could make a [`HeavyThread`] with no promise.
type NotAnElement = PhantomData<*const ()>;

impl HeavyThread {
    /// Makes one.
    ///
    /// # Safety
    /// Only kernels that [`run_heavy`](super::Launch::run_heavy) or [`run_on_device`](super::Launch::run_on_device)
    /// launches use it. Host code does not, not even through a closure.
    pub unsafe fn new() -> Self {
        Self(PhantomData)
    }

    /// Tells rustc the value of that thread-local state, so that it need not read it again before the next store.
    #[inline(always)]
    pub fn before_call(self) {
        // SAFETY: as `new` was promised, this is a thread of a heavy launch, and those never slide.
        unsafe { amp_runtime::assume_unshifted() };
    }
}

#[library]
impl HeavyThread {
    pub fn before_call(self) {}
}

/// A [`View`] that is read by position in row-major order. The CPU does not check the position, so loops vectorise.
#[restrict(amp)]
pub struct UncheckedView<'a, T, const N: usize = 1> {
    /// Without gaps it is one long row, which needs no divisions.
    view: View<'a, T, N>,
    has_gaps: bool,
}

impl<'a, T: Element, const N: usize> UncheckedView<'a, T, N> {
    /// Wraps `view`.
    ///
    /// # Safety
    /// Only kernels call [`get`](Self::get), and only with positions below the view's length.
    pub unsafe fn new(view: View<'a, T, N>) -> Self {
        let one_row = std::array::from_fn(|axis| if axis + 1 == N { view.len() } else { 1 });
        let row = view.clone().reshape::<N>(one_row);
        Self { has_gaps: row.is_err(), view: row.unwrap_or(view) }
    }

    /// The element at `position`.
    #[inline(always)]
    pub fn get(&self, position: usize) -> T {
        let window = self.view.shared;
        if N > 1 && self.has_gaps {
            return self.view[window.layout.index_of(position)];
        }
        // A launch does not look at an array whose elements go unused, so this one may be on a device.
        assert!(!window.data.is_null(), "the arrays of an algorithm and of its closures must be on one accelerator");
        // SAFETY: `new` was promised that the position is within the view. Nothing writes it while it is borrowed.
        unsafe { in_first_row(window, position).read() }
    }
}

#[library]
impl<T: Element, const N: usize> UncheckedView<'_, T, N> {
    pub fn get(&self, position: usize) -> T {
        if N > 1 && self.has_gaps {
            return self.view[self.view.shared.layout.index_of(position)];
        }
        self.view[std::array::from_fn(|axis| if axis + 1 == N { position } else { 0 })]
    }
}

/// A [`ViewMut`] that is written by position. The CPU does not check the position.
#[restrict(amp)]
pub struct UncheckedViewMut<'a, T> {
    view: ViewMut<'a, T>,
}

impl<'a, T: Element> UncheckedViewMut<'a, T> {
    /// Wraps `view`.
    ///
    /// # Safety
    /// Only kernels call [`set`](Self::set) and [`set_if_some`](Self::set_if_some), and only with positions below the view's length.
    pub unsafe fn new(view: ViewMut<'a, T>) -> Self {
        Self { view }
    }

    /// Sets the element at `position`.
    #[inline(always)]
    pub fn set(&mut self, position: usize, value: T) {
        // SAFETY: `new` was promised that the position is within the view. A kernel that writes the view runs on the
        // CPU only if the elements are in host memory, and its threads run together only if they are independent.
        unsafe { in_first_row(self.view.window, position).write(value) };
    }

    /// Sets the element at `position` if there is a `value`. For a small element, the CPU needs no branch to choose.
    #[inline(always)]
    pub fn set_if_some(&mut self, position: usize, value: Option<T>) {
        if size_of::<T>() > 16 {
            return value.map_or((), |value| self.set(position, value));
        }
        let mut unused = MaybeUninit::<T>::uninit();
        // SAFETY: as for `set`. The element is written only with a value. LLVM would turn a plain write into a branch.
        unsafe {
            let element = in_first_row(self.view.window, position).cast();
            select_unpredictable(value.is_some(), element, &raw mut unused)
                .write_volatile(value.map_or(MaybeUninit::uninit(), MaybeUninit::new));
        }
    }
}

#[library]
impl<T: Element> UncheckedViewMut<'_, T> {
    pub fn set(&mut self, position: usize, value: T) {
        self.view[position] = value;
    }

    pub fn set_if_some(&mut self, position: usize, value: Option<T>) {
        if let Some(value) = value {
            self.view[position] = value;
        }
    }
}

/// # Safety
/// A kernel's thread has the window, whose elements are in host memory. `position` is an index into its first row.
#[inline(always)]
unsafe fn in_first_row<T, const N: usize>(window: Window<T, N>, position: usize) -> *mut T {
    // A thread that slides is given an earlier thread's index, and the shift is the difference.
    let position = position.wrapping_add(window.shift.by());
    debug_assert!(position < window.layout.extent[N - 1] && !window.data.is_null());
    // SAFETY: the caller vouches for it.
    unsafe { window.data.add(window.layout.base).add(position) }
}
