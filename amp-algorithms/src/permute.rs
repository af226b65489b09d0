//! Reading and writing at indices.

use amp::plumbing::Call;
use amp::{Element, Result, View, ViewMut, amp};

use crate::chain::AmpIterable;
use crate::errors::expect_len;
use crate::integer::Integer;

/// Sets `out[i]` to `source[indices[i]]`, without waiting. `indices` is an array, a view, a range or a chain.
///
/// # Errors
/// If `out` and `indices` differ in length. An index out of bounds is a fault.
#[track_caller]
pub fn gather<'a, 'b, T: Element, I: Integer>(
    source: impl Into<View<'a, T>>,
    indices: impl AmpIterable<Item = I>,
    out: impl Into<ViewMut<'b, T>>,
) -> Result<()> {
    let _call = Call::enter();
    let source = source.into();
    let indices = indices.amp_iter();
    let out = out.into();
    expect_len("the output of `gather`", out.len(), indices.len)?;
    indices.map(amp!(|index: I| source[index.amp_index()])).collect_into(out)
}

/// Sets `out[indices[i]]` to `source[i]`, without waiting, and leaves the rest of `out`.
///
/// `source` and `indices` are arrays, views, ranges or chains.
///
/// # Errors
/// If `source` and `indices` differ in length. An index out of bounds is a fault, and so is one that comes with two
/// different values.
#[track_caller]
pub fn scatter<'a, T: Element, I: Integer>(
    source: impl AmpIterable<Item = T>,
    indices: impl AmpIterable<Item = I>,
    out: impl Into<ViewMut<'a, T>>,
) -> Result<()> {
    let _call = Call::enter();
    let source = source.amp_iter();
    let indices = indices.amp_iter();
    let mut out = out.into();
    expect_len("the source of `scatter`", source.len, indices.len)?;
    source.zip(indices).for_each(amp!(|(value, index): (T, I)| out[index.amp_index()] = value))
}
