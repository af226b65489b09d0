//! The product of square matrices. Every side is a multiple of 64, so the tiled baselines need no edge cases.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

/// One dot product for each element, on every side: no tiles, no loop interchange.
pub const NAIVE: Workload = Workload {
    name: "naive_matmul",
    sizes: Sizes { small: 64, cpu: 384, gpu: 2048 },
    problem: |side| Problem::new(side, vec![whole_floats(side * side, 1), whole_floats(side * side, 2)], side * side),
    amp: |problem| with_amp(problem, naive),
    fast_math: None,
    native: naive_with_rayon,
    wgpu: Some(naive_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

type Matrix = Array<f32, 2>;

fn naive(a: &Matrix, b: &Matrix, c: &mut Matrix) -> amp::Result<()> {
    let inner = a.extent()[1];
    parallel_for_each(
        c.extent(),
        amp!(|[row, col]| {
            let mut sum = 0.0;
            for k in 0..inner {
                sum += a[[row, k]] * b[[k, col]];
            }
            c[[row, col]] = sum;
        }),
    )
}

fn with_amp(
    problem: &Problem,
    multiply: fn(&Matrix, &Matrix, &mut Matrix) -> amp::Result<()>,
) -> amp::Result<Box<dyn Contender>> {
    let upload = |input| Matrix::from_shape([problem.size; 2], problem.input(input));
    let (a, b) = (upload(0)?, upload(1)?);
    on_amp(Matrix::zeros(a.extent())?, move |c| multiply(&a, &b, c))
}

fn naive_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, [a, b]) = (problem.size, [0, 1].map(|input| problem.input::<f32>(input).to_vec()));
    on_host(vec![0.0; side * side], move |c| {
        c.par_chunks_mut(side).zip(a.par_chunks(side)).for_each(|(c_row, a_row)| {
            for (col, c) in c_row.iter_mut().enumerate() {
                *c = a_row.iter().zip(b.chunks_exact(side)).fold(0.0, |sum, (a, b_row)| sum + a * b_row[col]);
            }
        });
    })
}

fn naive_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("naive", include_str!("matmul_naive.wgsl"), &["main"], problem.size))
}
