//! Windows on arrays and on host memory.

mod device;
mod elements;
mod iter;
mod layout;
mod shapes;
mod slices;
mod transfer;
mod window;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use amp_runtime::{Result, Shift, Storage};
use amp_syntax::{Cloning, MAX_RANK, Role, Shape, Type};

pub(crate) use self::device::DeviceWindow;
pub(crate) use self::elements::{expect_alive, indexed};
pub use self::iter::{Iter, IterMut};
pub(crate) use self::shapes::{borrowed_rows, borrows, conversions, sizes};
pub(crate) use self::slices::{each_range, sliced};
pub(crate) use self::transfer::reads_through_view;
pub(crate) use self::window::{Layout, Window};
use crate::closure::{Writable, has_elements};
use crate::data::{Data, Element, record};
use crate::extent::Extent;
use crate::facts::sequences;
use crate::twin::marked;

/// A read-only window of `N` axes on an [`Array`](crate::Array) or on host memory.
///
/// A kernel indexes it as it does an array. Host memory goes to the accelerator that runs the kernel, when a launch
/// first needs it, and stays there for as long as the view lives. The CPU accelerator uses it in place.
///
/// ```
/// use amp::prelude::*;
///
/// let (heights, mut sums) = ([1, 2, 3, 4, 5, 6], [0; 2]);
/// let (grid, mut out) = (View::new([2, 3], &heights)?, ViewMut::new(2, &mut sums)?);
/// parallel_for_each(2, amp!(|y| out[y] = grid.row(y).iter().sum::<i32>()))?;
/// drop(out);
/// assert_eq!(sums, [6, 15]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// Amp code can take views as parameters, hold them in marked structs, and call `extent`, `len`, `is_empty`, `view`,
/// `view_mut`, `section`, `row`, `reshape`, `split_at`, `iter`, `iter_mut` and `clone`. None of those moves data. A view of
/// one axis takes ranges and dereferences to a slice, in a kernel too.
///
/// Indexing and iterating in host code are never stale: they wait for the view's elements. They panic where
/// [`get`](Self::get) would return an error.
pub struct View<'a, T, const N: usize = 1> {
    pub(crate) shared: Window<T, N>,
    /// The storage for host memory. It names no lifetime, so dropping it doesn't extend the view's borrow.
    owner: Option<Arc<Storage>>,
    borrow: PhantomData<&'a [T]>,
}

/// A [`View`] that a kernel or host code can write.
///
/// Host memory has the results once the view is [synchronised](Self::synchronize) or dropped. So the view borrows
/// its source until it is dropped, and so do its sections: end their scope, or call `drop`, to use the source again.
///
/// ```
/// use amp::prelude::*;
///
/// let mut data = [1, 2, 3, 0, 0, 0];
/// {
///     let mut all = ViewMut::new(6, &mut data)?;
///     let (low, mut high) = all.split_at(3);
///     parallel_for_each(3, amp!(|i| high[i] = 10 * low[2 - i]))?;
/// }
/// assert_eq!(data, [1, 2, 3, 30, 20, 10]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Panics
/// Dropping the view that [`new`](Self::new) made panics if its elements can't be brought back and nothing has
/// reported why, unless the thread is already panicking. Call `synchronize` first to get the error instead.
pub struct ViewMut<'a, T, const N: usize = 1> {
    pub(crate) window: Window<T, N>,
    /// The storage for host memory, in the view that `new` made.
    owner: Option<Arc<Storage>>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a view borrows its elements as a slice does, and `Storage` is `Send` and `Sync`.
unsafe impl<T: Sync, const N: usize> Send for View<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize> Sync for View<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Send, const N: usize> Send for ViewMut<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize> Sync for ViewMut<'_, T, N> {}

