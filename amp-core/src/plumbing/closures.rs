//! Questions about the user's closures, and a way to compose them.

use amp_runtime::{Accelerator, Result};
use amp_syntax::Function;

use crate::closure::{AmpClosure, Fn1, Fn2, HostFunction1, HostFunction2, KeptClosure, Kernel, Lambda, copies};
use crate::data::{Data, Element};
use crate::twin::{Reflect, itself};

/// Any [`amp!`](crate::amp!) closure, or a reference to one. [`Fn1`], its like and [`Kernel`] all imply it.
pub trait Closure: AmpClosure {}

impl<L: AmpClosure> Closure for L {}

/// The accelerator of the arrays that a closure captures. `None` if it has none, or only views of host memory.
pub fn accelerator_of<L: Closure>(closure: &L) -> Option<Accelerator> {
    // SAFETY: these are the captures of a live closure, which keeps their arrays alive.
    unsafe { amp_runtime::accelerator_in(L::Captures::TYPE, std::ptr::from_ref(closure.pieces().1).cast()) }
}

/// The name of an array or a view that `kernel` may write, if there is one. It is compiled, but does not run.
///
/// An algorithm that calls the user's closures more than once for an item uses this to refuse those with effects.
pub fn written_array(mut kernel: impl Kernel<usize>) -> Result<Option<&'static str>> {
    amp_runtime::written_array(kernel.parts().describe)
}

/// Whether integer overflow is a fault in the crate that wrote `kernel`, which does not run.
///
/// Host code that stands in for a kernel may let integers wrap only if it is not.
pub fn checks_overflow(mut kernel: impl Kernel<usize>) -> bool {
    match ((kernel.parts().describe)().function)() {
        Function::Written { definition, .. } => definition.checks_overflow,
        _ => true,
    }
}

/// The same as `amp!(move |i| then(i, first(i)?))`, but cheap to nest.
///
/// An `amp!` closure is three closures to rustc, each with all the generics of its function in its name. So a name
/// triples with each closure that wraps another, and a debug build's time and size grow with it. Here they only add up.
///
/// ```
/// use amp::prelude::*;
///
/// let halves = amp!(|i: usize| (i % 2 == 0).then_some(i / 2));
/// let sums = amp::plumbing::and_then(halves, amp!(|i: usize, half: usize| Some(i + half)));
/// assert_eq!(amp::eval(amp!(|| [sums(3), sums(4)]))?, [None, Some(6)]);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn and_then<T: Element, U: Element>(
    first: impl Fn1<usize, Option<T>>,
    then: impl Fn2<usize, T, Option<U>>,
) -> impl Fn1<usize, Option<U>> {
    // Each part of the result comes from a function that is generic over only what that part needs.
    let (sent_first, kept_first) = copies(&first);
    let (sent_then, kept_then) = copies(&then);
    let captures = (sent_first, (sent_then, ()));
    // SAFETY: the template captures two closures with these signatures, in this order, and `native` has its body. The
    // compiler takes the body of a captured closure from the captures, not from the template. The guard owns both originals.
    unsafe { template::<T, U>().with_parts(native(kept_first, kept_then), captures, (first, then)) }
}

fn template<T: Element, U: Element>() -> Lambda<(usize,), impl Sized, impl Sized, impl Reflect, impl Sized> {
    let first = crate::amp!(move |_: usize| -> Option<T> { None });
    let then = crate::amp!(move |_: usize, _: T| -> Option<U> { None });
    crate::amp!(move |i: usize| {
        let value = first(i)?;
        then(i, value)
    })
}

#[inline(always)]
fn native<T, U>(
    first: KeptClosure<impl Fn(usize) -> Option<T>, HostFunction1>,
    then: KeptClosure<impl Fn(usize, T) -> Option<U>, HostFunction2>,
) -> impl Fn(usize) -> Option<U> {
    itself(
        #[inline(always)]
        move |i: usize| {
            let value: Option<T> = first.native(i);
            then.native(i, value?)
        },
    )
}
