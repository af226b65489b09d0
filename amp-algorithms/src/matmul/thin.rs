//! Products with few rows or few columns, on a device. They are bound by memory, and square tiles would be nearly empty.
//!
//! A thread multiplies blocks of 4 by 4, straight from the arrays. A tile has 16 such blocks of the product along its
//! long side, and 16 threads that share the depth of each.

use std::array;

use amp::plumbing::Launch;
use amp::{Array, Extent, Number, Result, Tile2, TiledIndex, View, ViewMut, amp};

use super::add_products;
use crate::plan::Plan;

/// The longest side that counts as short.
pub const MAX_SIDE: usize = 16;
/// With less depth, some of a tile's threads would be idle.
pub const MIN_DEPTH: usize = 4 * SIDE;

const SIDE: usize = 16;

/// With fewer tiles than this, the depth is cut into parts, which a second launch adds up.
const MIN_TILES: usize = 256;
/// A part has at least this much depth.
const MIN_PART: usize = 4 * MIN_DEPTH;

pub fn multiply<T: Number>(plan: &Plan, a: &View<T, 2>, b: &View<T, 2>, mut c: ViewMut<T, 2>) -> Result<()> {
    let [rows, columns] = c.extent().into();
    let multiply = if rows < columns { multiply_parts::<T, true> } else { multiply_parts::<T, false> };
    let depth = a.extent()[1];
    let parts = (MIN_TILES / tiles(rows, columns)).min(depth / MIN_PART).max(1);
    if parts == 1 {
        return multiply(a, b, parts, c);
    }
    let mut sums: Array<T, 2> = plan.scratch([parts * rows, columns])?;
    multiply(a, b, parts, sums.view_mut())?;
    let launch = Launch::race_free().overwrites(&c);
    let add = amp!(|[y, x]| c[[y, x]] = (0..parts).fold(T::default(), |sum, part| sum + sums[[part * rows + y, x]]));
    launch.run_on_device([rows, columns], add)
}

fn tiles(rows: usize, columns: usize) -> usize {
    rows.min(columns).div_ceil(4) * rows.max(columns).div_ceil(4 * SIDE)
}

/// `sums` gets the product for each part of the depth, one below another.
fn multiply_parts<T: Number, const HAS_FEW_ROWS: bool>(
    a: &View<T, 2>,
    b: &View<T, 2>,
    parts: usize,
    mut sums: ViewMut<T, 2>,
) -> Result<()> {
    let ([rows, depth], [_, columns]) = (a.extent().into(), b.extent().into());
    let steps = depth.div_ceil(parts * MIN_DEPTH);
    let short_blocks = rows.min(columns).div_ceil(4);
    let launch = Launch::race_free().overwrites(&sums);
    let multiply = amp!(|t: TiledIndex<Tile2<SIDE, SIDE>>| {
        // Neighbouring threads read neighbouring vectors of the large matrix, and neighbouring tiles read the same.
        let [block, slice] = if const { HAS_FEW_ROWS } { [t.local[1], t.local[0]] } else { t.local };
        let [part, tile] = t.tile;
        let [short, long] = [tile % short_blocks * 4, (tile / short_blocks * SIDE + block) * 4];
        let [top, edge] = if const { HAS_FEW_ROWS } { [short, long] } else { [long, short] };

        let mut own = [[T::default(); 4]; 4];
        for step in 0..steps {
            let first = ((part * steps + step) * SIDE + slice) * 4;
            // Past an edge of the product, the last row or column is computed again.
            let at = |k: usize| -> ([T; 4], [T; 4]) {
                let k = first + k;
                let column = array::from_fn(|y| if k < depth { a[[(top + y).min(rows - 1), k]] } else { T::default() });
                (column, array::from_fn(|x| if k < depth { b[[k, (edge + x).min(columns - 1)]] } else { T::default() }))
            };
            let _: [(); 4] = [at(0), at(1), at(2), at(3)].map(|(column, row)| add_products(&mut own, column, row));
        }

        // A row of each block at a time. Each of a block's threads totals one of its elements.
        let mut shared = t.tile_scratch::<T, 3>([SIDE, SIDE, 4]);
        let mut total = T::default();
        let _: [(); 4] = array::from_fn(|y| {
            for x in 0..4 {
                shared[[slice, block, x]] = own[y][x];
            }
            t.tile_memory_barrier();
            if slice / 4 == y {
                total = (0..SIDE).fold(total, |total, other| total + shared[[other, block, slice % 4]]);
            }
            t.tile_memory_barrier();
        });
        let [y, x] = [top + slice / 4, edge + slice % 4];
        if y < rows && x < columns {
            sums[[part * rows + y, x]] = total;
        }
    });
    let domain = Extent::from([parts * SIDE, tiles(rows, columns) * SIDE]);
    launch.run_on_device(domain.tile::<SIDE, SIDE>(), multiply.fast_math())
}
