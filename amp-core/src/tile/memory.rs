//! Memory that the threads of one tile share.

use std::mem::offset_of;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use amp_macros::{library, restrict};
use amp_runtime::TileBlock;
use amp_syntax::{Cloning, Field, Kind, Shape, Type};

use super::{Tile, TiledIndex};
use crate::__private::Shift;
use crate::__private::{CloneChecked, Fine, Indexable, Marked, Sequence};
use crate::Extent;
use crate::data::Data;
use crate::extent::Within;
use crate::library::everywhere;
use crate::library::intrinsics::{same, scratch_memory, tile_memory};
use crate::view::window::{Layout, Window};

/// A thread's handle to a `T` in tile memory, which it dereferences to. See [`TiledIndex::tile_static`].
///
/// A function that has a barrier must take the handle, as `&mut TileStatic<T>`, and not a `&mut T`.
#[restrict(amp)]
pub struct TileStatic<T> {
    only: TileView<T>,
}

/// A thread's handle to `N` axes of elements in tile memory, indexed as an array is. See [`TiledIndex::tile_view`].
pub struct TileView<T, const N: usize = 1> {
    extent: [usize; N],
    storage: *mut T,
    _block: TileBlock,
}

/// Stands in for a [`TileView`].
#[library(Array)]
struct Handle<B, const N: usize> {
    extent: [usize; N],
    storage: B,
}

everywhere! {
    impl<S: Tile> TiledIndex<S> {
        /// A `T` that the threads of this tile share. It starts zeroed, as [`Array::zeros`](crate::Array::zeros) does.
        ///
        /// `T` is a device type with no arrays and no `Drop`, and may hold [`Atomic`](crate::Atomic)s. Each call
        /// gives other memory, as does each trip of a loop.
        #[inline]
        #[track_caller]
        pub fn tile_static<T: Data>(self) -> TileStatic<T> {
            TileStatic { only: self.tile_view([1]) }
        }
    }

    impl<T> DerefMut for TileStatic<T> {
        #[inline(always)]
        fn deref_mut(&mut self) -> &mut T {
            &mut self.only[0]
        }
    }

    impl<T, const N: usize> TileView<T, N> {
        /// The length of each axis.
        #[inline(always)]
        pub fn extent(&self) -> Extent<N> {
            Extent(self.extent)
        }

        /// How many elements it has, over all axes.
        #[inline(always)]
        pub fn len(&self) -> usize {
            Layout::of(self.extent).len()
        }

        /// Whether it has no elements.
        #[inline(always)]
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }
    }
}

impl<T> Deref for TileStatic<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.only[0]
    }
}

#[library]
impl<T> Deref for TileStatic<T> {
    fn deref(&self) -> &T {
        &self.only[0]
    }
}

impl<S: Tile> TiledIndex<S> {
    /// As [`tile_static`](Self::tile_static), for a size that no array type can have in stable Rust, such as a const
    /// generic plus a halo. The extent is made of constants.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// fn differences<const N: usize>(x: &Array<i32>, out: &mut Array<i32>) -> amp::Result<()> {
    ///     parallel_for_each(out.extent().tile::<N>(), amp!(|t| {
    ///         let mut near = t.tile_view::<i32, 1>([N + 1]);
    ///         for k in (t.local..N + 1).step_by(N) {
    ///             near[k] = x[t.origin + k];
    ///         }
    ///         t.barrier();
    ///         out[t] = near[t.local + 1] - near[t.local];
    ///     }))
    /// }
    ///
    /// let mut out = Array::zeros(4)?;
    /// differences::<2>(&Array::from_slice(&[0, 1, 4, 9, 16])?, &mut out)?;
    /// assert_eq!(out.to_vec()?, [1, 3, 5, 7]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn tile_view<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        let block = amp_runtime::tile_memory(T::TYPE, Extent(extent).size());
        TileView { extent, storage: block.start().cast(), _block: block }
    }

    /// Memory that is written before it is read, so that a device need not zero it.
    #[inline]
    pub(crate) fn scratch<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        self.tile_view(extent)
    }
}

#[library]
impl<S: Tile> TiledIndex<S> {
    pub fn tile_view<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        same(Handle { extent, storage: tile_memory::<T>(size(extent)) })
    }

    pub(crate) fn scratch<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        same(Handle { extent, storage: scratch_memory::<T>(size(extent)) })
    }
}

/// With no loop, so that it is a constant; a product that overflows is refused as too large.
#[library]
fn size<const N: usize>(extent: [usize; N]) -> usize {
    let mut size = 1usize;
    let _: [(); N] = std::array::from_fn(|axis| size = size.saturating_mul(extent[axis]));
    size
}

impl<T, const N: usize> TileView<T, N> {
    #[inline(always)]
    #[track_caller]
    fn element(&self, index: [usize; N]) -> *mut T {
        let (layout, storage) = (Layout::of(self.extent), std::ptr::null());
        Window { layout, storage, data: self.storage, lent: true, shift: Shift::NONE }.lent_element(index)
    }
}

impl<T, I: Within<Extent<N>>, const N: usize> Index<I> for TileView<T, N> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: the index was checked. The tile's other threads run only while this one waits, and the compiler
        // refuses a reference that lives across that.
        unsafe { &*self.element(index.coordinates().0) }
    }
}

impl<T, I: Within<Extent<N>>, const N: usize> IndexMut<I> for TileView<T, N> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: as for `index`, and this thread has no other handle to the memory.
        unsafe { &mut *self.element(index.coordinates().0) }
    }
}

// SAFETY: the offsets are rustc's. Only a kernel's thread has one, so none is ever captured by a launch.
unsafe impl<T: Data, const N: usize> Data for TileView<T, N> {
    const TYPE: &'static Type = &Type::of::<Self>(Kind::Record(
        const {
            &[
                Field { name: "extent", offset: offset_of!(Self, extent), ty: <[usize; N]>::TYPE },
                Field {
                    name: "storage",
                    offset: offset_of!(Self, storage),
                    ty: const { &Type::of::<*const ()>(Kind::Buffer(T::TYPE, 0)) },
                },
            ]
        },
    ));
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Marked for TileView<T, N> {
    type OwnClone = Fine;

    fn shape() -> Shape {
        Shape::plain(&["extent", "storage"], Cloning::Written)
    }
}

impl<T, const N: usize> CloneChecked for TileView<T, N> {
    type Outcome = Fine;
}

impl<T, const N: usize> Sequence for TileView<T, N> {}
impl<T, const N: usize> Indexable for TileView<T, N> {}
