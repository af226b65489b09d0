//! Runs a kernel over a domain.

mod limited;

use amp_runtime::{Accelerator, Placement, Promises, Result, Span};

pub use self::limited::Limited;
use crate::array::Array;
use crate::closure::{Fn0, Kernel};
use crate::data::Element;
use crate::domain::Domain;
use crate::twin::Reflect;

/// Runs `kernel` once for each index of `domain`, in no particular order, and ignores its results.
///
/// The kernel runs on the accelerator that holds its arrays, or on the default one if it has none.
/// On a GPU this returns once the work is queued; reading an array waits for it. The first launch
/// of a kernel compiles it, and later ones reuse that whatever they capture.
///
/// # Errors
/// If the kernel can't be compiled, exceeds a limit of the accelerator, or has arrays on two of them.
///
/// What would panic in Rust is a *fault*, and so is a data race: an error with the line and the thread's index. It comes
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
pub fn parallel_for_each<D: Domain, K: Kernel<D::Index>>(domain: D, kernel: K) -> Result<()> {
    launch(None, Promises::default(), domain, kernel, D::run)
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
    kernel: K,
) -> Result<()> {
    launch(Some(accelerator), Promises::default(), domain, kernel, D::run)
}

/// On the CPU accelerator, `run` calls the kernel's native closure for each thread of a span.
#[inline]
pub(crate) fn launch<D: Domain, K: Kernel<D::Index>>(
    accelerator: Option<&Accelerator>,
    promises: Promises,
    domain: D,
    mut kernel: K,
    run: impl Fn(D, &K::Function, &Span) + Sync,
) -> Result<()> {
    let placement = Placement { accelerator, count: domain.count() };
    let promises = if K::Describer::ALLOWS_RACES { promises.allowing_races() } else { promises };
    let parts = kernel.parts();
    // A `move` closure captures this reference whole, and not just the field behind it, which is not `Sync`.
    let native = &Shared(parts.native);
    let run = move |span: &Span| run(domain, native.0, span);
    // SAFETY: the three parts belong to one kernel, whose index has the domain's rank. The kernel is
    // ours until this returns, and it owns or borrows its arrays, mutably if it writes them.
    unsafe { amp_runtime::launch(parts.describe, parts.captures, domain.lengths(), placement, promises, &run) }
}

/// A native closure that the CPU accelerator's workers share.
struct Shared<'a, F>(&'a F);

// SAFETY: it holds only copies of device types, and workers run together only where the compiler
// has proved, or the launch promises, that none writes an element that another uses.
unsafe impl<F> Sync for Shared<'_, F> {}

/// Runs a closure once on the default accelerator, and returns its value. It is made for unit tests.
///
/// # Errors
/// As [`parallel_for_each`], and any fault of the closure.
///
/// ```
/// use amp::prelude::*;
///
/// #[restrict(amp)]
/// fn multiply(a: i32) -> impl Fn(i32) -> i32 {
///     move |b| a * b
/// }
///
/// assert_eq!(amp::eval(amp!(|| multiply(3)(18)))?, 54);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn eval<R: Element>(closure: impl Fn0<R>) -> Result<R> {
    // A fault reaches the reader through what the kernel writes, and an `R` may have no size.
    let mut result = Array::<(R, bool)>::zeros(1)?;
    parallel_for_each(1, crate::amp!(|only| result[only] = (closure(), true)))?;
    Ok(result.get(0)?.0)
}

/// Compiles a kernel afresh, and returns the WGSL that a device would run over this domain.
pub fn wgsl<D: Domain>(domain: D, mut kernel: impl Kernel<D::Index>) -> Result<String> {
    let parts = kernel.parts();
    // SAFETY: the parts belong to one kernel, which outlives the call.
    unsafe { amp_runtime::wgsl(parts.describe, parts.captures, domain.lengths()) }
}
