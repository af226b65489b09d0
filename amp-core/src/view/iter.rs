//! The iterators over arrays and views. `device.rs` has their form on a device.

use std::fmt;
use std::hint::assert_unchecked;
use std::iter::{FusedIterator, Zip};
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
    has_gaps: bool,
    /// As in a lent [`Window`].
    shift: Shift,
    /// The numbers of the elements that are left.
    left: Range<usize>,
    /// No less than the end of `left`. After a `zip`, it is where the other iterator ends.
    limit: usize,
    /// All the elements, or with gaps the row that was last used.
    run: Run,
}

/// Elements that follow one another in the storage.
#[derive(Clone, Copy)]
struct Run {
    /// The number and the position of the first.
    number: usize,
    position: usize,
    len: usize,
}

impl<T, const N: usize> Cursor<T, N> {
    #[inline(always)]
    #[track_caller]
    fn over(window: Window<T, N>, changes: bool) -> Self {
        // SAFETY: an iterator that changes elements borrows its view mutably.
        let data = unsafe { window.elements(changes) };
        let shift = window.in_kernel().map_or(Shift::NONE, |lent| lent.shift);
        let layout = window.layout;
        let has_gaps = N > 1 && !layout.is_dense();
        let run =
            Run { number: 0, position: layout.base, len: if has_gaps { layout.extent[N - 1] } else { layout.len() } };
        Self { data, layout, has_gaps, shift, left: 0..layout.len(), limit: usize::MAX, run }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<*mut T> {
        let number = self.left.start;
        if number == self.left.end {
            return None;
        }
        // SAFETY: `left` never starts after its end. Told this, LLVM drops the test of the other side of a `zip`.
        unsafe {
            assert_unchecked(number < self.limit);
            self.left.start = number.unchecked_add(1);
        }
        Some(self.element(number))
    }

    /// This must stay small. Otherwise rustc won't inline the loop of an adaptor such as `zip`, nor vectorise it.
    #[inline(always)]
    fn element(&mut self, number: usize) -> *mut T {
        if N > 1 && self.has_gaps && number.wrapping_sub(self.run.number) >= self.run.len {
            (self.run.number, self.run.position) = row_with(self.layout, number);
        }
        let mut offset = if N == 1 { number } else { number.wrapping_sub(self.run.number) };
        if self.shift.most() != 0 {
            // The `min` changes nothing, unless the proof that lets this thread slide is wrong.
            offset = offset.wrapping_add(self.shift.by()).min(self.run.len.wrapping_sub(1));
        }
        // SAFETY: the element lies within the run.
        unsafe { self.data.add(self.run.position).add(offset) }
    }

    /// Ends no later than `other`. A loop over both then has one exit, without which a sum does not vectorise.
    ///
    /// `zip` may spare `other` the call that returns `None`, but a `step_by` could notice. So this is only for what has
    /// the size of a view's iterator.
    #[inline(always)]
    fn end_with<I: Iterator>(&mut self, other: &I) {
        if size_of::<I>() == size_of::<Self>()
            && let (least, Some(most)) = other.size_hint()
            && least == most
        {
            self.limit = self.left.start.saturating_add(most);
            self.left.end = self.left.end.min(self.limit);
        }
    }

    /// Folds the elements that are left, with an inner loop that has no gaps and so can vectorise.
    #[inline(always)]
    fn fold<B, const BACKWARDS: bool>(mut self, mut total: B, mut f: impl FnMut(B, *mut T) -> B) -> B {
        while !self.left.is_empty() {
            let Range { mut start, mut end } = self.left;
            let mut part = Self { has_gaps: false, left: 0..0, ..self };
            if N > 1 && self.has_gaps {
                (part.run.number, part.run.position) = row_with(self.layout, if BACKWARDS { end - 1 } else { start });
                (start, end) = (start.max(part.run.number), end.min(part.run.number + part.run.len));
            }
            for k in 0..end - start {
                total = f(total, part.element(if BACKWARDS { end - 1 - k } else { start + k }));
            }
            self.left = if BACKWARDS { self.left.start..start } else { end..self.left.end };
        }
        total
    }
}

/// The number and the position of the first element in the row that has this one.
#[cold]
#[inline(never)]
fn row_with<const N: usize>(layout: Layout<N>, number: usize) -> (usize, usize) {
    let index = layout.index_of(number);
    (number - index[N - 1], layout.position(index) - index[N - 1])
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
                Some(unsafe { &$($mut)? *self.0.next()? })
            }

            #[inline(always)]
            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                let number = self.0.left.nth(n)?;
                // SAFETY: as for `next`.
                Some(unsafe { &$($mut)? *self.0.element(number) })
            }

            #[inline(always)]
            fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, mut f: F) -> B {
                // SAFETY: as for `next`.
                self.0.fold::<B, false>(start, #[inline(always)] |total, element| f(total, unsafe { &$($mut)? *element }))
            }

            #[inline(always)]
            fn zip<U: IntoIterator>(mut self, other: U) -> Zip<Self, U::IntoIter> {
                let other = other.into_iter();
                self.0.end_with(&other);
                std::iter::zip(self, other)
            }

            #[inline(always)]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.left.size_hint()
            }
        }

        impl<T, const N: usize> DoubleEndedIterator for $iter<'_, T, N> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<Self::Item> {
                let number = self.0.left.next_back()?;
                // SAFETY: as for `next`.
                Some(unsafe { &$($mut)? *self.0.element(number) })
            }

            #[inline(always)]
            fn rfold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, mut f: F) -> B {
                // SAFETY: as for `next`.
                self.0.fold::<B, true>(start, #[inline(always)] |total, element| f(total, unsafe { &$($mut)? *element }))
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
