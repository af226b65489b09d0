//! Borrowed matrices in host memory, which may have gaps between their rows.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::slice;

use amp::plumbing::{host_rows, host_rows_mut};
use amp::{View, ViewMut};

/// Rows of elements to read.
pub struct Matrix<'a, T> {
    first: *const T,
    /// How many elements there are from the start of one row to the next.
    stride: usize,
    extent: [usize; 2],
    borrow: PhantomData<&'a [T]>,
}

/// Rows of elements to write. It dereferences to its shape.
pub struct MatrixMut<'a, T>(Matrix<'a, T>, PhantomData<&'a mut [T]>);

// SAFETY: a matrix borrows its elements as a slice does. The bounds serve the `MatrixMut` around it too.
unsafe impl<T: Send + Sync> Send for Matrix<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Matrix<'_, T> {}

impl<'a, T> Matrix<'a, T> {
    /// `None` if the view can't be read.
    pub fn of(view: &'a View<T, 2>) -> Option<Self> {
        let (first, stride) = host_rows(view).ok()?;
        Some(Self { first, stride, extent: view.extent().into(), borrow: PhantomData })
    }

    #[inline(always)]
    pub fn extent(&self) -> [usize; 2] {
        self.extent
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *const T {
        self.first
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[T] {
        assert!(y < self.extent[0]);
        // SAFETY: the row exists, and is borrowed.
        unsafe { slice::from_raw_parts(self.first.wrapping_add(y * self.stride), self.extent[1]) }
    }

    /// All the elements, if there are no gaps.
    pub fn as_slice(&self) -> Option<&[T]> {
        // SAFETY: the rows follow one another.
        self.dense_len().map(|len| unsafe { slice::from_raw_parts(self.first, len) })
    }

    #[inline(always)]
    pub fn section(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix<'_, T> {
        assert!(rows.end <= self.extent[0] && columns.end <= self.extent[1]);
        let first = self.first.wrapping_add(rows.start * self.stride + columns.start);
        Matrix { first, stride: self.stride, extent: [rows.len(), columns.len()], borrow: PhantomData }
    }

    /// # Safety
    /// Any bits are a `T` and a `U`, which have the same layout.
    pub unsafe fn cast<U>(&self) -> Matrix<'_, U> {
        Matrix { first: self.first.cast(), stride: self.stride, extent: self.extent, borrow: PhantomData }
    }

    fn dense_len(&self) -> Option<usize> {
        let [rows, columns] = self.extent;
        (rows == 1 || self.stride == columns).then_some(rows * columns)
    }
}

impl<'a, T> MatrixMut<'a, T> {
    /// `None` if the view can't be read.
    pub fn of(view: &'a mut ViewMut<T, 2>) -> Option<Self> {
        let extent = view.extent().into();
        let (first, stride) = host_rows_mut(view).ok()?;
        Some(Self(Matrix { first, stride, extent, borrow: PhantomData }, PhantomData))
    }

    pub fn from_slice(extent: [usize; 2], elements: &'a mut [T]) -> Self {
        assert_eq!(extent[0] * extent[1], elements.len());
        Self(Matrix { first: elements.as_mut_ptr(), stride: extent[1], extent, borrow: PhantomData }, PhantomData)
    }

    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.first.cast_mut()
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        assert!(y < self.extent[0]);
        // SAFETY: the row exists, and is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.as_mut_ptr().wrapping_add(y * self.stride), self.extent[1]) }
    }

    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        // SAFETY: the rows follow one another.
        self.dense_len().map(|len| unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), len) })
    }

    /// Cuts it into blocks of at most this extent. Each comes with its rows and its columns.
    #[inline(always)]
    pub fn blocks(
        &mut self,
        [height, width]: [usize; 2],
    ) -> impl Iterator<Item = ([Range<usize>; 2], MatrixMut<'_, T>)> {
        let whole = &self.0;
        let [rows, columns] = whole.extent;
        let across = columns.div_ceil(width);
        (0..rows.div_ceil(height) * across).map(move |block| {
            let [top, left] = [block / across * height, block % across * width];
            let (ys, xs) = (top..rows.min(top + height), left..columns.min(left + width));
            // No two blocks share an element.
            ([ys.clone(), xs.clone()], MatrixMut(whole.section(ys, xs), PhantomData))
        })
    }

    /// # Safety
    /// As for [`Matrix::cast`].
    pub unsafe fn cast_mut<U>(&mut self) -> MatrixMut<'_, U> {
        // SAFETY: the caller vouches for it.
        MatrixMut(unsafe { self.0.cast() }, PhantomData)
    }
}

impl<'a, T> Deref for MatrixMut<'a, T> {
    type Target = Matrix<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Matrix<'a, T> {
        &self.0
    }
}
