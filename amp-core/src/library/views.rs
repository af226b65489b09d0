//! How a device makes views and iterates over them. `view/` builds the other methods on these.

use amp_macros::library;
use amp_runtime::Error;

use super::intrinsics::{plus, same};
use super::iterator::{Positions, flags};
use crate::__private::Leaf;
use crate::view::window::{Layout, Window};
use crate::{Array, Iter, IterMut, View, ViewMut};

/// Stands in for a [`Window`].
#[library(Window)]
pub struct Frame<S, const N: usize> {
    layout: Layout<N>,
    storage: S,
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
impl<T, const N: usize> Array<T, N> {
    pub(crate) fn window(&self) -> Window<T, N> {
        same(Frame { layout: Layout::of(self.extent), storage: &self.storage })
    }
}

#[library]
impl<'a, T, const N: usize> View<'a, T, N> {
    pub(crate) fn through(shared: Window<T, N>) -> Self {
        same(Shared { shared })
    }

    pub(crate) fn showing<const M: usize>(&self, layout: Layout<M>) -> View<'a, T, M> {
        same(Shared { shared: Frame { layout, storage: self.shared.storage } })
    }
}

#[library]
impl<T, const N: usize> ViewMut<'_, T, N> {
    pub(crate) fn through(window: Window<T, N>) -> Self {
        same(Exclusive { window })
    }
}

/// A device's [`Error`] is a text. There is only one, since a variable can't hold a choice of them.
#[library]
fn misfit() -> Error {
    same("the section is out of range, or the view can't take that shape")
}

impl Leaf for Error {}

#[library]
impl<const N: usize> Layout<N> {
    pub(crate) fn refuse_section(self, _origin: [usize; N], _extent: [usize; N]) -> Error {
        misfit()
    }

    pub(crate) fn refuse_reshape<const M: usize>(self, _extent: [usize; M]) -> Error {
        misfit()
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
