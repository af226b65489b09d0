//! The iterators over a slice's chunks and windows, and what they leave.

use std::slice;

use super::intrinsics::first_array;
use crate::library::intrinsics::{least, minus, plus, same, subslice, times};
use crate::library::iterator::flags::{STEPS, TRUST};
use crate::library::iterator::{Pieces, Positions};
use crate::twin::Leaf;

#[library]
fn chunked<T, I>(items: &[T], size: usize, is_exact: bool) -> I {
    assert!(size != 0, "chunk size must be non-zero");
    same(Pieces { items, size, front: 0, back: if is_exact { items.len() / size } else { items.len().div_ceil(size) } })
}

#[library(ChunkMethods)]
impl<T> [T] {
    fn windows(&self, size: usize) -> slice::Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        same(Pieces { items: self, size, front: 0, back: self.len().saturating_sub(minus(size, 1)) })
    }

    fn array_windows<const N: usize>(&self) -> slice::ArrayWindows<'_, T, N> {
        same(self.windows(N))
    }

    fn chunks(&self, size: usize) -> slice::Chunks<'_, T> {
        chunked(self, size, false)
    }

    fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, T> {
        chunked(self, size, false)
    }

    fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, T> {
        chunked(self, size, true)
    }

    fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, T> {
        chunked(self, size, true)
    }

    fn rchunks(&self, size: usize) -> slice::RChunks<'_, T> {
        chunked(self, size, false)
    }

    fn rchunks_mut(&mut self, size: usize) -> slice::RChunksMut<'_, T> {
        chunked(self, size, false)
    }

    fn rchunks_exact(&self, size: usize) -> slice::RChunksExact<'_, T> {
        chunked(self, size, true)
    }

    fn rchunks_exact_mut(&mut self, size: usize) -> slice::RChunksExactMut<'_, T> {
        chunked(self, size, true)
    }
}

/// The chunk that has `at` others after it.
#[library]
fn from_end<'a, T>(pieces: &Pieces<&'a [T]>, at: usize, is_exact: bool) -> &'a [T] {
    let end = minus(pieces.items.len(), times(at, pieces.size));
    let len = if is_exact { pieces.size } else { least(pieces.size, end) };
    subslice(pieces.items, minus(end, len), len)
}

macro_rules! iterators {
    ($([$($parameters:tt)*] $ty:ty, |$this:ident, $at:ident| $item:expr;)*) => {$(
        #[library]
        impl<'a, T, $($parameters)*> Iterator for $ty {
            const FLAGS: u32 = STEPS | TRUST;
            const IS_PURE_SPAN: bool = true;

            fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
                let $this: &Pieces<&'a [T]> = same(self);
                let $at = plus($this.front, step);
                Some(same($item))
            }
        }

        #[library]
        impl<'a, T, $($parameters)*> DoubleEndedIterator for $ty {}

        #[library]
        impl<'a, T, $($parameters)*> ExactSizeIterator for $ty {}

        impl<'a, T, $($parameters)*> Leaf for $ty {}
    )*};
}

iterators! {
    [] slice::RChunks<'a, T>, |this, at| from_end(this, at, false);
    [] slice::RChunksMut<'a, T>, |this, at| from_end(this, at, false);
    [] slice::RChunksExact<'a, T>, |this, at| from_end(this, at, true);
    [] slice::RChunksExactMut<'a, T>, |this, at| from_end(this, at, true);
    [const N: usize] slice::ArrayWindows<'a, T, N>, |this, at| first_array::<T, N>(subslice(this.items, at, N), N);
}

cloned_by_fields! {
    [T] slice::RChunks<'_, T>;
    [T] slice::RChunksExact<'_, T>;
    [T, const N: usize] slice::ArrayWindows<'_, T, N>;
}

/// The elements that fill no chunk, at either end.
#[library]
fn left_over<'a, T>(pieces: &Pieces<&'a [T]>, is_first: bool) -> &'a [T] {
    let len = pieces.items.len() % pieces.size;
    subslice(pieces.items, if is_first { 0 } else { minus(pieces.items.len(), len) }, len)
}

#[library(ChunksExactMutMethods)]
impl<'a, T> slice::ChunksExactMut<'a, T> {
    fn into_remainder(self) -> &'a mut [T] {
        same(left_over::<T>(same(&self), false))
    }
}

#[library(RChunksExactMethods)]
impl<'a, T> slice::RChunksExact<'a, T> {
    fn remainder(&self) -> &'a [T] {
        left_over(same(self), true)
    }
}

#[library(RChunksExactMutMethods)]
impl<'a, T> slice::RChunksExactMut<'a, T> {
    fn into_remainder(self) -> &'a mut [T] {
        same(left_over::<T>(same(&self), true))
    }
}

#[library]
fn unvisited<'a, T>(positions: &Positions<&'a [T]>) -> &'a [T] {
    subslice(positions.items, positions.front, minus(positions.back, positions.front))
}

#[library(SliceIterMethods)]
impl<'a, T> slice::Iter<'a, T> {
    fn as_slice(&self) -> &'a [T] {
        unvisited(same(self))
    }
}

#[library(SliceIterMutMethods)]
impl<'a, T> slice::IterMut<'a, T> {
    fn as_slice(&self) -> &[T] {
        unvisited(same(self))
    }

    fn into_slice(self) -> &'a mut [T] {
        same(self.as_slice())
    }
}
