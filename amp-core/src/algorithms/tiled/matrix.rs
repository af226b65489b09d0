//! Matrices through tile memory.

use std::array;

use crate::algorithms::launch::{filling, launch_on_device};
use crate::algorithms::matrix::add_products;
use crate::{Element, Extent, Number, Result, Tile2, TiledIndex, View, ViewMut, amp};

/// A tile of the product has this many threads on each side.
const SIDE: usize = 16;

/// How many columns of the left matrix, and rows of the right, are in tile memory at a time.
const DEPTH: usize = 8;

/// With fewer tiles than this, smaller ones keep more of a GPU busy.
const MIN_LARGE_TILES: usize = 64;

/// The side of the square that a tile transposes, eight rows at a time.
const SQUARE: usize = 32;

pub fn multiply<T: Number>(a: &View<T, 2>, b: &View<T, 2>, c: ViewMut<T, 2>) -> Result<()> {
    let Extent([rows, columns]) = c.extent();
    if const { T::TYPE.device_size <= 4 } && (rows / (8 * SIDE)) * (columns / (8 * SIDE)) >= MIN_LARGE_TILES {
        multiply_tiles::<T, 8, 4>(a, b, c)
    } else {
        multiply_tiles::<T, 4, 2>(a, b, c)
    }
}

/// A thread keeps `N` by `N` sums in registers, `SIDE` apart, so that its neighbours use neighbouring elements. It
/// fetches its `LOADS` elements of each matrix a step ahead, so that they arrive while it multiplies.
fn multiply_tiles<T: Number, const N: usize, const LOADS: usize>(
    a: &View<T, 2>,
    b: &View<T, 2>,
    mut c: ViewMut<T, 2>,
) -> Result<()> {
    const { assert!(LOADS * SIDE == N * DEPTH) };
    let (Extent([rows, columns]), depth) = (c.extent(), a.extent()[1]);
    let promises = filling(&c);
    let multiply = amp!(|t: TiledIndex<Tile2<SIDE, SIDE>>| {
        // Both have a row for each step. The left one's are longer, so that storing a column meets no bank conflicts.
        let mut left = t.scratch::<T, 2>([DEPTH, N * SIDE + 4]);
        let mut right = t.scratch::<T, 2>([DEPTH, N * SIDE]);
        let ([y, x], top, edge) = (t.local, t.tile[0] * (N * SIDE), t.tile[1] * (N * SIDE));
        let in_left = |load: usize| [t.flat_local() % DEPTH, (load * SIDE * SIDE + t.flat_local()) / DEPTH];
        let in_right = |load: usize| [(load * SIDE * SIDE + t.flat_local()) / (N * SIDE), t.flat_local() % (N * SIDE)];
        let fetch = |first: usize| -> [(T, T); LOADS] {
            array::from_fn(|load| {
                let ([left_k, row], [right_k, column]) = (in_left(load), in_right(load));
                let (row, left_k, right_k, column) = (top + row, first + left_k, first + right_k, edge + column);
                let of_a = if row < rows && left_k < depth { a[[row, left_k]] } else { T::default() };
                (of_a, if right_k < depth && column < columns { b[[right_k, column]] } else { T::default() })
            })
        };

        let (mut sums, mut fetched) = ([[T::default(); N]; N], fetch(0));
        for step in 0..depth.div_ceil(DEPTH) {
            for load in 0..LOADS {
                (left[in_left(load)], right[in_right(load)]) = fetched[load];
            }
            t.wait();
            fetched = fetch((step + 1) * DEPTH);
            for k in 0..DEPTH {
                add_products(
                    &mut sums,
                    array::from_fn(|i| left[[k, i * SIDE + y]]),
                    array::from_fn(|j| right[[k, j * SIDE + x]]),
                );
            }
            t.wait();
        }
        for i in 0..N {
            for j in 0..N {
                let (row, column) = (top + i * SIDE + y, edge + j * SIDE + x);
                if row < rows && column < columns {
                    c[[row, column]] = sums[i][j];
                }
            }
        }
    });
    let domain = Extent::from([rows, columns].map(|len| len.div_ceil(N * SIDE) * SIDE));
    launch_on_device(promises, domain.tile::<SIDE, SIDE>(), multiply.fast_math())
}

/// Whether a square of `T`s fits in tile memory.
pub fn can_transpose<T: Element>() -> bool {
    T::TYPE.device_size <= 12
}

/// Reads rows and writes rows, so that both are coalesced.
pub fn transpose<T: Element>(source: &View<T, 2>, mut out: ViewMut<T, 2>) -> Result<()> {
    let Extent([height, width]) = source.extent();
    let promises = filling(&out);
    let transpose = amp!(|t: TiledIndex<Tile2<8, SQUARE>>| {
        // The spare column puts each element of a column in a bank of its own.
        let mut square = t.scratch::<T, 2>([SQUARE, SQUARE + 1]);
        let ([first, lane], top, edge) = (t.local, t.tile[0] * SQUARE, t.tile[1] * SQUARE);
        for k in 0..SQUARE / 8 {
            let (y, x) = (top + first + 8 * k, edge + lane);
            if y < height && x < width {
                square[[first + 8 * k, lane]] = source[[y, x]];
            }
        }
        t.wait();
        for k in 0..SQUARE / 8 {
            let (x, y) = (edge + first + 8 * k, top + lane);
            if y < height && x < width {
                out[[x, y]] = square[[lane, first + 8 * k]];
            }
        }
    });
    let domain = Extent::from([height.div_ceil(SQUARE) * 8, width.next_multiple_of(SQUARE)]);
    launch_on_device(promises, domain.tile::<8, SQUARE>(), transpose)
}