/// A window on `len` elements of the user's, and the storage that it points to.
///
/// # Safety
/// As for [`Storage::borrowed`].
unsafe fn on_host<T: Element, const N: usize>(
    Extent(extent): Extent<N>,
    data: *mut T,
    len: usize,
) -> Result<(Window<T, N>, Option<Arc<Storage>>)> {
    const { assert!(1 <= N && N <= MAX_RANK, "a view has 1 to 6 axes") };
    // SAFETY: the caller vouches for the elements.
    let storage = Arc::new(unsafe { Storage::borrowed(data.cast(), len, T::TYPE, &extent)? });
    let layout = Layout::of(extent);
    Ok((Window { layout, storage: Arc::as_ptr(&storage), data, lent: false, shift: Shift::NONE }, Some(storage)))
}

impl<'a, T: Element, const N: usize> View<'a, T, N> {
    /// Shows `data`, which is in row-major order. It fails unless its length is the extent's size.
    pub fn new(extent: impl Into<Extent<N>>, data: &'a [T]) -> Result<Self> {
        // SAFETY: only views with this lifetime use the storage, and none of them writes.
        let (shared, owner) = unsafe { on_host(extent.into(), data.as_ptr().cast_mut(), data.len())? };
        Ok(Self { shared, owner, borrow: PhantomData })
    }
}

impl<'a, T: Element, const N: usize> ViewMut<'a, T, N> {
    /// Shows `data`, which is in row-major order. It fails unless its length is the extent's size.
    pub fn new(extent: impl Into<Extent<N>>, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: only this view and those that borrow it use the storage, so forgetting it ends all use.
        let (window, owner) = unsafe { on_host(extent.into(), data.as_mut_ptr(), data.len())? };
        Ok(Self { window, owner, borrow: PhantomData })
    }
}

// `device.rs` has the device's form of each of these, and the rest are built on them.
impl<'a, T, const N: usize> View<'a, T, N> {
    /// A view that owns nothing. The caller borrows the elements for `'a`.
    #[inline(always)]
    pub(crate) fn through(shared: Window<T, N>) -> Self {
        Self { shared, owner: None, borrow: PhantomData }
    }

    /// Another view of the same storage, whose layout lies within this one's.
    #[inline(always)]
    fn showing<const M: usize>(&self, layout: Layout<M>) -> View<'a, T, M> {
        View { shared: self.shared.showing(layout), owner: self.owner.clone(), borrow: PhantomData }
    }
}

impl<T, const N: usize> ViewMut<'_, T, N> {
    /// A view that owns nothing. The caller borrows the elements mutably for its lifetime.
    #[inline(always)]
    pub(crate) fn through(window: Window<T, N>) -> Self {
        Self { window, owner: None, borrow: PhantomData }
    }
}

impl<T, const N: usize> Drop for ViewMut<'_, T, N> {
    #[inline]
    fn drop(&mut self) {
        if let Some(storage) = self.owner.take() {
            write_back(storage);
        }
    }
}

#[inline(never)]
fn write_back(storage: Arc<Storage>) {
    if let Err(error) = storage.write_back() {
        panic!("a dropped view of host memory has an error that `synchronize()` would have returned: {error}");
    }
}

macro_rules! device_types {
    ($($view:ident.$field:ident: $role:ident),*) => {$(
        has_elements!($view<'_, T, N>);

        // SAFETY: the offset is rustc's, and a view's header never changes while a closure holds it.
        unsafe impl<T: Data, const N: usize> Data for $view<'_, T, N> {
            const TYPE: &'static Type = &record!($field: Window::<T, N>::TYPE).with_role(Role::$role);

            #[inline(always)]
            fn lend_arrays(&mut self, shift: Shift) {
                // This is a bitwise copy, so it must not release the `Arc`.
                std::mem::forget(self.owner.take());
                self.$field.lend_arrays(shift);
            }
        }

        marked!([T, const N: usize] $view<'_, T, N> = Shape::plain(&[stringify!($field)], Cloning::Written));
        sequences!([T, const N: usize] $view<'_, T, N>;);

        /// Leaves out the elements, so that printing never waits or fails.
        impl<T, const N: usize> fmt::Debug for $view<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($view)).field("extent", &self.$field.layout.extent).finish_non_exhaustive()
            }
        }
    )*};
}

device_types!(View.shared: ReadOnly, ViewMut.window: Wrapper);

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Writable for ViewMut<'_, T, N> {}
