//! What host code does with a view's elements: reading, writing, copying and casting them.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use amp_runtime::{Accelerator, Completion, ErrorKind, Part, Region, Result, bad_argument, block};

use super::window::{Layout, Window};
use super::{View, ViewMut};
use crate::data::Element;
use crate::extent::{Extent, Within};

impl<T: Element, const N: usize> Window<T, N> {
    pub(crate) fn part(&self) -> Part<'_> {
        let Layout { base, extent, sides } = &self.layout;
        // SAFETY: a layout lies within its storage, `cast` checks the element, and the view borrows its hull.
        unsafe { self.storage().part(Region::new(T::TYPE, *base, extent, sides)) }
    }

    fn cast<U: Element>(self) -> Result<Window<U, 1>> {
        let ty = type_name::<U>();
        let size = size_of::<U>();
        let hull = self.layout.hull();
        let is_plain = |element: &&amp_syntax::Type| element.is_plain_bytes() && element.size > 0;
        if let Some(element) = [T::TYPE, U::TYPE].into_iter().find(|element| !is_plain(element)) {
            return Err(bad_argument(format!(
                "cannot cast to or from `{}`: a cast needs fixed-size numbers, or arrays or `#[repr(C)]` structs \
                 of them with no padding, and at least one byte",
                (element.name)()
            )));
        }
        self.layout.expect_dense("cast")?;
        let start = hull.start * size_of::<T>();
        let bytes = hull.len() * size_of::<T>();
        if !start.is_multiple_of(size) || !bytes.is_multiple_of(size) {
            let rule = format!("both must be multiples of its size, {size}");
            return Err(bad_argument(format!(
                "cannot cast {bytes} bytes that start at byte {start} to `{ty}`: {rule}"
            )));
        }
        let needed = align_of::<U>();
        let known = self.storage().alignment();
        if bytes > 0 && known < needed {
            let message =
                format!("cannot cast to `{ty}`: it needs an alignment of {needed}, but the memory's is {known}");
            return Err(bad_argument(message));
        }
        let layout = Layout { base: start / size, ..Layout::of([bytes / size]) };
        Ok(Window { layout, storage: self.storage, data: self.data.cast(), lent: self.lent, shift: self.shift })
    }
}

impl<'a, T: Element, const N: usize> View<'a, T, N> {
    /// The accelerator that holds its array, or `None` for host memory, which goes wherever it is needed.
    pub fn accelerator(&self) -> Option<Accelerator> {
        self.shared.storage().accelerator().cloned()
    }

    /// Waits for the view and reads one element. An index out of bounds is an error.
    pub fn get(&self, index: impl Within<Extent<N>>) -> Result<T> {
        let Extent(index) = index.coordinates();
        let base = self.shared.layout.checked_position(index)?;
        if self.shared.in_kernel().is_some() {
            return Ok(self[index]);
        }
        let window = self.shared.showing(Layout { base, ..Layout::of([1]) });
        let mut element = MaybeUninit::uninit();
        // SAFETY: `T` is the element, and a successful read sets the value.
        unsafe { block(window.part().read(element.as_mut_ptr())).map(|()| element.assume_init()) }
    }

    /// Waits for the view and copies it to the host, in row-major order.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        block(self.collect())
    }

    /// Starts [`to_vec`](Self::to_vec), and returns without waiting.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let squares = Array::from_fn(4, |i| (i * i) as u32)?;
    /// let tail = squares.view().section(2, 2)?.to_vec_async();
    /// // Other work goes here. In an async function, write `tail.await?`.
    /// assert_eq!(tail.wait()?, [4, 9]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn to_vec_async(&self) -> Completion<'a, Vec<T>> {
        let view = self.clone();
        Completion::start(async move { view.collect().await })
    }

    /// Waits for the view and copies it into `out`, which must be as long.
    pub fn copy_to_slice(&self, out: &mut [T]) -> Result<()> {
        block(self.read(out))
    }

    /// Starts [`copy_to_slice`](Self::copy_to_slice). If that is abandoned, `out` may have some of the elements.
    pub fn copy_to_slice_async<'b>(&self, out: &'b mut [T]) -> Completion<'b, ()>
    where
        'a: 'b,
    {
        let view = self.clone();
        Completion::start(async move { view.read(out).await })
    }

    /// Overwrites an array or a view of the same extent, on any accelerator or in host memory.
    ///
    /// Between arrays on one accelerator this does not wait, and the target inherits any fault.
    pub fn copy_to<'b>(&self, target: impl Into<ViewMut<'b, T, N>>) -> Result<()> {
        block(self.overwrite(target.into()))
    }

    /// Starts [`copy_to`](Self::copy_to). If that is abandoned, the target may have some of the elements.
    pub fn copy_to_async<'b>(&self, target: impl Into<ViewMut<'b, T, N>>) -> Completion<'b, ()>
    where
        'a: 'b,
    {
        let view = self.clone();
        let target = target.into();
        Completion::start(async move { view.overwrite(target).await })
    }

    /// Waits for the kernels that have written the view, and reports any fault.
    pub fn synchronize(&self) -> Result<()> {
        block(self.part().synchronize())
    }

    /// Starts [`synchronize`](Self::synchronize), and returns without waiting.
    pub fn synchronize_async(&self) -> Completion<'a, ()> {
        let view = self.clone();
        Completion::start(async move { view.part().synchronize().await })
    }

    /// Starts to move host memory to `accelerator`, so that a later launch there need not.
    pub fn prefetch(&self, accelerator: &Accelerator) -> Result<()> {
        self.part().prefetch(accelerator)
    }

    /// The same bytes as elements of another type, in one row.
    ///
    /// # Errors
    /// Both types must be fixed-size numbers, or arrays or `#[repr(C)]` structs of them with no padding. The view
    /// must have no gaps, its start and its length must be whole `U`s, and host memory must be aligned for `U`.
    pub fn cast<U: Element>(&self) -> Result<View<'a, U>> {
        Ok(View { shared: self.shared.cast()?, owner: self.owner.clone(), borrow: PhantomData })
    }

    /// A method, so that an `async` block captures the whole view, which keeps the storage alive, and not just its
    /// window.
    fn part(&self) -> Part<'_> {
        self.shared.part()
    }

    async fn collect(&self) -> Result<Vec<T>> {
        // SAFETY: `T` is the element.
        unsafe { self.part().to_vec() }.await
    }

    async fn read(&self, out: &mut [T]) -> Result<()> {
        self.part().expect_len(out.len())?;
        // SAFETY: `T` is the element, the length was checked, and `out` is borrowed for as long as this is polled.
        unsafe { self.part().read(out.as_mut_ptr()) }.await
    }

    async fn overwrite(&self, target: ViewMut<'_, T, N>) -> Result<()> {
        if self.extent() != target.extent() {
            let [from, to] = [self.extent().0, target.extent().0];
            let message = format!("cannot copy extent {from:?} to extent {to:?}; reshape one, or take a section");
            return Err(bad_argument(message));
        }
        let sink = target.view();
        // SAFETY: the extents are the same, and `target` is borrowed mutably.
        let copied = unsafe { self.part().copy_to(sink.part()) }.await;
        // Dropping it would block, and could report an error only by panicking. A lost device may be its device too.
        if target.owner.is_some() && copied.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::DeviceLost) {
            sink.part().synchronize().await?;
        }
        copied
    }
}

