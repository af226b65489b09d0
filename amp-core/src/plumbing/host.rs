//! A matrix in host memory, for code that is not a kernel. Unlike a slice, it may have gaps between its rows.

use amp_runtime::Result;

use crate::view::{View, ViewMut};

/// Waits for the view, and gives the address of its first element and the number of elements from one row to the next.
///
/// Its elements can be read there while it is borrowed. Those in the gaps are not its own.
///
/// # Errors
/// As [`View::to_vec`].
///
/// ```
/// use amp::prelude::*;
///
/// let right = View::new([2, 3], &[1, 2, 3, 4, 5, 6])?.section([0, 1], [2, 2])?;
/// let (first, stride) = amp::plumbing::host_rows(&right)?;
/// // SAFETY: the view has a second row.
/// assert_eq!(unsafe { *first.add(stride) }, 5);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn host_rows<T>(view: &View<T, 2>) -> Result<(*const T, usize)> {
    // SAFETY: it changes nothing.
    let hull = unsafe { view.shared.hull_on_host(false)? };
    Ok((hull.cast_const().cast(), view.shared.layout.sides[1]))
}

/// As [`host_rows`], to change the elements before the view is next used.
pub fn host_rows_mut<T>(view: &mut ViewMut<T, 2>) -> Result<(*mut T, usize)> {
    // SAFETY: the view is borrowed mutably, and the caller can use the address only in `unsafe` code.
    let hull = unsafe { view.window.hull_on_host(true)? };
    Ok((hull.cast(), view.window.layout.sides[1]))
}
