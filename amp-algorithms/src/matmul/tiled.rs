//! The product of two matrices, through tile memory.

use std::array;

use amp::plumbing::{ElementType, Launch};
use amp::{Extent, Number, Result, Tile2, TiledIndex, View, ViewMut, amp};

use super::add_products;

/// A tile of the product has this many threads on each side.
const SIDE: usize = 16;

/// How many columns of the left matrix, and rows of the right, are in tile memory at a time.
const DEPTH: usize = 8;

/// With fewer tiles than this, smaller ones keep more of a GPU busy.
const MIN_LARGE_TILES: usize = 64;

pub fn multiply<T: Number>(a: &View<T, 2>, b: &View<T, 2>, c: ViewMut<T, 2>) -> Result<()> {
    let [rows, columns] = c.extent().into();
    if const { ElementType::of::<T>().device_size() <= 4 }
        && (rows / (8 * SIDE)) * (columns / (8 * SIDE)) >= MIN_LARGE_TILES
    {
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
    let [rows, columns] = c.extent().into();
    let depth = a.extent()[1];
    let launch = Launch::race_free().overwrites(&c);
    let multiply = amp!(|t: TiledIndex<Tile2<SIDE, SIDE>>| {
        // Both have a row for each step. The left one's are longer, so that storing a column meets no bank conflicts.
        let mut left = t.tile_scratch::<T, 2>([DEPTH, N * SIDE + 4]);
        let mut right = t.tile_scratch::<T, 2>([DEPTH, N * SIDE]);
        let [y, x] = t.local;
        let [top, edge] = [t.tile[0] * (N * SIDE), t.tile[1] * (N * SIDE)];
        let in_left = |load: usize| [t.flat_local() % DEPTH, (load * SIDE * SIDE + t.flat_local()) / DEPTH];
        let in_right = |load: usize| [(load * SIDE * SIDE + t.flat_local()) / (N * SIDE), t.flat_local() % (N * SIDE)];
        let fetch = |first: usize| -> [(T, T); LOADS] {
            array::from_fn(|load| {
                let [left_k, row] = in_left(load);
                let [right_k, column] = in_right(load);
                let [row, left_k] = [top + row, first + left_k];
                let [right_k, column] = [first + right_k, edge + column];
                let of_a = if row < rows && left_k < depth { a[[row, left_k]] } else { T::default() };
                (of_a, if right_k < depth && column < columns { b[[right_k, column]] } else { T::default() })
            })
        };

        let mut sums = [[T::default(); N]; N];
        let mut fetched = fetch(0);
        for step in 0..depth.div_ceil(DEPTH) {
            for load in 0..LOADS {
                (left[in_left(load)], right[in_right(load)]) = fetched[load];
            }
            t.tile_memory_barrier();
            fetched = fetch((step + 1) * DEPTH);
            for k in 0..DEPTH {
                add_products(
                    &mut sums,
                    array::from_fn(|i| left[[k, i * SIDE + y]]),
                    array::from_fn(|j| right[[k, j * SIDE + x]]),
                );
            }
            t.tile_memory_barrier();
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
    launch.run_on_device(domain.tile::<SIDE, SIDE>(), multiply.fast_math())
}
