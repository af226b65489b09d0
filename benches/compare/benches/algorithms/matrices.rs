//! Transposes and products.

use amp::prelude::*;
use ndarray::linalg::{general_mat_mul, general_mat_vec_mul};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, LinalgScalar};
use rayon::prelude::*;

use crate::sweep::{Baseline, Sweep};
use crate::{job_len, shapes, small, words};

pub fn transposes(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["transpose"]) {
        return Ok(());
    }
    for (shape, [height, width]) in shapes(sweep.len) {
        let values = words(height * width);
        let array = Array::from_shape([height, width], &values)?;
        let matrix = ArrayView2::from_shape([height, width], &values).unwrap();
        // Fills the rows of the result from `first` on, 16 rows and 16 columns at a time.
        let blocked = |first: usize, out: &mut [u32]| {
            for (band, out) in out.chunks_mut(16 * height).enumerate() {
                for top in (0..height).step_by(16) {
                    for (x, row) in (first + 16 * band..).zip(out.chunks_exact_mut(height)) {
                        let ys = top..height.min(top + 16);
                        row[ys.clone()].iter_mut().zip(ys).for_each(|(out, y)| *out = values[y * width + x]);
                    }
                }
            }
        };
        let job = job_len(width).next_multiple_of(16);
        let in_parts = |out: &mut Vec<u32>| {
            let (axis, job) = (Axis(usize::from(height > width)), job_len(height.max(width)));
            let (from, mut to) = (matrix.t(), ArrayViewMut2::from_shape([width, height], out).unwrap());
            let parts = Vec::from_iter(to.axis_chunks_iter_mut(axis, job).zip(from.axis_chunks_iter(axis, job)));
            parts.into_par_iter().for_each(|(mut to, from)| to.assign(&from));
        };
        sweep.case(
            &format!("transpose, {shape}"),
            Array::zeros([width, height])?,
            |out| amp::transpose(&array, out),
            &[
                ("std", &|out| blocked(0, out)),
                ("rayon", &|out| {
                    out.par_chunks_mut(job * height).enumerate().for_each(|(k, out)| blocked(k * job, out))
                }),
                ("ndarray", &|out| ArrayViewMut2::from_shape([width, height], out).unwrap().assign(&matrix.t())),
                ("rayon, ndarray", &in_parts),
            ],
        )?;
    }
    Ok(())
}

pub fn products(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["matmul"]) {
        return Ok(());
    }
    let (n, side) = (sweep.len, sweep.len.isqrt());
    for (shape, extents) in [
        ("square", [side, side, side]),
        ("row times matrix", [1, side, side]),
        ("matrix times column", [side, side, 1]),
        ("3 rows times matrix", [3, side, side]),
        ("matrix times 3 columns", [side, side, 3]),
        ("depth 1", [side, 1, side]),
        ("depth 3", [side, 3, side]),
        ("depth 16", [side, 16, side]),
        ("1 x n times n x 1", [1, n, 1]),
        ("3 x n times n x 3", [3, n / 3, 3]),
        ("n x 3 times 3 x 3", [n / 3, 3, 3]),
        ("3 x 3 times 3 x n", [3, 3, n / 3]),
        ("n x 1 times 1 x 1", [n, 1, 1]),
    ] {
        product::<f32>(sweep, &format!("matmul f32, {shape}"), extents)?;
    }
    let most = side.min(1024);
    product::<f64>(sweep, "matmul f64, square of at most 1,024", [most; 3])?;
    product::<i32>(sweep, "matmul i32, square of at most 1,024", [most; 3])?;
    product::<i32>(sweep, "matmul i32, row times matrix", [1, side, side])?;
    product::<i32>(sweep, "matmul i32, matrix times column", [side, side, 1])
}

fn product<T>(sweep: &Sweep, name: &str, extents: [usize; 3]) -> amp::Result<()>
where
    T: amp::Number + LinalgScalar + From<i8> + Send + Sync,
{
    let [rows, depth, columns] = std::hint::black_box(extents);
    let (a, b) = (small::<T>(rows * depth), small::<T>(depth * columns + 1).split_off(1));
    let (left, right) = (Array::from_shape([rows, depth], &a)?, Array::from_shape([depth, columns], &b)?);
    let plain = |a: &[T], c: &mut [T]| {
        c.fill(T::zero());
        for (a, c) in a.chunks_exact(depth).zip(c.chunks_exact_mut(columns)) {
            for (&a, b) in a.iter().zip(b.chunks_exact(columns)) {
                c.iter_mut().zip(b).for_each(|(c, &b)| *c += a * b);
            }
        }
    };
    let library = |a: &[T], c: &mut [T]| {
        let a = ArrayView2::from_shape([a.len() / depth, depth], a).unwrap();
        if columns == 1 {
            return general_mat_vec_mul(T::one(), &a, &ArrayView1::from(&b), T::zero(), &mut ArrayViewMut1::from(c));
        }
        let b = ArrayView2::from_shape([depth, columns], &b).unwrap();
        general_mat_mul(T::one(), &a, &b, T::zero(), &mut ArrayViewMut2::from_shape([a.nrows(), columns], c).unwrap());
    };
    let job = rows.div_ceil(rayon::current_num_threads());
    let shared = |part: &(dyn Fn(&[T], &mut [T]) + Sync), c: &mut [T]| {
        a.par_chunks(job * depth).zip(c.par_chunks_mut(job * columns)).for_each(|(a, c)| part(a, c));
    };
    let baselines: [Baseline<T>; 4] = [
        ("ndarray", &|c| library(&a, c)),
        ("rayon, ndarray", &|c| shared(&library, c)),
        ("std", &|c| plain(&a, c)),
        ("rayon", &|c| shared(&plain, c)),
    ];
    // Those that would take many seconds are left out.
    let baselines = match rows * depth * columns {
        ..0x2000_0000 => &baselines[..],
        _ if amp::plumbing::ElementType::of::<T>().is_float() => &baselines[1..2],
        _ => &baselines[2..],
    };
    sweep.case(name, Array::zeros([rows, columns])?, |c| amp::matmul(&left, &right, c), baselines)
}
