//! The product of square matrices. Every side is a multiple of 64, so the tiled baselines need no edge cases.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

/// `amp::matmul`, against the best hand-written kernel.
pub const LIBRARY: Workload = Workload {
    name: "matmul",
    sizes: Sizes { small: 128, cpu: 512, gpu: 4096 },
    problem: |side| Problem::new(side, vec![whole_floats(side * side, 1), whole_floats(side * side, 2)], side * side),
    amp: |problem| with_amp(problem, |a, b, c| amp::matmul(a, b, c)),
    fast_math: None,
    native: blocked_with_rayon,
    wgpu: Some(best_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// The textbook kernel with 16 by 16 tiles, as a user writes it.
pub const TILED: Workload = Workload {
    name: "tile_matmul",
    sizes: Sizes { small: 64, cpu: 384, gpu: 2048 },
    amp: |problem| with_amp(problem, tiled),
    wgpu: Some(|gpu, problem| shader::variants(gpu, problem, [tiled_shader(problem.size)])),
    ..LIBRARY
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

/// Keeps 4 by 8 sums in registers, over a packed panel of `b`.
fn blocked_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    const BAND: usize = 64;
    let (side, [a, b]) = (problem.size, [0, 1].map(|input| problem.input::<f32>(input).to_vec()));
    on_host(vec![0.0; side * side], move |c| {
        c.par_chunks_mut(BAND * side).zip(a.par_chunks(BAND * side)).for_each(|(c, a)| {
            for col in (0..side).step_by(8) {
                let panel: Vec<[f32; 8]> = b.chunks_exact(side).map(|row| row[col..].as_chunks().0[0]).collect();
                for (c, a) in c.chunks_exact_mut(4 * side).zip(a.chunks_exact(4 * side)) {
                    for (c, sums) in c.chunks_exact_mut(side).zip(block(a, &panel)) {
                        c[col..][..8].copy_from_slice(&sums);
                    }
                }
            }
        });
    })
}

fn block(a: &[f32], panel: &[[f32; 8]]) -> [[f32; 8]; 4] {
    let rows: [&[f32]; 4] = std::array::from_fn(|row| &a[row * panel.len()..][..panel.len()]);
    let mut sums = [[0.0; 8]; 4];
    for (k, b) in panel.iter().enumerate() {
        for (sums, row) in sums.iter_mut().zip(rows) {
            *sums = std::array::from_fn(|col| sums[col] + row[k] * b[col]);
        }
    }
    sums
}

fn naive_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("naive", include_str!("matmul_naive.wgsl"), &["main"], problem.size))
}

fn tiled_shader(side: usize) -> Shader {
    Shader::new("tiled", include_str!("matmul_tiled.wgsl"), &[("TILE", TILE)]).step("main", [side / TILE; 2])
}

fn best_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let blocked = |entry, block: usize| {
        Shader::new(entry, include_str!("matmul_blocked.wgsl"), &[]).step(entry, [side / block; 2])
    };
    let shaders = [tiled_shader(side), blocked("tiled_4x4", 64), blocked("direct_4x4", 32), blocked("direct_8x8", 64)];
    shader::variants(gpu, problem, shaders)
}
