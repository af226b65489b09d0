//! References to a view's elements: in a kernel's thread, or in host code once they are there.

use amp_runtime::{Result, Storage};

use super::window::Window;
use super::{View, ViewMut};
use crate::extent::{Extent, Within};

/// Panics if a lent copy is used outside a kernel, where its storage may be gone. Host code that hides a marked method
/// could have kept one.
#[inline]
pub(crate) fn expect_alive(is_lent: bool) {
    assert!(!is_lent || amp_runtime::in_kernel(), "an array or a view has outlived the kernel that it was lent to");
}

impl<T, const N: usize> Window<T, N> {
    pub(crate) fn storage(&self) -> &Storage {
        expect_alive(self.lent);
        // SAFETY: every view keeps its storage alive, or borrows something that does. Tile memory has none, but its
        // views are lent, and only amp code can reach them.
        unsafe { &*self.storage }
    }

    /// The storage's first element, for a kernel's thread or for host code. It panics where [`Self::on_host`] fails.
    ///
    /// # Safety
    /// As for that.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn elements(self, changes: bool) -> *mut T {
        // SAFETY: the caller vouches for it.
        if self.lent && !self.data.is_null() { self.data } else { unsafe { fetch(self, changes) } }
    }

    /// Waits until host memory has the elements, and returns the storage's first. `only` is the position of the one
    /// that will be changed, if that is known.
    ///
    /// # Safety
    /// If `changes`, the view is borrowed mutably for as long as the address is used.
    pub(super) unsafe fn on_host(&self, changes: bool, only: Option<usize>) -> Result<*mut T> {
        let elements = match changes {
            _ if self.in_kernel().is_some() && !self.data.is_null() => return Ok(self.data),
            // SAFETY: the caller has exclusive access.
            true => unsafe { self.storage().host_elements_mut(size_of::<T>(), self.layout.hull(), only) },
            false => self.storage().host_elements(size_of::<T>(), || self.layout.hull()),
        };
        elements.map(<*mut u8>::cast)
    }

    /// Everything from its first element to its last, in host memory.
    ///
    /// # Safety
    /// As for [`Self::on_host`].
    pub(crate) unsafe fn hull_on_host(self, changes: bool) -> Result<*mut [T]> {
        // SAFETY: the caller vouches for it.
        unsafe { self.on_host(changes, None) }.map(|first| self.slice_in(first))
    }

    /// # Safety
    /// As for [`host_element`].
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn element(&self, index: [usize; N], changes: bool) -> *mut T {
        // SAFETY: the caller vouches for it.
        if self.lent { self.lent_element(index) } else { unsafe { host_element(*self, index, changes) } }
    }
}

/// # Safety
/// As for [`Window::on_host`].
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn fetch<T, const N: usize>(window: Window<T, N>, changes: bool) -> *mut T {
    // SAFETY: the caller vouches for it.
    match unsafe { window.on_host(changes, None) } {
        Ok(elements) => elements,
        Err(error) => panic!("{error}"),
    }
}

/// The address of an element, in a view that is not lent. It is given no reference, so that a lent view can stay in registers.
///
/// # Safety
/// If `changes`, the view is borrowed mutably for as long as the address is used.
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn host_element<T, const N: usize>(window: Window<T, N>, index: [usize; N], changes: bool) -> *mut T {
    if let Some(lent) = window.in_kernel() {
        return lent.lent_element(index);
    }
    let found = window.layout.checked_position(index).and_then(|position| {
        // SAFETY: the position was checked, and the caller has exclusive access if it changes the element.
        unsafe { Ok(window.on_host(changes, Some(position))?.add(position)) }
    });
    match found {
        Ok(element) => element,
        Err(error) => panic!("{error}"),
    }
}

/// Implements `Index`, and with `mut` also `IndexMut`, for a type whose elements are those of this window.
macro_rules! indexed {
    (mut $ty:ty => $($window:tt)*) => {
        indexed!($ty => $($window)*);

        impl<T, I: Within<Extent<N>>, const N: usize> std::ops::IndexMut<I> for $ty {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, index: I) -> &mut T {
                // SAFETY: as for `index`, and `self` is borrowed mutably. The reference covers one element, so it
                // overlaps no other thread's.
                unsafe { &mut *self.$($window)*.element(index.coordinates().0, true) }
            }
        }
    };
    ($ty:ty => $($window:tt)*) => {
        impl<T, I: Within<Extent<N>>, const N: usize> std::ops::Index<I> for $ty {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: I) -> &T {
                // SAFETY: the element stays put and unchanged while `self` is borrowed. Threads run together only if
                // none writes an element that another uses. A tile's threads take turns at barriers, and the compiler
                // refuses a reference that lives across one.
                unsafe { &*self.$($window)*.element(index.coordinates().0, false) }
            }
        }
    };
}
pub(crate) use indexed;

indexed!(View<'_, T, N> => shared);
indexed!(mut ViewMut<'_, T, N> => window);

impl<'a, T, const N: usize> View<'a, T, N> {
    /// Waits for the elements, and lends them in host memory. It fails if the view has gaps between its rows.
    pub fn as_slice(&self) -> Result<&'a [T]> {
        self.shared.layout.expect_dense("make a slice of")?;
        // SAFETY: nothing writes or frees the elements during `'a`.
        Ok(unsafe { &*self.shared.hull_on_host(false)? })
    }
}

impl<T, const N: usize> ViewMut<'_, T, N> {
    /// As [`View::as_slice`].
    pub fn as_slice(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    /// As [`View::as_slice`], to change them. The next launch on a GPU uploads them all.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.window.layout.expect_dense("make a slice of")?;
        // SAFETY: `self` is borrowed mutably.
        Ok(unsafe { &mut *self.window.hull_on_host(true)? })
    }
}
