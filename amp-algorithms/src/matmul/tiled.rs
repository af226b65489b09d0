//! The product of two matrices, through tile memory.

use std::array;

use amp::plumbing::{ElementType, Launch};
use amp::{Extent, Number, Result, Tile2, TiledIndex, View, ViewMut, amp};

use super::add_products;

/// A tile of the product has this many threads on each side.
const SIDE: usize = 16;

/// With fewer tiles than this, smaller ones keep more of a GPU busy.
const MIN_LARGE_TILES: usize = 64;

pub fn multiply<T: Number>(a: &View<T, 2>, b: &View<T, 2>, c: ViewMut<T, 2>) -> Result<()> {
    let [rows, columns] = c.extent().into();
    if const { ElementType::of::<T>().device_size() > 4 } {
        multiply_tiles::<T, 4, 8, 2>(a, b, c)
    } else if (rows / (8 * SIDE)) * (columns / (8 * SIDE)) >= MIN_LARGE_TILES {
        multiply_tiles::<T, 8, 8, 4>(a, b, c)
    } else {
        multiply_tiles::<T, 4, 16, 4>(a, b, c)
    }
}

/// A thread keeps `N` by `N` sums in registers. Its rows lie `SIDE` apart, and so do its vectors of four columns, so
/// that its neighbours use neighbouring vectors.
///
/// Each step has `DEPTH` columns of `a` and rows of `b` in tile memory. A thread fetches its `LOADS` neighbours of each
/// a step ahead, so that they arrive while it multiplies.
fn multiply_tiles<T: Number, const N: usize, const DEPTH: usize, const LOADS: usize>(
    a: &View<T, 2>,
    b: &View<T, 2>,
    mut c: ViewMut<T, 2>,
) -> Result<()> {
    const { assert!(LOADS * SIDE == N * DEPTH) };
    let [rows, columns] = c.extent().into();
    let depth = a.extent()[1];
    let launch = Launch::race_free().overwrites(&c);
    let multiply = amp!(|t: TiledIndex<Tile2<SIDE, SIDE>>| {
        let mut left = t.tile_scratch::<T, 2>([N * SIDE, DEPTH]);
        let mut right = t.tile_scratch::<T, 2>([DEPTH, N * SIDE]);
        let [y, x] = t.local;
        let [top, edge] = [t.tile[0] * (N * SIDE), t.tile[1] * (N * SIDE)];
        let own_column = |j: usize| (j / 4 * SIDE + x) * 4 + j % 4;
        let first_in = |width: usize| [t.flat_local() / (width / LOADS), t.flat_local() % (width / LOADS) * LOADS];
        let ([left_y, left_x], [right_y, right_x]) = (first_in(DEPTH), first_in(N * SIDE));
        let fetch = |first: usize| -> ([T; LOADS], [T; LOADS]) {
            let of_a = array::from_fn(|load| {
                let [row, k] = [top + left_y, first + left_x + load];
                if row < rows && k < depth { a[[row, k]] } else { T::default() }
            });
            let of_b = array::from_fn(|load| {
                let [k, column] = [first + right_y, edge + right_x + load];
                if k < depth && column < columns { b[[k, column]] } else { T::default() }
            });
            (of_a, of_b)
        };

        let mut sums = [[T::default(); N]; N];
        let mut fetched = fetch(0);
        for step in 0..depth.div_ceil(DEPTH) {
            for load in 0..LOADS {
                left[[left_y, left_x + load]] = fetched.0[load];
                right[[right_y, right_x + load]] = fetched.1[load];
            }
            t.tile_memory_barrier();
            fetched = fetch((step + 1) * DEPTH);
            for quad in 0..DEPTH / 4 {
                // Unlike a loop so long, this is sure to be unrolled, so that each row of `left` is loaded as a vector.
                let _: [(); 4] = array::from_fn(|k| {
                    let column = array::from_fn(|i| left[[i * SIDE + y, 4 * quad + k]]);
                    add_products(&mut sums, column, array::from_fn(|j| right[[4 * quad + k, own_column(j)]]));
                });
            }
            t.tile_memory_barrier();
        }
        for i in 0..N {
            for j in 0..N {
                let (row, column) = (top + i * SIDE + y, edge + own_column(j));
                if row < rows && column < columns {
                    c[[row, column]] = sums[i][j];
                }
            }
        }
    });
    let domain = Extent::from([rows, columns].map(|len| len.div_ceil(N * SIDE) * SIDE));
    launch.run_on_device(domain.tile::<SIDE, SIDE>(), multiply.fast_math())
}
