//! Arrays that live on an accelerator.

mod interop;
#[cfg(feature = "ndarray")]
mod ndarray;
mod views;

use std::fmt;
use std::ptr::NonNull;

use amp_runtime::{Accelerator, Completion, Result, Shift, Storage, accelerator};
use amp_syntax::{Cloning, Kind, Role, Shape, Type};

use crate::closure::{Replaced, Writable, has_elements};
use crate::data::{Data, Element, record};
use crate::domain::Domain;
use crate::extent::{Extent, Within};
use crate::facts::sequences;
use crate::library::everywhere;
use crate::twin::{Slot, marked, probe, slot};
use crate::view::{ViewMut, indexed, reads_through_view};

/// How much of an array that is made item by item is on the host at a time.
const CHUNK_BYTES: usize = 1 << 20;

/// Elements in an accelerator's memory, with `N` axes (1 to 6) in row-major order.
///
/// A new array goes to the [default accelerator](accelerator()) and stays there. Kernels index it as
/// `a[i]`, `a[[y, x]]` or `a[[z, y, x]]`, and each axis is checked.
///
/// ```
/// use amp::prelude::*;
///
/// let mut grid = Array::<u32, 2>::zeros([2, 3])?;
/// parallel_for_each(grid.extent(), amp!(|[y, x]| grid[[y, x]] = (10 * y + x) as u32))?;
/// assert_eq!(grid.to_vec()?, [0, 1, 2, 10, 11, 12]);
/// assert_eq!(grid[[1, 2]], 12);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// It dereferences to a slice of all its elements, and at rank 1 it takes ranges. So a kernel can pass `&a` or `&a[lo..hi]`
/// to a function of `&[T]`.
///
/// # Indexing in host code
/// It is never stale, but on a GPU the first index after a change waits and copies the whole array to
/// the host. Elements assigned there go back before the array's next use. It panics where
/// [`get`](Self::get) would return an error.
///
/// # Errors
/// Making an array fails if it is too large for the accelerator. Reading fails if the array depends on a
/// kernel's fault, until it is overwritten whole. Everything fails once the device is lost.
pub struct Array<T, const N: usize = 1> {
    // No field changes while the array lives, so a bitwise copy is as good as the original.
    pub(crate) extent: [usize; N],
    pub(crate) storage: NonNull<Storage>,
    /// The elements on the CPU accelerator; null on a device.
    pub(crate) data: *mut T,
    /// Whether this is the copy that a kernel's thread uses natively. It owns nothing.
    pub(crate) lent: bool,
    /// In a lent copy, what its thread adds to the last index.
    pub(crate) shift: Shift,
}

// SAFETY: an array owns its elements as a `Vec` does, and `Storage` is `Send` and `Sync`.
unsafe impl<T: Send, const N: usize> Send for Array<T, N> {}
// SAFETY: as above; elements change only through `&mut self`.
unsafe impl<T: Sync, const N: usize> Sync for Array<T, N> {}

impl<T: Element> Array<T> {
    /// Copies `elements` to the default accelerator.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let primes = Array::from_slice(&[2u32, 3, 5])?;
    /// assert_eq!((primes.len(), primes.get(2)?), (3, 5));
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn from_slice(elements: &[T]) -> Result<Self> {
        Self::from_shape(elements.len(), elements)
    }
}

impl<T: Element, const N: usize> Array<T, N> {
    /// An array in which every number is 0, every `bool` is `false`, and every enum has its first variant.
    pub fn zeros(extent: impl Into<Extent<N>>) -> Result<Self> {
        Self::zeros_on(&accelerator()?, extent)
    }

    /// As [`zeros`](Self::zeros), on this accelerator.
    pub fn zeros_on(accelerator: &Accelerator, extent: impl Into<Extent<N>>) -> Result<Self> {
        const { assert!(1 <= N && N <= amp_syntax::MAX_RANK, "an `Array` has 1 to 6 axes") };
        let Extent(extent) = extent.into();
        Ok(Self::owning(extent, Storage::zeroed(accelerator.clone(), T::TYPE, &extent)?))
    }

    /// An array in which every element is `value`.
    pub fn filled(extent: impl Into<Extent<N>>, value: T) -> Result<Self> {
        let mut array = Self::zeros(extent)?;
        array.fill(value)?;
        Ok(array)
    }

    /// Copies `elements`, which are in row-major order. Their number must be the extent's size.
    pub fn from_shape(extent: impl Into<Extent<N>>, elements: &[T]) -> Result<Self> {
        let mut array = Self::zeros(extent)?;
        array.copy_from_slice(elements)?;
        Ok(array)
    }

