//! The transpose in host code.

use std::array;

use amp::Element;

use crate::host::{self, Matrix, MatrixMut};

/// This many small elements are loaded or stored as one vector.
const GROUP: usize = 4;

/// A block has about this many elements, so that its cache lines and its pages stay at hand.
const BLOCK_LEN: usize = 4096;

/// This many rows of a block use a whole cache line of 32-bit elements from each row of the source.
const BAND: usize = 16;

/// `out` is not empty.
pub fn transpose<T: Element>(source: &Matrix<T>, mut out: MatrixMut<T>) {
    let [rows, columns] = out.extent();
    if rows.min(columns) == 1
        && let (Some(from), Some(to)) = (source.as_slice(), out.as_mut_slice())
    {
        let parts = host::parts_for(size_of_val(from) / 16, 8);
        let len = from.len().div_ceil(parts);
        return host::for_each(parts, to.chunks_mut(len).zip(from.chunks(len)), |(to, from)| to.copy_from_slice(from));
    }
    let parts = host::parts_for(rows * columns, 8);
    let share = |len: usize| len.div_ceil(parts).next_multiple_of(BAND);
    let part = if rows >= columns { [share(rows), columns] } else { [rows, share(columns)] };
    host::for_each(parts, out.blocks(part), |([ys, xs], out)| transpose_serially(&source.section(xs, ys), out));
}

/// As [`transpose`], on this thread.
pub fn transpose_serially<T: Copy>(source: &Matrix<T>, mut out: MatrixMut<T>) {
    let [rows, columns] = out.extent();
    // Rows that are a power of 2 apart compete for one set of the cache, which has room for only a few.
    let competes = (source.stride() * size_of::<T>()).is_multiple_of(1024);
    let width = if competes { 2 * GROUP } else { BLOCK_LEN / rows.min(BAND) };
    let block = [if competes && columns > width { BAND } else { BLOCK_LEN / columns.min(width) }, width];
    for ([ys, xs], out) in out.blocks(block) {
        host::vectorised(
            #[inline(always)]
            || transpose_block(&source.section(xs, ys), out),
        );
    }
}

#[inline(always)]
fn transpose_block<T: Copy>(source: &Matrix<T>, mut out: MatrixMut<T>) {
    let [rows, columns] = out.extent();
    assert!(source.extent() == [columns, rows]);
    let grouped = if size_of::<T>() <= 8 { columns - columns % GROUP } else { 0 };
    for y in 0..rows {
        for (group, to) in out.row_mut(y)[..grouped].as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
            // SAFETY: `source` has a row for each column of `out`, and a column for each row.
            *to = array::from_fn(|k| unsafe { *source.as_ptr().add((group * GROUP + k) * source.stride() + y) });
        }
    }
    for x in grouped..columns {
        let (groups, rest) = source.row(x).as_chunks::<GROUP>();
        let (first, stride) = (out.as_mut_ptr(), out.stride());
        // SAFETY: `out` has a row for each column of `source`, and this column.
        let store = |y: usize, element: T| unsafe { first.add(y * stride + x).write(element) };
        for (group, elements) in groups.iter().enumerate() {
            (0..GROUP).for_each(|k| store(group * GROUP + k, elements[k]));
        }
        rest.iter().zip(groups.len() * GROUP..).for_each(|(&element, y)| store(y, element));
    }
}
