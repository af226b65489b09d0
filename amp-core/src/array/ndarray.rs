//! Conversions to and from the arrays and views of the `ndarray` crate.

use amp_runtime::{Error, Result, bad_argument};
use ndarray::{ArrayBase, ArrayView, ArrayViewMut, Dim, Dimension, ShapeBuilder, ShapeError, StrideShape};

use super::Array;
use crate::data::Element;
use crate::view::{Layout, View, ViewMut};

/// ndarray's shape for `N` axes.
type Axes<const N: usize> = Dim<[usize; N]>;

fn extent_of<const N: usize>(shape: &[usize]) -> [usize; N] {
    std::array::from_fn(|axis| shape[axis])
}

fn axes_of<D: Dimension, const N: usize>(lengths: [usize; N]) -> D {
    let mut axes = D::zeros(N);
    (0..N).for_each(|axis| axes[axis] = lengths[axis]);
    axes
}

impl<const N: usize> Layout<N> {
    /// Its shape within its hull.
    fn for_ndarray<D: Dimension>(&self) -> StrideShape<D> {
        let shape: D = axes_of(self.extent);
        if self.is_dense() {
            return shape.into();
        }
        shape.strides(axes_of::<D, N>(std::array::from_fn(|axis| self.sides[axis + 1..].iter().product())))
    }

    fn refused(&self, error: ShapeError) -> Error {
        bad_argument(format!("ndarray refuses the extent {:?}: {error}", self.extent))
    }
}

/// Borrows the elements, which must be in standard layout.
impl<'a, T: Element, const N: usize> TryFrom<ArrayView<'a, T, Axes<N>>> for View<'a, T, N>
where
    Axes<N>: Dimension,
{
    type Error = Error;

    fn try_from(view: ArrayView<'a, T, Axes<N>>) -> Result<Self> {
        let refusal = || refuse_strides(view.shape(), view.strides());
        Self::new(extent_of(view.shape()), view.to_slice().ok_or_else(refusal)?)
    }
}

/// Borrows the elements, which must be in standard layout.
impl<'a, T: Element, const N: usize> TryFrom<ArrayViewMut<'a, T, Axes<N>>> for ViewMut<'a, T, N>
where
    Axes<N>: Dimension,
{
    type Error = Error;

    fn try_from(view: ArrayViewMut<'a, T, Axes<N>>) -> Result<Self> {
        let extent = extent_of::<N>(view.shape());
        let strides = view.strides().to_vec();
        Self::new(extent, view.into_slice().ok_or_else(|| refuse_strides(&extent, &strides))?)
    }
}

/// Copies the elements, in any layout, to the default accelerator.
impl<T: Element, S: ndarray::Data<Elem = T>, const N: usize> TryFrom<&ArrayBase<S, Axes<N>>> for Array<T, N>
where
    Axes<N>: Dimension,
{
    type Error = Error;

    fn try_from(source: &ArrayBase<S, Axes<N>>) -> Result<Self> {
        let extent = extent_of(source.shape());
        match source.as_slice() {
            Some(elements) => Self::from_shape(extent, elements),
            None => Self::from_items(extent.into(), source.iter().copied()),
        }
    }
}

impl<T: Element, const N: usize> Array<T, N>
where
    Axes<N>: Dimension,
{
    /// Waits for the array and copies it to the host.
    pub fn to_ndarray(&self) -> Result<ndarray::Array<T, Axes<N>>> {
        let refused = |error| self.window().layout.refused(error);
        ndarray::Array::from_shape_vec(axes_of::<Axes<N>, N>(self.extent), self.to_vec()?).map_err(refused)
    }
}

impl<'a, T: Element, const N: usize> View<'a, T, N>
where
    Axes<N>: Dimension,
{
    /// Waits for the elements, and lends them in host memory.
    pub fn as_ndarray(&self) -> Result<ArrayView<'a, T, Axes<N>>> {
        // SAFETY: nothing writes or frees anything in the hull during `'a`.
        let hull = unsafe { &*self.shared.hull_on_host(false)? };
        let layout = self.shared.layout;
        ArrayView::from_shape(layout.for_ndarray(), hull).map_err(|error| layout.refused(error))
    }
}

impl<T: Element, const N: usize> ViewMut<'_, T, N>
where
    Axes<N>: Dimension,
{
    /// As [`View::as_ndarray`], to change them. The next launch on a GPU uploads them all.
    pub fn as_ndarray_mut(&mut self) -> Result<ArrayViewMut<'_, T, Axes<N>>> {
        // SAFETY: `self` is borrowed mutably, and no other view that is usable meanwhile meets its hull.
        let hull = unsafe { &mut *self.window.hull_on_host(true)? };
        let layout = self.window.layout;
        ArrayViewMut::from_shape(layout.for_ndarray(), hull).map_err(|error| layout.refused(error))
    }
}

fn refuse_strides(extent: &[usize], strides: &[isize]) -> Error {
    bad_argument(format!(
        "a view needs an ndarray in standard layout, but this one has shape {extent:?} and strides {strides:?}; \
         use `as_standard_layout()`, or take a `section` of a view of the whole"
    ))
}
