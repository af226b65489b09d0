//! Runs a kernel over a domain.

use amp_runtime::{Accelerator, Placement, Result, Span, Storage};

use crate::__private::Position;
use crate::data::Element;
use crate::extent::{Extent, Within};
use crate::kernel::Kernel;

/// Runs `kernel` once for each index of `domain`, in no particular order, and ignores its results.
///
/// The kernel runs on the accelerator that holds its arrays, or on the default one if it has none.
/// On a GPU this returns once the work is queued; reading an array waits for it. The first launch
/// of a kernel compiles it, and later ones reuse that whatever they capture.
///
/// # Errors
/// If the kernel can't be compiled, exceeds a limit of the accelerator, or has arrays on two of them.
///
/// What would panic in Rust is a *fault*: an error with the line and the thread's index. It comes
/// from this call, or from the next read or [`wait`](amp_runtime::Accelerator::wait) that depends on it.
/// The arrays that the kernel writes, and any computed from them, keep reporting it until they are
/// overwritten whole.
///
/// ```
/// use amp::prelude::*;
///
/// let x = Array::from_slice(&[1.0f32, 2.0, 3.0])?;
/// let mut y = Array::<f32, 1>::zeros(x.extent())?;
/// parallel_for_each(y.extent(), amp!(|i| y[i] = 2.0 * x[i]))?;
/// assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn parallel_for_each<D: Domain, K: Kernel<D::Index>>(domain: D, mut kernel: K) -> Result<()> {
    launch(None, domain, &mut kernel)
}

/// As [`parallel_for_each`], on this accelerator. Views of host memory move to it.
///
/// # Errors
/// Also if one of the kernel's arrays is on another accelerator.
///
/// ```
/// use amp::prelude::*;
///
/// let mut data = [1, 2, 3];
/// let mut view = ViewMut::new(3, &mut data)?;
/// parallel_for_each_on(&Accelerator::cpu(), 3, amp!(|i| view[i] *= 2))?;
/// assert_eq!(view.to_vec()?, [2, 4, 6]);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn parallel_for_each_on<D: Domain, K: Kernel<D::Index>>(
    accelerator: &Accelerator,
    domain: D,
    mut kernel: K,
) -> Result<()> {
    launch(Some(accelerator), domain, &mut kernel)
}

#[inline]
fn launch<D: Domain, K: Kernel<D::Index>>(accelerator: Option<&Accelerator>, domain: D, kernel: &mut K) -> Result<()> {
    let placement = Placement { accelerator, count: domain.count() };
    let parts = kernel.parts();
    let native = Shared(parts.native);
    let run = |span: &Span| domain.run(native.get(), span);
    // SAFETY: the three parts belong to one kernel, whose index has the domain's rank. The kernel is
    // ours until this returns, and it owns or borrows its arrays, mutably if it writes them.
    unsafe { amp_runtime::launch(parts.describe, parts.captures, domain.lengths(), placement, &run) }
}

/// A native closure that the CPU accelerator's workers share.
pub(crate) struct Shared<'a, F>(pub &'a F);

// SAFETY: it holds only copies of device types, and workers run together only where the compiler
// has proved that none writes an element that another uses.
unsafe impl<F> Sync for Shared<'_, F> {}

impl<F> Shared<'_, F> {
    #[inline(always)]
    pub fn get(&self) -> &F {
        self.0
    }
}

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

    /// The index of the thread at `axes`, which has the last axis first. The third counts through all that are left.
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
    ($($domain:ty: $index:ty, |$lengths:pat_param, $axes:pat_param| $make:expr;)*) => {$(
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
    )*};
}

domains! {
    usize: usize, |_, [x, _, _]| x;
    [usize; 1]: usize, |_, [x, _, _]| x;
    [usize; 2]: [usize; 2], |_, [x, y, _]| [y, x];
    [usize; 3]: [usize; 3], |_, [x, y, z]| [z, y, x];
    Extent<1>: usize, |_, [x, _, _]| x;
    Extent<2>: [usize; 2], |_, [x, y, _]| [y, x];
    Extent<3>: [usize; 3], |_, [x, y, z]| [z, y, x];
    [usize; 4]: [usize; 4], |lengths, axes| unfolded(lengths, axes);
    Extent<4>: [usize; 4], |lengths, axes| unfolded(lengths, axes);
    [usize; 5]: [usize; 5], |lengths, axes| unfolded(lengths, axes);
    Extent<5>: [usize; 5], |lengths, axes| unfolded(lengths, axes);
    [usize; 6]: [usize; 6], |lengths, axes| unfolded(lengths, axes);
    Extent<6>: [usize; 6], |lengths, axes| unfolded(lengths, axes);
}

#[inline(always)]
fn unfolded<const N: usize>(lengths: &[usize], [x, y, mut outer]: [usize; 3]) -> [usize; N] {
    let mut index = [x; N];
    index[N - 2] = y;
    for axis in (0..N - 2).rev() {
        // No thread runs if a length is 0. With no way to panic, the division leaves the loop over a row.
        let len = lengths[axis].max(1);
        (index[axis], outer) = (outer % len, outer / len);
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
