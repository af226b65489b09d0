//! What a thread of a tiled launch is given.

use amp_syntax::{Cloning, Shape, Type};

use super::{Tile, TiledExtent};
use crate::data::{Data, record};
use crate::extent::{Extent, Within};
use crate::facts::Position;
use crate::library::cloned_by_copy;
use crate::twin::{Fine, Slot, marked, probe};

/// Where a thread lies in a [tiled domain](TiledExtent), and its way to the others of its tile.
///
/// Each field is a `usize` at rank 1, else a `[usize; N]`. As an index, `a[t]` means `a[t.global]`.
///
/// ```
/// use amp::prelude::*;
///
/// let mut x = Array::from_slice(&[1, 2, 3, 4, 5, 6, 7, 8])?;
/// parallel_for_each(x.extent().tile::<4>(), amp!(|t| {
///     let mut shared = t.tile_static::<[i32; 4]>();
///     shared[t.local] = x[t];
///     t.barrier();
///     x[t] = shared[3 - t.local];
/// }))?;
/// assert_eq!(x.to_vec()?, [4, 3, 2, 1, 8, 7, 6, 5]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// All threads of a tile must reach each call of a method here, other than [`flat_local`](Self::flat_local), or
/// none may. Anything else is an error, at `cargo check` or before the first launch runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TiledIndex<S: Tile> {
    /// The thread's index in the whole domain: `origin + local`.
    pub global: S::Index,
    /// Its index within its tile.
    pub local: S::Index,
    /// The index of its tile among the tiles.
    pub tile: S::Index,
    /// The global index of its tile's first thread.
    pub origin: S::Index,
}

impl<S: Tile> TiledIndex<S> {
    /// The thread's index in its tile as one number, in row-major order.
    #[inline]
    #[track_caller]
    pub fn flat_local(self) -> usize {
        amp_runtime::flat_local()
    }

    /// Waits until every thread of the tile is here. Each then sees what the others wrote, to tile memory and to
    /// arrays. Nothing orders the threads of two tiles.
    #[inline]
    #[track_caller]
    pub fn barrier(self) {
        amp_runtime::barrier();
    }

    /// As [`barrier`](Self::barrier), but each thread then sees only what the others wrote to tile memory. On a device
    /// that is cheaper, in a kernel that also writes arrays.
    #[inline]
    #[track_caller]
    pub fn tile_memory_barrier(self) {
        amp_runtime::barrier();
    }
}

#[library]
impl<S: Tile> TiledIndex<S> {
    #[intrinsic(FlatLocal)]
    pub fn flat_local(self) -> usize {}

    #[intrinsic(Barrier(true))]
    pub fn barrier(self) {}

    #[intrinsic(Barrier(false))]
    pub fn tile_memory_barrier(self) {}
}

cloned_by_copy!([S: Tile] TiledIndex<S>);

// SAFETY: the offsets are rustc's.
unsafe impl<S: Tile> Data for TiledIndex<S> {
    const TYPE: &'static Type =
        &record!(global: S::Index::TYPE, local: S::Index::TYPE, tile: S::Index::TYPE, origin: S::Index::TYPE);
}

marked!([S: Tile] TiledIndex<S> = Shape::plain(&["global", "local", "tile", "origin"], Cloning::Bitwise));

#[diagnostic::do_not_recommend]
impl<S: Tile> Position for TiledIndex<S> {
    const RANK: usize = S::Index::RANK;
    const TILE: Option<[usize; 3]> = Some(S::SIDES);
}

#[diagnostic::do_not_recommend]
impl<S: Tile<Index: Within<Extent<N>>>, const N: usize> Within<Extent<N>> for TiledIndex<S> {
    #[inline(always)]
    fn coordinates(self) -> Extent<N> {
        self.global.coordinates()
    }
}

#[diagnostic::do_not_recommend]
impl<S: Tile> Within<TiledExtent<S>> for TiledIndex<S> {
    fn coordinates(self) -> TiledExtent<S> {
        TiledExtent(self.global.coordinates())
    }
}

/// The outcome for a parameter that is a tiled index, so that the rules on barriers apply to it.
pub struct Tiled;

pub(crate) mod probes {
    use super::*;

    probe!(IsTiled::tiling[S: Tile] for &Slot<TiledIndex<S>> => Tiled = Tiled);
    probe!(IsTiledReference::tiling[S: Tile] for &Slot<&TiledIndex<S>> => Tiled = Tiled);
    probe!(IsNotTiled::tiling[T: ?Sized] for Slot<T> => Fine = Fine);
}
