//! The sets of indices that a kernel can be launched over.

use amp_runtime::{Span, Storage};

use crate::data::Element;
use crate::extent::{Extent, Within};
use crate::facts::Position;

/// What a kernel is launched over: `n`, `[height, width]`, and so on up to six axes, an [`Extent`], or a
/// [`TiledExtent`](crate::TiledExtent).
///
/// This trait is sealed. With the bound `Extent<N>: Domain`, code can be generic over the rank:
///
/// ```
/// use amp::prelude::*;
///
/// fn add<T: amp::Number, const N: usize>(values: &mut Array<T, N>, step: T) -> amp::Result<()>
/// where
///     Extent<N>: amp::Domain,
/// {
///     parallel_for_each(values.extent(), amp!(|i| values[i] += step))
/// }
///
/// let mut square = Array::from_shape([2, 2], &[1, 2, 3, 4])?;
/// add(&mut square, 10)?;
/// assert_eq!(square.to_vec()?, [11, 12, 13, 14]);
/// # Ok::<(), amp::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "AMP0001: `{Self}` is not a domain",
    label = "a kernel can't be launched over this",
    note = "a domain is a `usize`, a `[usize; N]` or an `Extent<N>`, with `N` from 1 to 6",
    note = "write `n` for `0..n`, `[h, w]` for `(h, w)`, and convert other integers with `as usize`"
)]
pub trait Domain: Copy + Sync + sealed::Sealed {
    /// What each thread is given: a `usize` at rank 1, else a `[usize; N]`; over tiles, a `TiledIndex`.
    type Index: Element + Position + Within<Self>;

    /// The length of each axis.
    #[doc(hidden)]
    fn lengths(&self) -> &[usize];

    /// The index of the thread at `[x, y, z]`. `x` is on the last axis, `y` on the one before, and `z` counts through
    /// the rest.
    #[doc(hidden)]
    fn index(&self, axes: [usize; 3]) -> Self::Index;

    /// An index's position on each axis.
    #[doc(hidden)]
    fn positions(index: &Self::Index) -> &[usize];

    /// The array that holds the real length of the first axis, if one does.
    #[doc(hidden)]
    fn count(&self) -> Option<&Storage> {
        None
    }

    /// Calls a native closure for each thread of `span`.
    #[doc(hidden)]
    #[inline(always)]
    fn run<R>(self, native: &impl Fn(Self::Index) -> R, span: &Span) {
        amp_runtime::run_span(native, move |axes| self.index(axes), span);
    }
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

macro_rules! domains {
    ($($($domain:ty),*: $index:ty, |$lengths:pat_param, $axes:pat_param| $make:expr;)*) => {$($(
        impl sealed::Sealed for $domain {}

        impl Domain for $domain {
            type Index = $index;

            #[inline]
            fn lengths(&self) -> &[usize] {
                self.axes()
            }

            #[inline(always)]
            fn index(&self, $axes: [usize; 3]) -> $index {
                let $lengths = self.axes();
                $make
            }

            #[inline]
            fn positions(index: &$index) -> &[usize] {
                index.axes()
            }
        }
    )*)*};
}

domains! {
    usize, [usize; 1], Extent<1>: usize, |_, [x, _, _]| x;
    [usize; 2], Extent<2>: [usize; 2], |_, [x, y, _]| [y, x];
    [usize; 3], Extent<3>: [usize; 3], |_, [x, y, z]| [z, y, x];
    [usize; 4], Extent<4>: [usize; 4], |lengths, axes| unfolded(lengths, axes);
    [usize; 5], Extent<5>: [usize; 5], |lengths, axes| unfolded(lengths, axes);
    [usize; 6], Extent<6>: [usize; 6], |lengths, axes| unfolded(lengths, axes);
}

#[inline(always)]
fn unfolded<const N: usize>(lengths: &[usize], [x, y, mut outer]: [usize; 3]) -> [usize; N] {
    let mut index = [x; N];
    index[N - 2] = y;
    for axis in (0..N - 2).rev() {
        // No thread runs if a length is 0. A division that can't panic is hoisted out of the loop over a row.
        let len = lengths[axis].max(1);
        index[axis] = outer % len;
        outer = outer / len;
    }
    index
}

/// A domain or an index, as one number for each axis.
trait Axes {
    fn axes(&self) -> &[usize];
}

impl Axes for usize {
    #[inline(always)]
    fn axes(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Axes for [usize; N] {
    #[inline(always)]
    fn axes(&self) -> &[usize] {
        self
    }
}

impl<const N: usize> Axes for Extent<N> {
    #[inline(always)]
    fn axes(&self) -> &[usize] {
        &self.0
    }
}
