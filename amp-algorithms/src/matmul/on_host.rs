//! The product in host code: `matrixmultiply` for floats, and loops of our own where a side is too short for it.
//!
//! The whole product's shape alone decides the order of each sum. How the cores share the elements does not.

use std::num::Wrapping;
use std::ops::{Add, Mul};

use amp::plumbing::{ElementType, checks_overflow};
use amp::{Number, View, ViewMut, amp};

use super::thin_on_host::{self as thin, MAX_SIDE};
use crate::host::{self, Matrix, MatrixMut};

/// With less depth, a dot product is too short for vectors.
const MIN_DOT_DEPTH: usize = 32;

/// A product with at most this many elements is shared by its depth, in slabs of at least `MIN_SLAB`.
const FEW_ELEMENTS: usize = 1024;
const MIN_SLAB: usize = 8192;
const MAX_SLABS: usize = 256;

/// A part starts at a multiple of this, so that `matrixmultiply` cuts it into the same tiles as it would the whole.
const ALIGNMENT: usize = 16;

/// `None` if a kernel must do it. `c` is not empty.
pub fn multiply<T: Number>(a: &View<T, 2>, b: &View<T, 2>, c: &mut ViewMut<T, 2>) -> Option<()> {
    let is_float = const { ElementType::of::<T>().is_float() };
    let method = Method::suiting(a.extent().into(), b.extent()[1]);
    // Only a kernel can make overflow a fault, and the crate has no integers.
    if a.is_empty() || !is_float && (method == Method::Packed || overflow_is_a_fault()) {
        return None;
    }
    let (a, b) = (Matrix::of(a)?, Matrix::of(b)?);
    let c = host::overwritten(c, T::default())?;
    if const { ElementType::of::<T>().is_float() && size_of::<T>() == 4 } {
        multiply_as::<T, f32>(method, &a, &b, c);
    } else if const { ElementType::of::<T>().is_float() } {
        multiply_as::<T, f64>(method, &a, &b, c);
    } else if const { size_of::<T>() == 1 } {
        multiply_as::<T, Wrapping<u8>>(method, &a, &b, c);
    } else if const { size_of::<T>() == 2 } {
        multiply_as::<T, Wrapping<u16>>(method, &a, &b, c);
    } else if const { size_of::<T>() == 4 } {
        multiply_as::<T, Wrapping<u32>>(method, &a, &b, c);
    } else {
        multiply_as::<T, Wrapping<u64>>(method, &a, &b, c);
    }
    Some(())
}

#[inline]
fn overflow_is_a_fault() -> bool {
    checks_overflow(amp!(|i: usize| i))
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Dots,
    ShortRows,
    ScaledRows,
    Packed,
}

impl Method {
    fn suiting([rows, depth]: [usize; 2], columns: usize) -> Self {
        match columns <= MAX_SIDE {
            true if depth >= MIN_DOT_DEPTH => Self::Dots,
            true => Self::ShortRows,
            false if rows.min(depth) <= MAX_SIDE => Self::ScaledRows,
            false => Self::Packed,
        }
    }

    /// Into how many parts to cut the work. Each part that `matrixmultiply` takes copies its inputs again, so it gets few.
    fn count_parts(self, [rows, depth]: [usize; 2], columns: usize) -> usize {
        let products = (rows * depth).saturating_mul(columns);
        match self {
            Self::ShortRows => host::parts_for(products.saturating_add(4 * rows), 4),
            Self::Dots | Self::ScaledRows => host::parts_for(products / 6, if rows > MAX_SIDE { 4 } else { 1 }),
            Self::Packed => host::parts_for(products / 12 + rows * columns / 2, (products >> 31).clamp(1, 4)),
        }
    }

    fn multiply<S: Scalar>(self, a: &Matrix<S>, b: &Matrix<S>, c: MatrixMut<S>) {
        match self {
            Self::Dots => thin::dots(a, b, c),
            Self::ShortRows => thin::short_rows(a, b, c),
            Self::ScaledRows => thin::scaled_rows(a, b, c),
            Self::Packed => packed(a, b, c),
        }
    }
}

