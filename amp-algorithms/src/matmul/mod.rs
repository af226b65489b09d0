//! The product of two matrices.

mod on_host;
mod thin;
mod thin_on_host;
mod tiled;

use std::array;

use amp::plumbing::{Call, Launch, bad_argument};
use amp::{Array, Number, Result, View, ViewMut, amp, parallel_for_each, restrict};

use crate::host;
use crate::plan::Plan;

/// The block of the product that one of the CPU's threads computes. It fits in 16 vector registers.
const ROWS: usize = 4;
const COLUMNS: usize = 8;

/// Sets `c` to the matrix product of `a` and `b`, without waiting.
///
/// Floats are summed in an order of its own, which is the same on each run, and any accelerator may fuse each
/// product with its sum.
///
/// # Errors
/// Unless the extents are `[m, k]`, `[k, n]` and `[m, n]`.
///
/// ```
/// use amp::prelude::*;
///
/// let (a, b) = (Array::from_shape([1, 2], &[1, 2])?, Array::from_shape([2, 2], &[3, 4, 5, 6])?);
/// let mut c = Array::zeros([1, 2])?;
/// amp::matmul(&a, &b, &mut c)?;
/// assert_eq!(c.to_vec()?, [13, 16]);
/// # Ok::<(), amp::Error>(())
/// ```
#[track_caller]
pub fn matmul<'a, 'b, 'c, T: Number>(
    a: impl Into<View<'a, T, 2>>,
    b: impl Into<View<'b, T, 2>>,
    c: impl Into<ViewMut<'c, T, 2>>,
) -> Result<()> {
    let _call = Call::enter();
    multiply(a.into(), b.into(), c.into())
}

fn multiply<T: Number>(a: View<T, 2>, b: View<T, 2>, mut c: ViewMut<T, 2>) -> Result<()> {
    let [left @ [rows, depth], right @ [_, columns], product] =
        [a.extent(), b.extent(), c.extent()].map(<[usize; 2]>::from);
    if right != [depth, columns] || product != [rows, columns] {
        return Err(bad_argument(format!(
            "`matmul` needs the extents [m, k], [k, n] and [m, n] but was given {left:?}, {right:?} and {product:?}"
        )));
    }
    if c.is_empty() {
        return Ok(());
    }
    let plan = Plan::on(a.accelerator().or(b.accelerator()).or(c.accelerator()))?;
    if plan.is_cpu {
        if plan.suits_host_code(c.len().saturating_mul(depth))
            && host::holds([b.accelerator(), c.accelerator()])
            && on_host::multiply(&a, &b, &mut c).is_some()
        {
            return Ok(());
        }
        return multiply_blocks(&plan, &a, &b, c);
    }
    match (plan.has_tiles, rows.min(columns) <= thin::MAX_SIDE) {
        (true, false) => return tiled::multiply(&a, &b, c),
        (true, true) if depth >= thin::MIN_DEPTH => return thin::multiply(&plan, &a, &b, c),
        _ => {}
    }
    let launch = Launch::race_free().overwrites(&c);
    let multiply = amp!(|[y, x]| c[[y, x]] = (0..depth).fold(T::default(), |sum, k| sum + a[[y, k]] * b[[k, x]]));
    launch.run_on_device(product, multiply.fast_math())
}

/// Each thread keeps a block of the product in registers. Past an edge, it computes the last row or column again.
fn multiply_blocks<T: Number>(plan: &Plan, a: &View<T, 2>, b: &View<T, 2>, mut c: ViewMut<T, 2>) -> Result<()> {
    let [rows, columns] = c.extent().into();
    let depth = a.extent()[1];

    // A strip of `b` that is contiguous streams through the cache, and loads as vectors.
    let mut strips: Array<[T; COLUMNS], 2> = plan.zeros([columns.div_ceil(COLUMNS), depth])?;
    let last = columns - 1;
    parallel_for_each(
        strips.extent(),
        amp!(|[strip, k]| strips[[strip, k]] = array::from_fn(|column| b[[k, (strip * COLUMNS + column).min(last)]])),
    )?;

    let launch = Launch::race_free().overwrites(&c);
    let multiply = amp!(|[band, strip]: [usize; 2]| {
        let mut sums = [[T::default(); COLUMNS]; ROWS];
        for k in 0..depth {
            let column: [T; ROWS] = array::from_fn(|row| a[[(band * ROWS + row).min(rows - 1), k]]);
            add_products(&mut sums, column, strips[[strip, k]]);
        }
        for row in 0..ROWS {
            for column in 0..COLUMNS {
                let (y, x) = (band * ROWS + row, strip * COLUMNS + column);
                if y < rows && x < columns {
                    c[[y, x]] = sums[row][column];
                }
            }
        }
    });
    launch.run_heavy([rows.div_ceil(ROWS), columns.div_ceil(COLUMNS)], multiply.fast_math())
}

#[restrict(amp)]
#[inline(always)]
fn add_products<T: Number, const H: usize, const W: usize>(sums: &mut [[T; W]; H], column: [T; H], row: [T; W]) {
    *sums = array::from_fn(|y| array::from_fn(|x| sums[y][x] + column[y] * row[x]));
}
