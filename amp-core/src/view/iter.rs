//! The iterators over arrays and views. `device.rs` has their form on a device.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;

use amp_runtime::Shift;

use super::{Layout, Window};

/// The elements of an array or a view, in row-major order.
pub struct Iter<'a, T, const N: usize = 1>(Cursor<T, N>, PhantomData<&'a T>);

/// The elements of an array or a view, in row-major order, to change.
pub struct IterMut<'a, T, const N: usize = 1>(Cursor<T, N>, PhantomData<&'a mut T>);

struct Cursor<T, const N: usize> {
    /// The storage's first element, in host memory.
    data: *mut T,
    layout: Layout<N>,
    /// As in a lent [`Window`].
    shift: Shift,
    /// The numbers of the elements that are left.
    left: Range<usize>,
}

impl<T, const N: usize> Cursor<T, N> {
    #[inline(always)]
    #[track_caller]
    fn over(window: Window<T, N>, changes: bool) -> Self {
        let data = if window.lent && !window.data.is_null() { window.data } else { fetch(window, changes) };
        let shift = window.in_kernel().map_or(Shift::NONE, |lent| lent.shift);
        Self { data, layout: window.layout, shift, left: 0..window.layout.len() }
    }

    #[inline(always)]
    fn element(&self, number: usize) -> *mut T {
        let Self { data, layout, shift, .. } = *self;
        if shift.most() != 0 {
            return Window::lent(data, layout, shift).lent_element(layout.index_of(number));
        }
        let position = if layout.is_dense() { layout.base + number } else { layout.position(layout.index_of(number)) };
        // SAFETY: the element lies within the storage.
        unsafe { data.add(position) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn fetch<T, const N: usize>(window: Window<T, N>, changes: bool) -> *mut T {
    if window.in_kernel().is_some() && !window.data.is_null() {
        return window.data;
    }
    // SAFETY: an iterator that changes elements borrows its view mutably.
    match unsafe { window.on_host(changes, None) } {
        Ok(elements) => elements,
        Err(error) => panic!("{error}"),
    }
}

macro_rules! iterators {
    ($($iter:ident: $changes:literal, $send_bound:ident, $($mut:ident)?;)*) => {$(
        impl<T, const N: usize> $iter<'_, T, N> {
            /// The caller borrows the elements as the iterator does.
            #[inline(always)]
            #[track_caller]
            pub(crate) fn over(window: Window<T, N>) -> Self {
                Self(Cursor::over(window, $changes), PhantomData)
            }
        }

        impl<'a, T, const N: usize> Iterator for $iter<'a, T, N> {
            type Item = &'a $($mut)? T;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                // SAFETY: the elements are borrowed for `'a`, and each is given out once.
                self.0.left.next().map(|number| unsafe { &$($mut)? *self.0.element(number) })
            }

            #[inline(always)]
            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                // SAFETY: as for `next`.
                self.0.left.nth(n).map(|number| unsafe { &$($mut)? *self.0.element(number) })
            }

            #[inline(always)]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.left.size_hint()
            }
        }

        impl<T, const N: usize> DoubleEndedIterator for $iter<'_, T, N> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<Self::Item> {
                // SAFETY: as for `next`.
                self.0.left.next_back().map(|number| unsafe { &$($mut)? *self.0.element(number) })
            }
        }

        impl<T, const N: usize> ExactSizeIterator for $iter<'_, T, N> {}
        impl<T, const N: usize> FusedIterator for $iter<'_, T, N> {}

        // SAFETY: it borrows its elements as a slice's iterator does.
        unsafe impl<T: $send_bound, const N: usize> Send for $iter<'_, T, N> {}
        // SAFETY: as above.
        unsafe impl<T: Sync, const N: usize> Sync for $iter<'_, T, N> {}

        impl<T, const N: usize> fmt::Debug for $iter<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($iter)).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    )*};
}

iterators! {
    Iter: false, Sync, ;
    IterMut: true, Send, mut;
}

impl<T, const N: usize> Clone for Iter<'_, T, N> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(Cursor { left: self.0.left.clone(), ..self.0 }, PhantomData)
    }
}
