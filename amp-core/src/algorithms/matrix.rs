//! The product of two matrices, and the transpose of one.

use std::array;

use amp_runtime::unsuitable;

use super::launch::{filling, launch_on_device, launch_runs};
use super::plan::{Machine, Plan};
use super::runs::Run;
use super::tiled;
use crate::{Array, Element, Extent, Fn2, Number, Result, View, ViewMut, amp, parallel_for_each, restrict};

/// How many columns of the product a thread has, where there are no tiles.
const COLUMNS: usize = 8;

/// How many rows it has: on the CPU, what fits in 16 vector registers.
const CPU_ROWS: usize = 4;
const SOFTWARE_ROWS: usize = 8;

/// The side of the square that one of the CPU's threads transposes, so that it uses whole lines of the cache.
const SQUARE: usize = 16;

/// Sets `c` to the matrix product of `a` and `b`, without waiting.
///
/// Floats are summed in an order of its own, which is the same on each run, and a device may fuse each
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
    let _call = super::call();
    multiply(a.into(), b.into(), c.into())
}

fn multiply<T: Number>(a: View<T, 2>, b: View<T, 2>, c: ViewMut<T, 2>) -> Result<()> {
    let [Extent(left @ [rows, depth]), Extent(right @ [_, columns]), Extent(product)] =
        [a.extent(), b.extent(), c.extent()];
    if right != [depth, columns] || product != [rows, columns] {
        return Err(unsuitable(format!(
            "`matmul` needs the extents [m, k], [k, n] and [m, n] but was given {left:?}, {right:?} and {product:?}"
        )));
    }
    if c.is_empty() {
        return Ok(());
    }
    let plan = Plan::on(a.accelerator().or(b.accelerator()).or(c.accelerator()))?;
    // Past an edge, a thread works out the last row or column again.
    let last = columns - 1;
    let piece = amp!(|strip: usize, k: usize| -> [T; COLUMNS] {
        array::from_fn(|column| b[[k, (strip * COLUMNS + column).min(last)]])
    });
    match plan.machine {
        Machine::Gpu => tiled::multiply(&a, &b, c),
        Machine::Software => multiply_blocks::<T, SOFTWARE_ROWS>(&a, piece, c),
        Machine::Cpu => {
            // A strip of `b` that is contiguous streams through the cache, and loads as vectors.
            let mut strips: Array<[T; COLUMNS], 2> = plan.zeros([columns.div_ceil(COLUMNS), depth])?;
            parallel_for_each(strips.extent(), amp!(|[strip, k]| strips[[strip, k]] = piece(strip, k)))?;
            multiply_blocks::<T, CPU_ROWS>(&a, amp!(|strip: usize, k: usize| strips[[strip, k]]), c)
        }
    }
}

/// Each thread keeps a block of the product in registers. `piece` gives one row of a strip of the right-hand matrix.
fn multiply_blocks<T: Number, const ROWS: usize>(
    a: &View<T, 2>,
    piece: impl Fn2<usize, usize, [T; COLUMNS]>,
    mut c: ViewMut<T, 2>,
) -> Result<()> {
    let (Extent([rows, columns]), depth) = (c.extent(), a.extent()[1]);
    let promises = filling(&c);
    let multiply = amp!(|[band, strip]: [usize; 2]| {
        let mut sums = [[T::default(); COLUMNS]; ROWS];
        for k in 0..depth {
            let column: [T; ROWS] = array::from_fn(|row| a[[(band * ROWS + row).min(rows - 1), k]]);
            Run::next_call();
            add_products(&mut sums, column, piece(strip, k));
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
    let (domain, multiply) = ([rows.div_ceil(ROWS), columns.div_ceil(COLUMNS)], multiply.fast_math());
    if const { ROWS == CPU_ROWS } {
        launch_runs(promises, domain, multiply)
    } else {
        launch_on_device(promises, domain, multiply)
    }
}

#[restrict(amp)]
#[inline(always)]
pub(super) fn add_products<T: Number, const H: usize, const W: usize>(
    sums: &mut [[T; W]; H],
    column: [T; H],
    row: [T; W],
) {
    *sums = array::from_fn(|y| array::from_fn(|x| sums[y][x] + column[y] * row[x]));
}

/// Sets `out[[x, y]]` to `source[[y, x]]`, without waiting.
///
/// # Errors
/// Unless the extents are `[m, n]` and `[n, m]`.
#[track_caller]
pub fn transpose<'a, 'b, T: Element>(
    source: impl Into<View<'a, T, 2>>,
    out: impl Into<ViewMut<'b, T, 2>>,
) -> Result<()> {
    let _call = super::call();
    let (source, mut out) = (source.into(), out.into());
    let (Extent(given @ [height, width]), Extent(room)) = (source.extent(), out.extent());
    if room != [width, height] {
        return Err(unsuitable(format!(
            "`transpose` needs the extents [m, n] and [n, m] but was given {given:?} and {room:?}"
        )));
    }
    let promises = filling(&out);
    match Plan::on(source.accelerator().or(out.accelerator()))?.machine {
        Machine::Gpu if tiled::can_transpose::<T>() => tiled::transpose(&source, out),
        Machine::Cpu => {
            let transpose = amp!(|[band, strip]: [usize; 2]| {
                for x in band * SQUARE..((band + 1) * SQUARE).min(width) {
                    for y in strip * SQUARE..((strip + 1) * SQUARE).min(height) {
                        out[[x, y]] = source[[y, x]];
                    }
                }
            });
            launch_runs(promises, [width.div_ceil(SQUARE), height.div_ceil(SQUARE)], transpose)
        }
        _ => launch_on_device(promises, room, amp!(|[x, y]| out[[x, y]] = source[[y, x]])),
    }
}
