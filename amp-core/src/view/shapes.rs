//! The methods that make one view from another. They move no data, and amp code has them all.

use amp_runtime::Result;
use amp_syntax::MAX_RANK;

use super::{Iter, IterMut, View, ViewMut};
use crate::extent::Extent;
use crate::library::everywhere;

/// What each kind of view tells of its size, given the path to its layout.
macro_rules! sizes {
    ($ty:ty => $($layout:tt)*) => {
        everywhere! {
            impl<T, const N: usize> $ty {
                /// The length of each axis.
                #[inline(always)]
                pub fn extent(&self) -> Extent<N> {
                    Extent(self.$($layout)*.extent)
                }

                /// How many elements it has, over all axes.
                #[inline(always)]
                pub fn len(&self) -> usize {
                    self.$($layout)*.len()
                }

                /// Whether it has no elements.
                #[inline(always)]
                pub fn is_empty(&self) -> bool {
                    self.len() == 0
                }
            }
        }
    };
}
pub(crate) use sizes;

sizes!(View<'_, T, N> => shared.layout);
sizes!(ViewMut<'_, T, N> => window.layout);

/// The ways to borrow all the elements of an array or a writable view, given the path to its window.
macro_rules! borrows {
    ($ty:ty => $($window:tt)*) => {
        everywhere! {
            impl<T, const N: usize> $ty {
                /// A read-only view of all of it.
                #[inline(always)]
                pub fn view(&self) -> View<'_, T, N> {
                    View::through(self.$($window)*)
                }

                /// A writable view of all of it, to pass on while it is kept.
                #[inline(always)]
                pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
                    ViewMut::through(self.$($window)*)
                }

                /// Its elements, in row-major order. In host code this waits for them, and panics on an error.
                #[inline(always)]
                #[track_caller]
                pub fn iter(&self) -> Iter<'_, T, N> {
                    Iter::over(self.$($window)*)
                }

                /// As [`iter`](Self::iter), to change them.
                #[inline(always)]
                #[track_caller]
                pub fn iter_mut(&mut self) -> IterMut<'_, T, N> {
                    IterMut::over(self.$($window)*)
                }
            }
        }
    };
}
pub(crate) use borrows;

borrows!(ViewMut<'_, T, N> => window);

everywhere! {

    impl<'a, T, const N: usize> View<'a, T, N> {
        /// Another view of the same elements, as arrays and writable views give.
        #[inline(always)]
        pub fn view(&self) -> View<'a, T, N> {
            self.showing(self.shared.layout)
        }

        /// The box of size `extent` that starts at `origin`. It fails unless that lies within the view.
        #[inline(always)]
        pub fn section(&self, origin: impl Into<Extent<N>>, extent: impl Into<Extent<N>>) -> Result<View<'a, T, N>> {
            let (origin, extent): (Extent<N>, Extent<N>) = (origin.into(), extent.into());
            Ok(self.showing(self.shared.layout.section(origin.0, extent.0)?))
        }

        /// The same elements in another shape. It fails if the sizes differ, or the view has gaps between its rows.
        #[inline(always)]
        pub fn reshape<const M: usize>(&self, extent: impl Into<Extent<M>>) -> Result<View<'a, T, M>> {
            const { assert!(1 <= M && M <= MAX_RANK, "a view has 1 to 6 axes") };
            let extent: Extent<M> = extent.into();
            Ok(self.showing(self.shared.layout.reshape(extent.0)?))
        }

        /// The parts before `row` on the first axis, and from it on. It panics if `row` is beyond the end.
        #[inline(always)]
        #[track_caller]
        pub fn split_at(&self, row: usize) -> (View<'a, T, N>, View<'a, T, N>) {
            let (before, after) = self.shared.layout.split_at(row);
            (self.showing(before), self.showing(after))
        }

        /// Its elements, in row-major order.
        #[inline(always)]
        #[track_caller]
        pub fn iter(&self) -> Iter<'a, T, N> {
            Iter::over(self.shared)
        }
    }

    impl<T, const N: usize> ViewMut<'_, T, N> {
        /// As [`View::section`].
        #[inline(always)]
        pub fn section(
            &mut self,
            origin: impl Into<Extent<N>>,
            extent: impl Into<Extent<N>>,
        ) -> Result<ViewMut<'_, T, N>> {
            Ok(ViewMut::through(self.view().section(origin, extent)?.shared))
        }

        /// As [`View::reshape`].
        #[inline(always)]
        pub fn reshape<const M: usize>(&mut self, extent: impl Into<Extent<M>>) -> Result<ViewMut<'_, T, M>> {
            Ok(ViewMut::through(self.view().reshape(extent)?.shared))
        }

        /// As [`View::split_at`]. One kernel may use both parts.
        #[inline(always)]
        #[track_caller]
        pub fn split_at(&mut self, row: usize) -> (ViewMut<'_, T, N>, ViewMut<'_, T, N>) {
            let (before, after) = self.view().split_at(row);
            (ViewMut::through(before.shared), ViewMut::through(after.shared))
        }
    }

    impl<T, const N: usize> Clone for View<'_, T, N> {
        /// Shares the elements, and their copies on accelerators.
        #[inline(always)]
        fn clone(&self) -> Self {
            self.view()
        }
    }
}

