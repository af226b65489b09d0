//! The size of an array or a domain.

mod stencil;

use std::ops::Index;

use amp_syntax::{Cloning, Role, Shape, Type};

use crate::data::{Data, record};
use crate::facts::sequences;
use crate::library::everywhere;
use crate::twin::{id_of_value, marked};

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

// A device's forms of those. The axes are written out, since a loop over them would hide each length from the proofs.
#[library]
impl<const N: usize> Extent<N> {
    pub fn size(self) -> usize {
        let mut size = if N > 0 { self[0] } else { 1 };
        if N > 1 {
            size *= self[1];
        }
        if N > 2 {
            for axis in 2..N {
                size *= self[axis];
            }
        }
        size
    }

    pub fn contains(self, index: [usize; N]) -> bool {
        let mut beyond = true;
        if N > 3 {
            for axis in 3..N {
                beyond &= index[axis] < self[axis];
            }
        }
        (N < 1 || index[0] < self[0]) && (N < 2 || index[1] < self[1]) && (N < 3 || index[2] < self[2]) && beyond
    }
}

#[library]
impl<const N: usize> PartialEq for Extent<N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

everywhere! {
    impl From<usize> for Extent<1> {
        #[inline]
        fn from(len: usize) -> Self {
            Extent([len])
        }
    }

    impl<const N: usize> From<[usize; N]> for Extent<N> {
        #[inline]
        fn from(lengths: [usize; N]) -> Self {
            Extent(lengths)
        }
    }

    impl<const N: usize> From<Extent<N>> for [usize; N] {
        #[inline]
        fn from(extent: Extent<N>) -> Self {
            extent.0
        }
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

// SAFETY: the offset is rustc's.
unsafe impl<const N: usize> Data for Extent<N> {
    const TYPE: &'static Type = &record!(0: <[usize; N]>::TYPE).with_role(Role::Wrapper);
}

marked! {
    [const N: usize] Extent<N> = Shape { role: Role::Wrapper, ..Shape::plain(&["0"], Cloning::Bitwise) },
    fn restrict_amp_made_by(function: std::any::TypeId) -> Option<&'static str> {
        (function == id_of_value(&Self)).then_some("")
    }
}

sequences!([const N: usize] Extent<N>;);

/// An index into the domain `D`.
#[diagnostic::on_unimplemented(
    message = "AMP0009: an array of `{D}` can't be indexed by a `{Self}`",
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