/// The methods of a [`View`] that copy its elements out, for a type that has `view()`.
macro_rules! reads_through_view {
    () => {
        /// Waits for the elements and copies them to the host, in row-major order.
        pub fn to_vec(&self) -> Result<Vec<T>> {
            self.view().to_vec()
        }

        /// As [`View::to_vec_async`](crate::View::to_vec_async).
        pub fn to_vec_async(&self) -> Completion<'_, Vec<T>> {
            self.view().to_vec_async()
        }

        /// Waits for the elements and copies them into `out`, which must be as long.
        pub fn copy_to_slice(&self, out: &mut [T]) -> Result<()> {
            self.view().copy_to_slice(out)
        }

        /// As [`View::copy_to_slice_async`](crate::View::copy_to_slice_async).
        pub fn copy_to_slice_async<'b>(&'b self, out: &'b mut [T]) -> Completion<'b, ()> {
            self.view().copy_to_slice_async(out)
        }

        /// As [`View::copy_to`](crate::View::copy_to).
        pub fn copy_to<'b>(&self, target: impl Into<ViewMut<'b, T, N>>) -> Result<()> {
            self.view().copy_to(target)
        }

        /// As [`View::copy_to_async`](crate::View::copy_to_async).
        pub fn copy_to_async<'b>(&'b self, target: impl Into<ViewMut<'b, T, N>>) -> Completion<'b, ()> {
            self.view().copy_to_async(target)
        }
    };
}
pub(crate) use reads_through_view;

impl<T: Element, const N: usize> ViewMut<'_, T, N> {
    /// As [`View::accelerator`].
    pub fn accelerator(&self) -> Option<Accelerator> {
        self.view().accelerator()
    }

    /// As [`View::get`].
    pub fn get(&self, index: impl Within<Extent<N>>) -> Result<T> {
        self.view().get(index)
    }

    reads_through_view!();

    /// Waits for the kernels that have written the view, and reports any fault. Host memory then has their results.
    ///
    /// The accelerator keeps its copy, so the next launch uploads nothing.
    pub fn synchronize(&self) -> Result<()> {
        self.view().synchronize()
    }

    /// As [`View::synchronize_async`].
    pub fn synchronize_async(&self) -> Completion<'_, ()> {
        self.view().synchronize_async()
    }

    /// As [`View::prefetch`].
    pub fn prefetch(&self, accelerator: &Accelerator) -> Result<()> {
        self.view().prefetch(accelerator)
    }

    /// As [`View::cast`].
    pub fn cast<U: Element>(&mut self) -> Result<ViewMut<'_, U>> {
        Ok(ViewMut::through(self.window.cast()?))
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        if self.window.in_kernel().is_some() {
            self.iter_mut().for_each(|place| *place = value);
            return Ok(());
        }
        // SAFETY: `T` is the element, and `self` is borrowed mutably.
        unsafe { self.window.part().fill(value) }
    }

    /// Overwrites the view with `elements`, which must be as many, in row-major order.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        if self.window.in_kernel().is_some() {
            let (len, given) = (self.len(), elements.len());
            if len != given {
                return Err(bad_argument(format!("the view has {len} elements but the slice has {given}")));
            }
            self.iter_mut().zip(elements).for_each(|(place, value)| *place = *value);
            return Ok(());
        }
        // SAFETY: `T` is the element, and `self` is borrowed mutably.
        unsafe { self.window.part().write(elements) }
    }

    /// Gives up the present contents, so that they need not move to an accelerator or back from one.
    ///
    /// Each element is then some valid value, which may differ from read to read, until it is written.
    pub fn discard(&mut self) {
        // SAFETY: `self` is borrowed mutably.
        unsafe { self.window.part().discard() }
    }
}
