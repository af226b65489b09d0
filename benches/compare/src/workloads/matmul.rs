//! The product of square matrices. Every side is a multiple of 64, so the tiled baselines need no edge cases.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

/// The textbook kernel with 16 by 16 tiles, as a user writes it.
pub const TILED: Workload = Workload {
    name: "tile_matmul",
    sizes: Sizes { small: 64, cpu: 384, gpu: 2048 },
    amp: |problem| with_amp(problem, tiled),
    wgpu: Some(|gpu, problem| shader::variants(gpu, problem, [tiled_shader(problem.size)])),
    problem: |side| Problem::new(side, vec![whole_floats(side * side, 1), whole_floats(side * side, 2)], side * side),
    fast_math: None,
    native: naive_with_rayon,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// One dot product for each element, on every side: no tiles, no loop interchange.
pub const NAIVE: Workload = Workload {
    name: "naive_matmul",
    amp: |problem| with_amp(problem, naive),
    native: naive_with_rayon,
    wgpu: Some(naive_with_wgsl),
    ..TILED
};

const TILE: usize = 16;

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

fn tiled(a: &Matrix, b: &Matrix, c: &mut Matrix) -> amp::Result<()> {
    let inner = a.extent()[1];
    parallel_for_each(
        c.extent().tile::<TILE, TILE>(),
        amp!(|t| {
            let ([row, col], [y, x]): ([usize; 2], [usize; 2]) = (t.global, t.local);
            let mut a_tile = t.tile_static::<[[f32; TILE]; TILE]>();
            let mut b_tile = t.tile_static::<[[f32; TILE]; TILE]>();
            let mut sum = 0.0;
            for first in (0..inner).step_by(TILE) {
                a_tile[y][x] = a[[row, first + x]];
                b_tile[y][x] = b[[first + y, col]];
                t.barrier();
                for k in 0..TILE {
                    sum += a_tile[y][k] * b_tile[k][x];
                }
                t.barrier();
            }
            c[t] = sum;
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

fn tiled_shader(side: usize) -> Shader {
    Shader::new("tiled", include_str!("matmul_tiled.wgsl"), &[("TILE", TILE)]).step("main", [side / TILE; 2])
}
