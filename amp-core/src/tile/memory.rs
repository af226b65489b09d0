//! Memory that the threads of one tile share.

use std::ops::{Deref, DerefMut};

use amp_runtime::{Shift, TileBlock};
use amp_syntax::{Cloning, Kind, Scalar, Shape, Type};

use super::{Tile, TiledIndex};
use crate::data::{Data, record};
use crate::extent::{Extent, Within};
use crate::facts::sequences;
use crate::library::everywhere;
use crate::library::intrinsics::{collective_memory, same, scratch_memory, tile_memory};
use crate::twin::marked;
use crate::view::{DeviceWindow, Iter, IterMut, Layout, View, ViewMut, Window};
use crate::view::{borrowed_rows, borrows, conversions, indexed, sizes, sliced};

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

/// What tile memory can hold: a device type with no arrays, views or `Drop` in it.
#[diagnostic::on_unimplemented(
    message = "AMP0004: tile memory can't hold a `{Self}`",
    label = "not plain data",
    note = "it holds device types with no array, view or handle in them; keep a view in a variable, and copy its elements"
)]
pub trait TileData: Data + Send {}

#[diagnostic::do_not_recommend]
impl<T: Data + Send> TileData for T {}

everywhere! {
    impl<T> Deref for TileStatic<T> {
        type Target = T;

        #[inline(always)]
        fn deref(&self) -> &T {
            &self.only[0]
        }
    }

    impl<T> DerefMut for TileStatic<T> {
        #[inline(always)]
        fn deref_mut(&mut self) -> &mut T {
            &mut self.only[0]
        }
    }

    impl<T, const N: usize> TileView<T, N> {
        #[inline(always)]
        fn layout(&self) -> Layout<N> {
            Layout::of(self.extent)
        }
    }
}

impl<S: Tile> TiledIndex<S> {
    /// A `T` that the threads of this tile share. It starts zeroed, as [`Array::zeros`](crate::Array::zeros) does.
    ///
    /// `T` is a device type with no arrays and no `Drop`, and may hold [`Atomic`](crate::Atomic)s. Each call
    /// gives other memory, as does each trip of a loop.
    #[inline]
    #[track_caller]
    pub fn tile_static<T: TileData>(self) -> TileStatic<T> {
        TileStatic { only: self.tile_view([1]) }
    }

    /// As [`tile_view`](Self::tile_view), but the elements start with unspecified values, so that a device need not
    /// zero them. It still does unless `T` is made only of numbers of 32 or 64 bits.
    #[inline]
    #[track_caller]
    pub fn tile_scratch<T: TileData, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        self.tile_view(extent)
    }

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
    pub fn tile_view<T: TileData, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        let block = amp_runtime::tile_memory(T::TYPE, Extent(extent).size());
        TileView { extent, storage: block.start().cast(), _block: block }
    }

    /// Memory for a collective, which is written before it is read. It is not checked for races.
    #[inline]
    pub(super) fn workspace<T: Data + Send>(self, len: usize) -> TileView<T> {
        self.tile_view([len])
    }
}

#[library]
impl<S: Tile> TiledIndex<S> {
    // These leave `Send` to the host's, so that it gives one error.
    pub fn tile_static<T: Data>(self) -> TileStatic<T> {
        TileStatic { only: self.tile_view([1]) }
    }

    pub fn tile_scratch<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        if const { takes_any_words(T::TYPE) } {
            same(Handle { extent, storage: scratch_memory::<T>(size(extent)) })
        } else {
            self.tile_view(extent)
        }
    }

    pub fn tile_view<T: Data, const N: usize>(self, extent: [usize; N]) -> TileView<T, N> {
        same(Handle { extent, storage: tile_memory::<T>(size(extent)) })
    }

    pub(super) fn workspace<T: Data + Send>(self, len: usize) -> TileView<T> {
        same(Handle { extent: [len], storage: collective_memory::<T>(len) })
    }
}

/// Whether any words in tile memory are a valid value. A `u8` takes a word there, and the compiler relies on its range.
const fn takes_any_words(ty: &Type) -> bool {
    match ty.kind {
        Kind::Scalar(scalar) => ty.device_size >= 4 && !matches!(scalar, Scalar::Bool | Scalar::Char),
        Kind::Array(element, _) => takes_any_words(element),
        Kind::Record(mut fields) => {
            while let [first, rest @ ..] = fields
                && takes_any_words(first.ty)
            {
                fields = rest;
            }
            fields.is_empty()
        }
        _ => false,
    }
}

/// The product of the lengths, with no loop so that it folds to a constant. One that overflows is refused as too large.
#[library]
fn size<const N: usize>(extent: [usize; N]) -> usize {
    let mut size = 1usize;
    let _: [(); N] = std::array::from_fn(|axis| size = size.saturating_mul(extent[axis]));
    size
}

impl<T, const N: usize> TileView<T, N> {
    #[inline(always)]
    fn window(&self) -> Window<T, N> {
        Window::lent(self.storage, self.layout(), Shift::NONE)
    }
}

#[library]
impl<T, const N: usize> TileView<T, N> {
    fn window(&self) -> Window<T, N> {
        same(DeviceWindow { layout: self.layout(), storage: self.storage })
    }
}

sizes!(TileView<T, N> => layout());
indexed!(mut TileView<T, N> => window());
borrows!(TileView<T, N> => window());
borrowed_rows!(TileView: 2 1, 3 2);
sliced!(mut [const N: usize] TileView<T, N>, TileView<T> => window());

conversions! {
    [&'a TileView<T, N>] => View::view, Iter::iter -> &'a T;
    [&'a mut TileView<T, N>] => ViewMut::view_mut, IterMut::iter_mut -> &'a mut T;
}

// SAFETY: the offsets are rustc's. Only a kernel's thread has one, so none is ever captured by a launch.
unsafe impl<T: Data, const N: usize> Data for TileView<T, N> {
    const TYPE: &'static Type =
        &record!(extent: <[usize; N]>::TYPE, storage: const { &Type::of::<*const ()>(Kind::Buffer(T::TYPE, 0)) });
}

marked!([T, const N: usize] TileView<T, N> = Shape::plain(&["extent", "storage"], Cloning::Written));
sequences!([T, const N: usize] TileView<T, N>;);
