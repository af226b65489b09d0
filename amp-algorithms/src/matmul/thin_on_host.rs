//! Host loops for products with a short side, where packing the inputs would cost more than the arithmetic.
//!
//! No matrix is empty.

use std::array;

use super::on_host::Scalar;
use crate::host::{self, Matrix, MatrixMut};
use crate::transpose::transpose_serially;

/// The longest side that counts as short.
pub const MAX_SIDE: usize = 4;

/// How many sums a dot product keeps: a few vectors' worth, and for its last items one vector's.
const LANES: usize = 32;
const FEW_LANES: usize = 8;

/// This much of each row of the product stays in the cache while rows of `b` are added to it.
const STRIP: usize = 2048;

/// For few columns and much depth: each element is a dot product.
pub fn dots<S: Scalar>(a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let [depth, columns] = b.extent();
    let mut copy;
    let by_column = match b.as_slice() {
        Some(column) if columns == 1 => column,
        _ => {
            copy = vec![S::default(); depth * columns];
            transpose_serially(b, MatrixMut::from_slice([columns, depth], &mut copy));
            &copy
        }
    };
    host::vectorised(
        #[inline(always)]
        || {
            for y in 0..c.extent()[0] {
                for (x, sum) in c.row_mut(y).iter_mut().enumerate() {
                    *sum = dot(a.row(y), &by_column[x * depth..][..depth]);
                }
            }
        },
    );
}

#[inline(always)]
fn dot<S: Scalar>(a: &[S], b: &[S]) -> S {
    let (many, a, b) = add_in_lanes([S::default(); LANES], a, b);
    let few = array::from_fn(|k| (many[k] + many[k + FEW_LANES]) + (many[k + 2 * FEW_LANES] + many[k + 3 * FEW_LANES]));
    let (few, a, b) = add_in_lanes::<S, FEW_LANES>(few, a, b);
    let ([rest], ..) = add_in_lanes([S::default()], a, b);
    // Without this, LLVM shapes the loops' vectors after the narrow sums below.
    let few = std::hint::black_box(few);
    let [p, q, r, s] = array::from_fn(|k| few[k] + few[k + FEW_LANES / 2]);
    (p + r) + (q + s) + rest
}

/// Adds the products of each whole group of `N` to the `sums`, and gives back the items that are left.
#[inline(always)]
fn add_in_lanes<'a, S: Scalar, const N: usize>(mut sums: [S; N], a: &'a [S], b: &'a [S]) -> ([S; N], &'a [S], &'a [S]) {
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    for (a, b) in a.iter().zip(b) {
        for k in 0..N {
            sums[k] = sums[k] + a[k] * b[k];
        }
    }
    (sums, rest_of_a, rest_of_b)
}

/// For few columns and little depth: a row of the product stays in registers.
pub fn short_rows<S: Scalar>(a: &Matrix<S>, b: &Matrix<S>, c: MatrixMut<S>) {
    match c.extent()[1] {
        1 => rows_of::<S, 1>(a, b, c),
        2 => rows_of::<S, 2>(a, b, c),
        3 => rows_of::<S, 3>(a, b, c),
        _ => rows_of::<S, MAX_SIDE>(a, b, c),
    }
}

fn rows_of<S: Scalar, const N: usize>(a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let [rows, depth] = a.extent();
    assert!(b.extent() == [depth, N] && c.extent() == [rows, N]);
    // Several rows share each load from `b`. Past the end, the last row is computed again.
    for top in (0..rows).step_by(4) {
        let ys: [usize; 4] = array::from_fn(|k| (top + k).min(rows - 1));
        let mut sums = [[S::default(); N]; 4];
        for k in 0..depth {
            let row = b.row(k);
            for (sums, y) in sums.iter_mut().zip(ys) {
                let factor = a.row(y)[k];
                *sums = array::from_fn(|x| sums[x] + factor * row[x]);
            }
        }
        for (sums, y) in sums.iter().zip(ys) {
            c.row_mut(y).copy_from_slice(sums);
        }
    }
}

/// For few rows or little depth: a row of the product is a sum of multiples of `b`'s rows.
pub fn scaled_rows<S: Scalar>(a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let [rows, depth] = a.extent();
    let width = if rows == 1 { 4 * STRIP } else { STRIP };
    for ([_, xs], mut c) in c.blocks([rows, width]) {
        let b = &b.section(0..depth, xs);
        host::vectorised(
            #[inline(always)]
            || {
                let first = (depth - 1) % 4 + 1;
                match first {
                    1 => add_rows::<S, 1, false>(a, b, 0, &mut c),
                    2 => add_rows::<S, 2, false>(a, b, 0, &mut c),
                    3 => add_rows::<S, 3, false>(a, b, 0, &mut c),
                    _ => add_rows::<S, 4, false>(a, b, 0, &mut c),
                }
                for start in (first..depth).step_by(4) {
                    add_rows::<S, 4, true>(a, b, start, &mut c);
                }
            },
        );
    }
}

/// Sums the `N` terms from `start` on, for each element of `c`. It adds to what is there if it `KEEPS` that.
#[inline(always)]
fn add_rows<S: Scalar, const N: usize, const KEEPS: bool>(
    a: &Matrix<S>,
    b: &Matrix<S>,
    start: usize,
    c: &mut MatrixMut<S>,
) {
    let [rows, columns] = c.extent();
    let terms: [&[S]; N] = array::from_fn(|k| &b.row(start + k)[..columns]);
    for y in 0..rows {
        let factors: [S; N] = array::from_fn(|k| a.row(y)[start + k]);
        let sums = c.row_mut(y);
        for x in 0..columns {
            let mut sum = if KEEPS { sums[x] } else { S::default() };
            for k in 0..N {
                sum = sum + factors[k] * terms[k][x];
            }
            sums[x] = sum;
        }
    }
}
