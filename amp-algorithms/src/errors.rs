//! Checks of arguments, and the order in which an algorithm reports faults.

use amp::plumbing::bad_argument;
use amp::{Array, Element, Result, restrict};

/// Refuses an argument whose length is not the one that the others imply.
pub fn expect_len(what: &str, len: usize, needed: usize) -> Result<()> {
    if len == needed { Ok(()) } else { Err(bad_argument(format!("{what} has {len} elements but needs {needed}"))) }
}

/// Refuses more items than a `u32` can count.
pub fn expect_countable(what: &str, len: usize) -> Result<()> {
    let refuse = |_| bad_argument(format!("{what} takes at most {} items but was given {len}", u32::MAX));
    u32::try_from(len).map(drop).map_err(refuse)
}

/// The bounds check of an index, for a loop that makes its own.
#[restrict(amp)]
#[inline(always)]
pub fn expect_index(index: usize, len: usize) {
    if index >= len {
        // A message borrows its numbers, which would keep the caller's in memory.
        let (index, len) = (index, len);
        panic!("index out of bounds: the len is {len} but the index is {index}");
    }
}

/// Puts a fault in the inner result, to be returned after the remaining launches, and any other error in the outer one.
///
/// On the CPU a launch returns its fault at once, and poisons `written`. The algorithm's other launches must still be
/// made, since they pass that poison on to the user's outputs:
///
/// ```text
/// let first = defer_fault(write_totals(&mut totals), &totals)?;
/// first.and(add_totals(&totals, out))
/// ```
pub fn defer_fault<T: Element, const N: usize>(launched: Result<()>, written: &Array<T, N>) -> Result<Result<()>> {
    match launched {
        Err(error) if written.view().synchronize().is_ok() => Err(error),
        launched => Ok(launched),
    }
}
