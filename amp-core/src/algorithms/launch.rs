//! Launches that come with promises, and what an algorithm must know of its user's closures.

pub(super) use amp_runtime::Promises;
use amp_runtime::{Span, unsuitable};

use crate::data::Data;
use crate::launch::Shared;
use crate::support::AmpClosure;
use crate::{Accelerator, Array, Domain, Element, Kernel, Result, ViewMut};

/// For a launch that writes all of `out`, which then needs no upload and loses any earlier fault.
pub(super) fn filling<T, const N: usize>(out: &ViewMut<T, N>) -> Promises {
    Promises::filling(out.window.storage)
}

/// As [`parallel_for_each`](crate::parallel_for_each).
pub(super) fn launch<D: Domain>(promises: Promises, domain: D, mut kernel: impl Kernel<D::Index>) -> Result<()> {
    let parts = kernel.parts();
    let native = Shared(parts.native);
    let run = |span: &Span| domain.run(native.get(), span);
    // SAFETY: as in `parallel_for_each`.
    unsafe { amp_runtime::launch_with(promises, parts.describe, parts.captures, domain.lengths(), &run) }
}

/// For a kernel whose threads each take a run of items.
pub(super) fn launch_runs<D: Domain>(promises: Promises, domain: D, mut kernel: impl Kernel<D::Index>) -> Result<()> {
    let parts = kernel.parts();
    let native = Shared(parts.native);
    let run = |span: &Span| amp_runtime::run_heavy(native.get(), |axes| domain.index(axes), span);
    // SAFETY: as in `parallel_for_each`.
    unsafe { amp_runtime::launch_with(promises, parts.describe, parts.captures, domain.lengths(), &run) }
}

/// For a kernel that only a device runs, so that the user's build has no native code to make for it.
pub(super) fn launch_on_device<D: Domain>(
    promises: Promises,
    domain: D,
    mut kernel: impl Kernel<D::Index>,
) -> Result<()> {
    let parts = kernel.parts();
    // SAFETY: as in `parallel_for_each`.
    unsafe { amp_runtime::launch_with(promises, parts.describe, parts.captures, domain.lengths(), &refuse_the_cpu) }
}

fn refuse_the_cpu(_: &Span) {
    panic!("the arrays of an algorithm and of its closures must be on one accelerator");
}

/// Keeps for later the error of a launch that has spoiled `written`, as one on the CPU does with a fault.
///
/// The algorithm's other launches must still be made. They do nothing but pass the fault on to its outputs.
pub(super) fn put_off<T: Element, const N: usize>(launched: Result<()>, written: &Array<T, N>) -> Result<Result<()>> {
    match launched {
        Err(error) if written.view().synchronize().is_ok() => Err(error),
        launched => Ok(launched),
    }
}

/// The accelerator of the arrays that a closure captures.
pub(super) fn home<L: AmpClosure>(closure: &L) -> Option<Accelerator> {
    // SAFETY: these are the captures of a live closure, which keeps their arrays alive.
    unsafe { amp_runtime::accelerator_in(L::Captures::TYPE, std::ptr::from_ref(closure.pieces().1).cast()) }
}

/// Refuses a closure that writes to an array.
pub(super) fn expect_pure(mut closure: impl Kernel<usize>) -> Result<()> {
    amp_runtime::written_array(closure.parts().describe)?.map_or(Ok(()), |name| Err(refuse_writing(name)))
}

fn refuse_writing(name: &str) -> crate::Error {
    unsuitable(format!(
        "a closure of this chain writes to `{name}`, but a scan, or a `collect` after a `filter`, calls each closure \
         more than once; do the writing in a `for_each`, or in a `collect` before those"
    ))
}
