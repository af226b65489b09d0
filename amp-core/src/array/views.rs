//! The views and iterators of an array. They move no data, and amp code has them all.

use super::Array;
use crate::library::everywhere;
use crate::library::intrinsics::same;
use crate::view::{DeviceWindow, Iter, IterMut, Layout, View, ViewMut, Window, borrows, conversions};

borrows!(Array<T, N> => window());

macro_rules! rows {
    ($($rank:tt $less:tt),*) => {$(everywhere! {
        impl<T> Array<T, $rank> {
            /// The elements whose first index is `row`, with one axis less. It panics if there is no such row.
            #[inline(always)]
            #[track_caller]
            pub fn row(&self, row: usize) -> View<'_, T, $less> {
                self.view().row(row)
            }

            /// As [`row`](Self::row), to change them.
            #[inline(always)]
            #[track_caller]
            pub fn row_mut(&mut self, row: usize) -> ViewMut<'_, T, $less> {
                ViewMut::through(self.view().row(row).shared)
            }
        }
    })*};
}

rows!(2 1, 3 2, 4 3, 5 4, 6 5);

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