macro_rules! rows {
    ($($rank:tt $less:tt),*) => {$(everywhere! {

        impl<'a, T> View<'a, T, $rank> {
            /// The elements whose first index is `row`, with one axis less. It panics if there is no such row.
            #[inline(always)]
            #[track_caller]
            pub fn row(&self, row: usize) -> View<'a, T, $less> {
                self.showing(self.shared.layout.row(row))
            }
        }

        impl<T> ViewMut<'_, T, $rank> {
            /// The elements whose first index is `row`, with one axis less. It panics if there is no such row.
            #[inline(always)]
            #[track_caller]
            pub fn row(&mut self, row: usize) -> ViewMut<'_, T, $less> {
                ViewMut::through(self.view().row(row).shared)
            }
        }
    })*};
}

rows!(2 1, 3 2, 4 3, 5 4, 6 5);

/// `row` and `row_mut` for a type that has `view()`, at each rank.
macro_rules! borrowed_rows {
    ($name:ident: $($rank:tt $less:tt),*) => {$(everywhere! {
        impl<T> $name<T, $rank> {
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
pub(crate) use borrowed_rows;

everywhere! {
    impl<'a, T, const N: usize> IntoIterator for View<'a, T, N> {
        type Item = &'a T;
        type IntoIter = Iter<'a, T, N>;

        #[inline(always)]
        #[track_caller]
        fn into_iter(self) -> Self::IntoIter {
            self.iter()
        }
    }

    impl<'a, T, const N: usize> IntoIterator for ViewMut<'a, T, N> {
        type Item = &'a mut T;
        type IntoIter = IterMut<'a, T, N>;

        #[inline(always)]
        #[track_caller]
        fn into_iter(self) -> Self::IntoIter {
            IterMut::over(self.window)
        }
    }
}

/// Lets a reference to an array or a view become a view, and be iterated over.
macro_rules! conversions {
    ($($(for<$source:lifetime>)? [$from:ty] => $view:ident::$method:ident, $iter:ident::$iterate:ident -> $item:ty;)*) => {$(everywhere! {
        impl<'a, $($source,)? T, const N: usize> From<$from> for $view<'a, T, N> {
            #[inline(always)]
            fn from(source: $from) -> Self {
                source.$method()
            }
        }

        impl<'a, $($source,)? T, const N: usize> IntoIterator for $from {
            type Item = $item;
            type IntoIter = $iter<'a, T, N>;

            #[inline(always)]
            #[track_caller]
            fn into_iter(self) -> Self::IntoIter {
                self.$iterate()
            }
        }
    })*};
}
pub(crate) use conversions;

conversions! {
    for<'b> [&'a View<'b, T, N>] => View::view, Iter::iter -> &'a T;
    for<'b> [&'a ViewMut<'b, T, N>] => View::view, Iter::iter -> &'a T;
    for<'b> [&'a mut ViewMut<'b, T, N>] => ViewMut::view_mut, IterMut::iter_mut -> &'a mut T;
}