    /// Calls `element` on the host for each index, in row-major order.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let identity = Array::from_fn([2, 2], |[y, x]| u32::from(y == x))?;
    /// assert_eq!(identity.to_vec()?, [1, 0, 0, 1]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn from_fn(
        extent: impl Into<Extent<N>>,
        mut element: impl FnMut(<Extent<N> as Domain>::Index) -> T,
    ) -> Result<Self>
    where
        Extent<N>: Domain,
    {
        let mut axes = [0; 3];
        let domain: Extent<N> = extent.into();
        let next = || {
            let value = element(Domain::index(&domain, axes));
            let lengths = domain.0.iter().rev().take(2).chain([&usize::MAX]);
            for (position, &len) in axes.iter_mut().zip(lengths) {
                *position += 1;
                if *position < len {
                    break;
                }
                *position = 0;
            }
            value
        };
        Self::from_items(domain, std::iter::repeat_with(next))
    }

    /// Takes as many items as the extent has indices.
    pub(crate) fn from_items(extent: Extent<N>, mut items: impl Iterator<Item = T>) -> Result<Self> {
        let mut array = Self::zeros(extent)?;
        let mut chunk = Vec::new();
        let len = array.len();
        let step = (CHUNK_BYTES / size_of::<T>().max(1)).max(1).next_multiple_of(4);
        for first in (0..len).step_by(step) {
            chunk.clear();
            chunk.extend(items.by_ref().take(step.min(len - first)));
            array.view_mut().reshape(len)?.section(first, chunk.len())?.copy_from_slice(&chunk)?;
        }
        Ok(array)
    }

    /// Sets every element to `value`, without waiting for earlier launches.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.view_mut().fill(value)
    }

    /// Overwrites the array with `elements`, which must be as many.
    pub fn copy_from_slice(&mut self, elements: &[T]) -> Result<()> {
        self.view_mut().copy_from_slice(elements)
    }

    /// Waits for the array and reads one element. An index out of bounds is an error.
    pub fn get(&self, index: <Extent<N> as Domain>::Index) -> Result<T>
    where
        Extent<N>: Domain,
    {
        self.view().get(index)
    }

    reads_through_view!();

    /// Copies the array on its own accelerator, without waiting. The copy reports any fault that it does.
    pub fn try_clone(&self) -> Result<Self> {
        self.to(&self.accelerator())
    }

    /// Copies the array to `accelerator`. Unless that is its own, this waits for it and goes through the host.
    pub fn to(&self, accelerator: &Accelerator) -> Result<Self> {
        let mut copy = Self::zeros_on(accelerator, self.extent)?;
        self.copy_to(&mut copy)?;
        Ok(copy)
    }
}

impl<T, const N: usize> Array<T, N> {
    /// How many elements it has, over all axes.
    #[inline]
    pub fn len(&self) -> usize {
        // A partial product may overflow, but only if a later length is 0.
        self.extent.into_iter().fold(1, usize::wrapping_mul)
    }

    /// The accelerator that holds it.
    pub fn accelerator(&self) -> Accelerator {
        self.storage().accelerator().expect("an array lives on one").clone()
    }

    pub(crate) fn owning(extent: [usize; N], storage: Storage) -> Self {
        let data = storage.native_elements().cast();
        Self { extent, storage: NonNull::from(Box::leak(Box::new(storage))), data, lent: false, shift: Shift::NONE }
    }

    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        crate::view::expect_alive(self.lent);
        // SAFETY: the array owns it, or is lent by one that does and outlives the loan.
        unsafe { self.storage.as_ref() }
    }
}

#[library]
impl<T, const N: usize> Array<T, N> {
    pub fn len(&self) -> usize {
        self.extent().size()
    }
}

everywhere! {
    impl<T, const N: usize> Array<T, N> {
        /// The length of each axis.
        #[inline]
        pub fn extent(&self) -> Extent<N> {
            Extent(self.extent)
        }

        /// Whether it has no elements.
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }
    }
}

indexed!(mut Array<T, N> => window());

impl<T: Element, const N: usize> Clone for Array<T, N> {
    /// As [`Array::try_clone`], but panics on an error.
    #[track_caller]
    fn clone(&self) -> Self {
        match self.try_clone() {
            Ok(copy) => copy,
            Err(error) => panic!("{error}"),
        }
    }
}

impl<T, const N: usize> Drop for Array<T, N> {
    #[inline]
    fn drop(&mut self) {
        if !self.lent {
            // SAFETY: `owning` leaked this box, and only lent copies share it.
            drop(unsafe { Box::from_raw(self.storage.as_ptr()) });
        }
    }
}

/// Leaves out the elements, so that printing never waits or fails.
impl<T, const N: usize> fmt::Debug for Array<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accelerator = self.accelerator();
        f.debug_struct("Array")
            .field("extent", &self.extent)
            .field("accelerator", &accelerator.name())
            .finish_non_exhaustive()
    }
}

has_elements!(Array<T, N>);

// SAFETY: the offsets are rustc's, and an array's header never changes while it lives.
unsafe impl<T: Data, const N: usize> Data for Array<T, N> {
    const TYPE: &'static Type =
        &record!(extent: <[usize; N]>::TYPE, storage: const { &Type::of::<*const ()>(Kind::Buffer(T::TYPE, 0)) })
            .with_role(Role::Array);

    #[inline(always)]
    fn lend_arrays(&mut self, shift: Shift) {
        self.lent = true;
        self.shift = shift;
    }
}

// A closure shares an `Array` that it captures, and never clones it.
marked!([T, const N: usize] Array<T, N> = Shape::plain(&["extent", "storage"], Cloning::Written));
sequences!([T, const N: usize] Array<T, N>;);

impl<T, const N: usize> Writable for Array<T, N> {}

pub(crate) mod probes {
    use super::*;

    // Every `Array` in a kernel is a capture, so none can be replaced.
    probe!(IsArray::replaced[T, const N: usize] for &Slot<Array<T, N>> => Replaced<Array<T, N>> = Replaced(slot()));
}
