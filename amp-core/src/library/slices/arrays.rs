//! The methods of fixed arrays, and those that see a slice as fixed arrays.

use std::array::TryFromSliceError;

use super::intrinsics::{arrays_in, first_array, flattened};
use crate::library::errors::UnitError;
use crate::library::intrinsics::{element, element_mut, minus, read, same, subslice, times};

#[library(FixedArrayMethods)]
impl<T, const N: usize> [T; N] {
    fn as_slice(&self) -> &[T] {
        subslice(self, 0, N)
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        same(self.as_slice())
    }

    fn map<F: FnMut(T) -> U, U>(mut self, mut change: F) -> [U; N] {
        array::from_fn(|k| change(read(element_mut(&mut self, k))))
    }

    fn each_ref(&self) -> [&T; N] {
        array::from_fn(|k| element(self, k))
    }

    fn each_mut(&mut self) -> [&mut T; N] {
        same(self.each_ref())
    }
}

#[library(SubarrayMethods)]
impl<T> [T] {
    fn as_array<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() == N { Some(first_array(self, N)) } else { None }
    }

    fn as_mut_array<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        same(self.as_array::<N>())
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if self.len() >= N { Some(first_array(self, N)) } else { None }
    }

    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        same(self.first_chunk::<N>())
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        Some(self.split_last_chunk::<N>()?.1)
    }

    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        same(self.last_chunk::<N>())
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        if self.len() >= N { Some((first_array(self, N), subslice(self, N, minus(self.len(), N)))) } else { None }
    }

    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        same(self.split_first_chunk::<N>())
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        if self.len() < N {
            return None;
        }
        let start = minus(self.len(), N);
        Some((subslice(self, 0, start), first_array(subslice(self, start, N), N)))
    }

    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        same(self.split_last_chunk::<N>())
    }

    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "chunk size must be non-zero");
        let count = self.len() / N;
        (arrays_in(self, N, count), subslice(self, times(count, N), self.len() % N))
    }

    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        same(self.as_chunks::<N>())
    }

    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        assert!(N != 0, "chunk size must be non-zero");
        let odd = self.len() % N;
        (subslice(self, 0, odd), arrays_in(subslice(self, odd, minus(self.len(), odd)), N, self.len() / N))
    }

    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        same(self.as_rchunks::<N>())
    }

    fn as_chunks_unchecked<const N: usize>(&self) -> &[[T; N]] {
        let (chunks, rest) = self.as_chunks::<N>();
        assert!(rest.is_empty(), "`as_chunks_unchecked` was given a slice that does not divide into whole chunks");
        chunks
    }

    fn as_chunks_unchecked_mut<const N: usize>(&mut self) -> &mut [[T; N]] {
        same(self.as_chunks_unchecked::<N>())
    }
}

#[library(NestedSliceMethods)]
impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self) -> &[T] {
        flattened(self, N, self.len() * N)
    }

    fn as_flattened_mut(&mut self) -> &mut [T] {
        same(self.as_flattened())
    }
}

macro_rules! conversions {
    ($([$($bound:ident)?] $slice:ty => $array:ty, |$items:ident| $convert:expr;)*) => {$(
        #[library]
        impl<'a, T $(: $bound)?, const N: usize> TryFrom<$slice> for $array {
            fn try_from($items: $slice) -> Result<$array, TryFromSliceError> {
                if $items.len() == N { Ok($convert) } else { Err(same(UnitError(()))) }
            }
        }
    )*};
}

conversions! {
    [Copy] &'a [T] => [T; N], |items| array::from_fn(|k| *element(items, k));
    [Copy] &'a mut [T] => [T; N], |items| array::from_fn(|k| *element(items, k));
    [] &'a [T] => &'a [T; N], |items| first_array(items, N);
    [] &'a mut [T] => &'a mut [T; N], |items| same(first_array::<T, N>(items, N));
}

#[library]
impl<T, const N: usize> TryFrom<[T; N]> for [T; N] {
    fn try_from(items: [T; N]) -> Result<[T; N], std::convert::Infallible> {
        Ok(items)
    }
}
