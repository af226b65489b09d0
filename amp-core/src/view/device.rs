//! How a device makes views and iterates over them. The other methods are built on these.

use amp_runtime::Error;

use super::{Iter, IterMut, Layout, View, ViewMut, Window};
use crate::library::intrinsics::{plus, same};
use crate::library::iterator::{Positions, flags};
use crate::twin::Leaf;

/// Stands in for a [`Window`].
#[library(Window)]
pub struct DeviceWindow<S, const N: usize> {
    pub layout: Layout<N>,
    pub storage: S,
}

/// Stands in for a [`View`].
#[library(ReadOnly)]
pub struct Shared<W> {
    shared: W,
}

/// Stands in for a [`ViewMut`].
#[library(Wrapper)]
pub struct Exclusive<W> {
    window: W,
}

#[library]
impl<'a, T, const N: usize> View<'a, T, N> {
    pub(crate) fn through(shared: Window<T, N>) -> Self {
        same(Shared { shared })
    }

    pub(crate) fn showing<const M: usize>(&self, layout: Layout<M>) -> View<'a, T, M> {
        same(Shared { shared: DeviceWindow { layout, storage: self.shared.storage } })
    }
}

#[library]
impl<T, const N: usize> ViewMut<'_, T, N> {
    pub(crate) fn through(window: Window<T, N>) -> Self {
        same(Exclusive { window })
    }
}

/// On a device, an [`Error`] is a constant text. A variable can't hold a choice of texts, so there is only this one.
#[library]
pub(super) fn layout_error() -> Error {
    same("the section is out of range, or the view can't take that shape, index or slice")
}

impl Leaf for Error {}

#[library]
impl<const N: usize> Layout<N> {
    pub(crate) fn refuse_section(self, _origin: [usize; N], _extent: [usize; N]) -> Error {
        layout_error()
    }

    pub(crate) fn refuse_reshape<const M: usize>(self, _extent: [usize; M]) -> Error {
        layout_error()
    }
}

macro_rules! iterators {
    ($($iter:ident),*) => {$(
        #[library]
        impl<T, const N: usize> $iter<'_, T, N> {
            pub(crate) fn over(window: Window<T, N>) -> Self {
                same(Positions { items: View::through(window), front: 0, back: window.layout.len() })
            }
        }

        #[library]
        impl<'a, T, const N: usize> Iterator for $iter<'a, T, N> {
            const FLAGS: u32 = flags::STEPS;
            const IS_PURE_SPAN: bool = true;

            fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
                let this: &mut Positions<View<'a, T, N>> = same(self);
                let index = this.items.shared.layout.index_of(plus(this.front, step));
                Some(same(&this.items[index]))
            }
        }

        #[library]
        impl<T, const N: usize> DoubleEndedIterator for $iter<'_, T, N> {}

        #[library]
        impl<T, const N: usize> ExactSizeIterator for $iter<'_, T, N> {}

        impl<T, const N: usize> Leaf for $iter<'_, T, N> {}
    )*};
}

iterators!(Iter, IterMut);

#[library]
impl<T, const N: usize> Clone for Iter<'_, T, N> {
    #[intrinsic(CloneClosure)]
    fn clone(&self) -> Self {}
}
