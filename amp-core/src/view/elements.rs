//! References to a view's elements: in a kernel's thread, or in host code once they are there.

use std::ops::{Index, IndexMut};

use amp_runtime::{Result, Storage, ViewError};

use super::window::{Layout, Window};
use super::{View, ViewMut};
use crate::extent::{Extent, Within};

impl<const N: usize> Layout<N> {
    /// [`Self::position`], with each axis checked.
    pub(super) fn checked_position(&self, index: [usize; N]) -> Result<usize> {
        match (0..N).find(|axis| index[*axis] >= self.extent[*axis]) {
            Some(axis) => Err(ViewError::Index { len: self.extent[axis], index: index[axis], axis, rank: N }.into()),
            None => Ok(self.position(index)),
        }
    }
}

/// Host code that hides a marked method runs in a kernel, and could keep a lent copy after its storage is gone.
#[inline]
pub(crate) fn expect_alive(is_lent: bool) {
    assert!(!is_lent || amp_runtime::in_kernel(), "an array or a view has outlived the kernel that it was lent to");
}

impl<T, const N: usize> Window<T, N> {
    pub(super) fn storage(&self) -> &Storage {
        expect_alive(self.lent);
        // SAFETY: every view keeps its storage alive, or borrows something that does. Tile memory has none, but its
        // views are lent, and only amp code can reach them.
        unsafe { &*self.storage }
    }

    /// Waits until host memory has the elements, and returns the storage's first.
    ///
    /// # Safety
    /// If `changes`, the view is borrowed mutably for as long as the address is used.
    pub(super) unsafe fn on_host(self, changes: bool) -> Result<*mut T> {
        let (storage, hull) = (self.storage(), self.layout.hull());
        let elements = match changes {
            // SAFETY: the caller has exclusive access.
            true => unsafe { storage.host_elements_mut(size_of::<T>(), hull, None) },
            false => storage.host_elements(size_of::<T>(), || hull),
        };
        elements.map(<*mut u8>::cast)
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
    let (storage, layout, size) = (window.storage(), &window.layout, size_of::<T>());
    let found = layout.checked_position(index).and_then(|position| {
        // SAFETY: the position was checked, and the caller has exclusive access if it changes the element.
        unsafe {
            let elements = match changes {
                true => storage.host_elements_mut(size, layout.hull(), Some(position))?,
                false => storage.host_elements(size, || layout.hull())?,
            };
            Ok(elements.cast::<T>().add(position))
        }
    });
    match found {
        Ok(element) => element,
        Err(error) => panic!("{error}"),
    }
}

macro_rules! indexed {
    ($($view:ident.$field:ident),*) => {$(
        impl<T, I: Within<Extent<N>>, const N: usize> Index<I> for $view<'_, T, N> {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: I) -> &T {
                // SAFETY: the element stays put and unchanged while the view is borrowed. Threads run together only
                // if none writes an element that another uses.
                unsafe { &*self.$field.element(index.coordinates().0, false) }
            }
        }
    )*};
}

indexed!(View.shared, ViewMut.window);

impl<T, I: Within<Extent<N>>, const N: usize> IndexMut<I> for ViewMut<'_, T, N> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: as for `index`, and `self` is borrowed mutably. The reference covers one element, so it overlaps
        // no other thread's.
        unsafe { &mut *self.window.element(index.coordinates().0, true) }
    }
}

impl<T, const N: usize> Window<T, N> {
    /// Everything from its first element to its last, in host memory.
    ///
    /// # Safety
    /// As for [`Self::on_host`].
    pub(super) unsafe fn hull_on_host(self, changes: bool) -> Result<*mut [T]> {
        // SAFETY: the caller vouches for it.
        let (elements, hull) = (unsafe { self.on_host(changes)? }, self.layout.hull());
        let start = if hull.is_empty() { std::ptr::dangling_mut() } else { elements.wrapping_add(hull.start) };
        Ok(std::ptr::slice_from_raw_parts_mut(start, hull.len()))
    }
}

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
