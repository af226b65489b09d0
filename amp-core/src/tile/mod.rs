//! Domains that are cut into tiles, whose threads share memory and wait for each other.

mod collective;
mod contents;
mod index;
mod memory;
mod subgroup;

use std::fmt::Debug;

use amp_runtime::Span;

pub use self::collective::{NARROW, WIDE};
pub use self::index::{Tiled, TiledIndex};
pub use self::memory::{TileStatic, TileView};
pub use self::subgroup::Subgroup;

pub(crate) mod probes {
    pub use super::{contents::probes::*, index::probes::*};
}
use crate::data::Element;
use crate::domain::{Domain, Sealed};
use crate::extent::{Extent, Within};
use crate::facts::Position;
use crate::library::CloneMirror;

/// The shape of a tile: [`Tile1`], [`Tile2`] or [`Tile3`]. This trait is sealed.
///
/// ```
/// use amp::prelude::*;
///
/// #[restrict(amp)]
/// fn mean<S: amp::Tile>(t: TiledIndex<S>, value: f32) -> f32 {
///     t.reduce(value, |a, b| a + b) / S::THREADS as f32
/// }
///
/// let mut x = Array::from_shape([2, 2], &[1.0f32, 2.0, 3.0, 6.0])?;
/// parallel_for_each(x.extent().tile::<2, 2>(), amp!(|t| x[t] -= mean(t, x[t])))?;
/// assert_eq!(x.to_vec()?, [-2.0, -1.0, 0.0, 3.0]);
/// # Ok::<(), amp::Error>(())
/// ```
pub trait Tile: Copy + Debug + Send + Sync + Sealed + 'static {
    /// A `usize` at rank 1, else a `[usize; N]`.
    type Index: Element + Position + Within<Self::Extent> + Debug + CloneMirror;

    /// `Extent<N>`, for the tile's rank.
    type Extent: Domain<Index = Self::Index> + Debug;

    /// How many threads a tile has.
    const THREADS: usize = Self::SIDES[0] * Self::SIDES[1] * Self::SIDES[2];

    /// The last axis first.
    #[doc(hidden)]
    const SIDES: [usize; 3];

    /// The extent with `change` applied to each length and the tile's side there.
    #[doc(hidden)]
    fn fit(extent: Self::Extent, change: fn(usize, usize) -> usize) -> Self::Extent;
}

/// An extent that is cut into tiles of the shape `S`. [`Extent::tile`] makes one.
///
/// A launch fails unless the tiles divide it: see [`pad`](Self::pad) and [`truncate`](Self::truncate).
/// The kernel is given a [`TiledIndex`].
#[derive(Clone, Copy, Debug)]
pub struct TiledExtent<S: Tile>(S::Extent);

impl<S: Tile> TiledExtent<S> {
    /// Rounds each length up to a whole number of tiles.
    ///
    /// The added threads lie outside the data. They must still reach each barrier, so guard only the work:
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let (x, mut sums) = (Array::from_slice(&[1u32; 100])?, Array::<u32>::zeros(2)?);
    /// parallel_for_each(x.extent().tile::<64>().pad(), amp!(|t| {
    ///     let sum = t.reduce(if t.global < x.len() { x[t] } else { 0 }, |a, b| a + b);
    ///     if t.local == 0 {
    ///         sums[t.tile] = sum;
    ///     }
    /// }))?;
    /// assert_eq!(sums.to_vec()?, [64, 36]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    #[must_use]
    pub fn pad(self) -> Self {
        // The launch reports a length that overflows.
        Self(S::fit(self.0, |len, side| len.checked_next_multiple_of(side).unwrap_or(len)))
    }

    /// Rounds each length down to a whole number of tiles, which may be none.
    #[must_use]
    pub fn truncate(self) -> Self {
        Self(S::fit(self.0, |len, side| len - len % side))
    }

    /// The number of threads on each axis.
    pub fn extent(self) -> S::Extent {
        self.0
    }

    /// The number of tiles on each axis, a partial one included: the extent of an array that `t.tile` indexes.
    pub fn tiles(self) -> S::Extent {
        S::fit(self.0, usize::div_ceil)
    }

    #[inline(always)]
    fn within(&self, tile: [usize; 3], local: [usize; 3]) -> TiledIndex<S> {
        let [x, y, z] = [tile[0] * S::SIDES[0], tile[1] * S::SIDES[1], tile[2] * S::SIDES[2]];
        TiledIndex {
            global: self.0.index([x + local[0], y + local[1], z + local[2]]),
            local: self.0.index(local),
            tile: self.0.index(tile),
            origin: self.0.index([x, y, z]),
        }
    }
}

impl<S: Tile> Sealed for TiledExtent<S> {}

impl<S: Tile> Domain for TiledExtent<S> {
    type Index = TiledIndex<S>;

    fn lengths(&self) -> &[usize] {
        self.0.lengths()
    }

    fn index(&self, axes: [usize; 3]) -> TiledIndex<S> {
        self.within(
            [0, 1, 2].map(|axis| axes[axis] / S::SIDES[axis]),
            [0, 1, 2].map(|axis| axes[axis] % S::SIDES[axis]),
        )
    }

    fn run<R>(self, native: &impl Fn(TiledIndex<S>) -> R, span: &Span) {
        let run = |tile, local| {
            // SAFETY: a tiled launch never slides.
            unsafe { amp_runtime::assume_unshifted() };
            drop(native(self.within(tile, local)));
        };
        amp_runtime::run_tiles(&run, span);
    }
}

macro_rules! tiles {
    ($($(#[$doc:meta])* $name:ident<$($side:ident),*>: $rank:tt, $index:ty, $sides:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name<$(const $side: usize),*> {}

        impl<$(const $side: usize),*> Sealed for $name<$($side),*> {}

        impl<$(const $side: usize),*> Tile for $name<$($side),*> {
            type Index = $index;
            type Extent = Extent<$rank>;
            const SIDES: [usize; 3] = $sides;

            fn fit(extent: Extent<$rank>, change: fn(usize, usize) -> usize) -> Extent<$rank> {
                Extent(std::array::from_fn(|axis| change(extent[axis], [$($side),*][axis])))
            }
        }

        impl Extent<$rank> {
            /// Cuts it into tiles with these sides. Every accelerator allows 256 threads in a tile, and most 1,024.
            pub fn tile<$(const $side: usize),*>(self) -> TiledExtent<$name<$($side),*>> {
                const { assert!($name::<$($side),*>::THREADS > 0, "each side of a tile must be at least 1") };
                TiledExtent(self)
            }
        }
    )*};
}

tiles! {
    /// A tile of `N` threads.
    Tile1<N>: 1, usize, [N, 1, 1];
    /// A tile of `H` rows and `W` columns.
    Tile2<H, W>: 2, [usize; 2], [W, H, 1];
    /// A tile of `D` layers, `H` rows and `W` columns.
    Tile3<D, H, W>: 3, [usize; 3], [W, H, D];
}
