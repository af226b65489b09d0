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
pub trait Domain: Copy + Sync + Sealed {
    /// What each thread is given: a `usize` at rank 1, else a `[usize; N]`; over tiles, a `TiledIndex`.
    type Index: Element + Position + Within<Self>;

    /// The length of each axis.
    #[doc(hidden)]
    fn lengths(&self) -> &[usize];

    /// The index of the thread at `[x, y, z]`. `x` is on the last axis, `y` on the one before, and `z` counts through
    /// the rest.
    #[doc(hidden)]
    fn index(&self, axes: [usize; 3]) -> Self::Index;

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

/// No other crate can name it.
pub trait Sealed {}

/// Implements [`Domain`], given how to find its lengths and how to make an index from those and a thread's `[x, y, z]`.
macro_rules! domain {
    ($domain:ty: $index:ty, |$this:ident| $find:expr, |$lengths:pat_param, $axes:pat_param| $make:expr) => {
        impl Sealed for $domain {}

        impl Domain for $domain {
            type Index = $index;

            #[inline(always)]
            fn lengths(&self) -> &[usize] {
                let $this = self;
                $find
            }

            #[inline(always)]
            fn index(&self, $axes: [usize; 3]) -> $index {
                let $lengths = self.lengths();
                $make
            }
        }
    };
}

domain!(usize: usize, |len| std::slice::from_ref(len), |_, [x, _, _]| x);

macro_rules! ranks {
    ($($rank:tt: $index:ty, |$lengths:pat_param, $axes:pat_param| $make:expr;)*) => {$(
        domain!([usize; $rank]: $index, |array| array, |$lengths, $axes| $make);
        domain!(Extent<$rank>: $index, |extent| &extent.0, |$lengths, $axes| $make);
    )*};
}

ranks! {
    1: usize, |_, [x, _, _]| x;
    2: [usize; 2], |_, [x, y, _]| [y, x];
    3: [usize; 3], |_, [x, y, z]| [z, y, x];
    4: [usize; 4], |lengths, axes| unfolded(lengths, axes);
    5: [usize; 5], |lengths, axes| unfolded(lengths, axes);
    6: [usize; 6], |lengths, axes| unfolded(lengths, axes);
}

#[inline(always)]
fn unfolded<const N: usize>(lengths: &[usize], [x, y, mut outer]: [usize; 3]) -> [usize; N] {
    let mut index = [x; N];
    index[N - 2] = y;
    for axis in (0..N - 2).rev() {
        // No thread runs if a length is 0. A division that can't panic is hoisted out of the loop over a row.
        let len = lengths[axis].max(1);
        index[axis] = outer % len;
        outer /= len;
    }
    index
}
