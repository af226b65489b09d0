//! The views and iterators of an array. They move no data, and amp code has them all.

use amp_runtime::Result;

use super::Array;
use crate::data::Element;
use crate::extent::{Extent, Within};
use crate::library::everywhere;
use crate::library::intrinsics::same;
use crate::view::{
    DeviceWindow, Iter, IterMut, Layout, View, ViewMut, Window, borrowed_rows, borrows, conversions, sliced,
};

borrows!(Array<T, N> => window());
borrowed_rows!(Array: 2 1, 3 2, 4 3, 5 4, 6 5);
sliced!(mut [const N: usize] Array<T, N>, Array<T> => window());

conversions! {
    [&'a Array<T, N>] => View::view, Iter::iter -> &'a T;
    [&'a mut Array<T, N>] => ViewMut::view_mut, IterMut::iter_mut -> &'a mut T;
}

impl<T, const N: usize> Array<T, N> {
    #[inline(always)]
    pub(crate) fn window(&self) -> Window<T, N> {
        let layout = Layout { base: 0, extent: self.extent, sides: self.extent };
        Window { layout, storage: self.storage.as_ptr(), data: self.data, lent: self.lent, shift: self.shift }
    }
}

#[library]
impl<T, const N: usize> Array<T, N> {
    pub(crate) fn window(&self) -> Window<T, N> {
        same(DeviceWindow { layout: Layout::of(self.extent), storage: &self.storage })
    }
}

everywhere! {
    impl<T, const N: usize> Array<T, N> {
        /// As [`View::as_slice`]. Where that would fail, the array's `Deref` panics.
        pub fn as_slice(&self) -> Result<&[T]> {
            self.view().as_slice()
        }
    }
}

impl<T, const N: usize> Array<T, N> {
    /// As [`ViewMut::as_mut_slice`].
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: `self` is borrowed mutably.
        Ok(unsafe { &mut *self.window().hull_on_host(true)? })
    }
}

#[library]
impl<T, const N: usize> Array<T, N> {
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        same(self.as_slice())
    }

    pub fn get<I: Within<Extent<N>>>(&self, index: I) -> Result<T>
    where
        T: Element,
    {
        self.view().get(index)
    }

    pub fn fill(&mut self, value: T) -> Result<()>
    where
        T: Element,
    {
        self.view_mut().fill(value)
    }

    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()>
    where
        T: Element,
    {
        self.view_mut().copy_from_slice(elements)
    }
}
