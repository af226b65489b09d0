//! The size of an array or a domain.

use std::ops::Index;

/// A length for each of `N` axes. The last axis is contiguous, so an image is `[height, width]`.
///
/// ```
/// use amp::prelude::*;
///
/// let extent = Extent::from([480, 640]);
/// assert_eq!((extent[0], extent[1], extent.size()), (480, 640, 307_200));
/// assert!(extent.contains([479, 0]) && !extent.contains([0, 640]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Extent<const N: usize>(pub(crate) [usize; N]);

impl<const N: usize> Extent<N> {
    /// How many indices it has: the product of its lengths.
    ///
    /// # Panics
    /// If that overflows, which it never does for the extent of an array.
    #[inline]
    #[track_caller]
    pub fn size(self) -> usize {
        if self.0.contains(&0) {
            return 0;
        }
        self.0.into_iter().try_fold(1, usize::checked_mul).expect("attempt to multiply with overflow")
    }

    /// Whether `index` is in range on every axis.
    #[inline]
    pub fn contains(self, index: [usize; N]) -> bool {
        (0..N).all(|axis| index[axis] < self.0[axis])
    }
}

impl From<usize> for Extent<1> {
    #[inline]
    fn from(len: usize) -> Self {
        Self([len])
    }
}

impl<const N: usize> From<[usize; N]> for Extent<N> {
    #[inline]
    fn from(lengths: [usize; N]) -> Self {
        Self(lengths)
    }
}

impl<const N: usize> From<Extent<N>> for [usize; N] {
    #[inline]
    fn from(extent: Extent<N>) -> Self {
        extent.0
    }
}

impl<const N: usize> Index<usize> for Extent<N> {
    type Output = usize;

    /// The length of one axis.
    #[inline]
    #[track_caller]
    fn index(&self, axis: usize) -> &usize {
        &self.0[axis]
    }
}

/// An index into the domain `D`.
#[diagnostic::on_unimplemented(
    message = "an `Array` of `{D}` can't be indexed by a `{Self}`",
    label = "not an index of this rank",
    note = "index by a `usize` at rank 1, by `[row, column]` at rank 2; convert other integers with `as usize`"
)]
pub trait Within<D> {
    /// Its position on each axis, in the domain's own form.
    fn coordinates(self) -> D;
}

macro_rules! indices {
    ($([$($parameters:tt)*] $index:ty: $domain:ty = $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Within<$domain> for $index {
            #[inline(always)]
            fn coordinates(self) -> $domain {
                $convert(self)
            }
        }
    )*};
}

indices! {
    [] usize: usize = From::from;
    [] usize: [usize; 1] = |only| [only];
    [] usize: Extent<1> = |only| Extent([only]);
    [const N: usize] [usize; N]: [usize; N] = From::from;
    [const N: usize] [usize; N]: Extent<N> = Extent;
}