fn multiply_as<T: Number, S: Scalar>(method: Method, a: &Matrix<T>, b: &Matrix<T>, mut c: MatrixMut<T>) {
    assert!(size_of::<T>() == size_of::<S>() && align_of::<T>() == align_of::<S>());
    // SAFETY: both are numbers, with one layout.
    let (a, b, c) = unsafe { (a.cast::<S>(), b.cast::<S>(), c.cast_mut::<S>()) };
    let [rows, columns] = c.extent();
    if rows * columns <= FEW_ELEMENTS && a.extent()[1] >= 2 * MIN_SLAB {
        share_depth(method, &a, &b, c);
    } else {
        share_elements(method, &a, &b, c);
    }
}

fn share_elements<S: Scalar>(method: Method, a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let ([rows, columns], depth) = (c.extent(), a.extent()[1]);
    let parts = method.count_parts(a.extent(), columns);
    // Square blocks read the least of `a` and `b`, but whole rows of a thin product stream best.
    let across = match method {
        Method::Packed => {
            (1..=parts).rfind(|&n| parts.is_multiple_of(n) && n * n * rows <= parts * columns).unwrap_or(1)
        }
        Method::ScaledRows if rows < ALIGNMENT * parts => parts,
        _ => 1,
    };
    let height = rows.div_ceil(parts / across).next_multiple_of(if method == Method::Packed { ALIGNMENT } else { 1 });
    host::for_each(parts, c.blocks([height, columns.div_ceil(across).next_multiple_of(ALIGNMENT)]), |([ys, xs], c)| {
        method.multiply(&a.section(ys, 0..depth), &b.section(0..depth, xs), c);
    });
}

/// Multiplies each slab of `a`'s columns by those rows of `b`, and adds the products in order.
fn share_depth<S: Scalar>(method: Method, a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let ([rows, columns], depth) = (c.extent(), a.extent()[1]);
    let slab = depth.div_ceil(MAX_SLABS).max(MIN_SLAB);
    let mut products = vec![S::default(); depth.div_ceil(slab) * rows * columns];
    let slabs = products.chunks_mut(rows * columns).zip((0..depth).step_by(slab));
    host::for_each(method.count_parts(a.extent(), columns), slabs, |(product, start)| {
        let ks = start..depth.min(start + slab);
        let product = MatrixMut::from_slice([rows, columns], product);
        method.multiply(&a.section(0..rows, ks.clone()), &b.section(ks, 0..columns), product);
    });
    for y in 0..rows {
        for (x, total) in c.row_mut(y).iter_mut().enumerate() {
            let terms = products[y * columns + x..].iter().step_by(rows * columns);
            *total = terms.fold(S::default(), |total, &term| total + term);
        }
    }
}

fn packed<S: Scalar>(a: &Matrix<S>, b: &Matrix<S>, mut c: MatrixMut<S>) {
    let (gemm, one) = S::GEMM.expect("only floats are packed");
    let ([m, n], k) = (c.extent(), a.extent()[1]);
    assert!(a.extent() == [m, k] && b.extent() == [k, n]);
    let [a_stride, b_stride, c_stride] = [a.stride(), b.stride(), c.stride()].map(|stride| stride as isize);
    let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
    // SAFETY: the extents and the strides are those of the matrices, and `c` is borrowed mutably.
    unsafe { gemm(m, k, n, one, a, a_stride, 1, b, b_stride, 1, S::default(), c, c_stride, 1) };
}

type Gemm<S> =
    unsafe fn(usize, usize, usize, S, *const S, isize, isize, *const S, isize, isize, S, *mut S, isize, isize);

/// A number whose arithmetic never panics. Signed integers wrap as unsigned ones do.
pub trait Scalar: Copy + Default + Add<Output = Self> + Mul<Output = Self> + Send + Sync {
    /// The crate's function, and the number 1.
    const GEMM: Option<(Gemm<Self>, Self)> = None;
}

impl Scalar for f32 {
    const GEMM: Option<(Gemm<Self>, Self)> = Some((matrixmultiply::sgemm, 1.0));
}

impl Scalar for f64 {
    const GEMM: Option<(Gemm<Self>, Self)> = Some((matrixmultiply::dgemm, 1.0));
}

impl Scalar for Wrapping<u8> {}
impl Scalar for Wrapping<u16> {}
impl Scalar for Wrapping<u32> {}
impl Scalar for Wrapping<u64> {}
