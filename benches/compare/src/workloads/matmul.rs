//! The product of square matrices. Every side is a multiple of 64, so the tiled baselines need no edge cases.

use amp::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{OnHost, Problem, Sizes, Tolerance, Workload, whole_floats};

/// `amp::matmul`.
pub const LIBRARY: Workload = Workload {
    name: "matmul",
    sizes: Sizes { small: 128, cpu: 512, gpu: 4096 },
    problem: |side| Problem::new(side, vec![whole_floats(side * side, 1), whole_floats(side * side, 2)], side * side),
    amp: |problem| with_amp(problem, |a, b, c| amp::matmul(a, b, c)),
    fast_math: None,
    native: with_rayon,
    tuned_native: &[BLOCKED],
    wgpu: Some(tiled_with_wgsl),
    tuned_wgpu: Some(blocked_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// The textbook kernel with 16 by 16 tiles, as a user writes it.
pub const TILED: Workload = Workload {
    name: "tile_matmul",
    sizes: Sizes { small: 64, cpu: 384, gpu: 2048 },
    amp: |problem| with_amp(problem, tiled),
    tuned_native: &[BLOCKED, ("tiles split at barriers", tiled_with_rayon)],
    ..LIBRARY
};

/// One dot product for each element, in amp and in the usual baselines: no tiles, no loop interchange.
pub const NAIVE: Workload = Workload {
    name: "naive_matmul",
    amp: |problem| with_amp(problem, naive),
    native: naive_with_rayon,
    tuned_native: &[BLOCKED],
    wgpu: Some(naive_with_wgsl),
    ..TILED
};

const BLOCKED: (&str, OnHost) = ("blocks in registers", blocked_with_rayon);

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

fn inputs(problem: &Problem) -> (usize, [Vec<f32>; 2]) {
    (problem.size, [0, 1].map(|input| problem.input(input).to_vec()))
}

fn naive_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, [a, b]) = inputs(problem);
    on_host(vec![0.0; side * side], move |c| {
        in_chunks!(c, side, |row, c_row| {
            for (col, c) in c_row.iter_mut().enumerate() {
                *c = a[row * side..].iter().zip(b.chunks_exact(side)).fold(0.0, |sum, (a, b_row)| sum + a * b_row[col]);
            }
        });
    })
}

/// Adds multiples of `b`'s rows, so that the inner loop vectorises.
fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, [a, b]) = inputs(problem);
    on_host(vec![0.0; side * side], move |c| {
        in_chunks!(c, side, |row, c_row| {
            c_row.fill(0.0);
            for (a, b_row) in a[row * side..].iter().zip(b.chunks_exact(side)) {
                for (c, b) in c_row.iter_mut().zip(b_row) {
                    *c += a * b;
                }
            }
        });
    })
}

/// The kernel of [`tiled`], with a loop over the tile's threads between each two barriers.
fn tiled_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, [a, b]) = inputs(problem);
    on_host(vec![0.0; side * side], move |c| {
        in_chunks!(c, TILE * side, |band, c| {
            for col in (0..side).step_by(TILE) {
                let [mut a_tile, mut b_tile, mut sums] = [[[0f32; TILE]; TILE]; 3];
                for first in (0..side).step_by(TILE) {
                    for y in 0..TILE {
                        a_tile[y].copy_from_slice(&a[(band * TILE + y) * side + first..][..TILE]);
                        b_tile[y].copy_from_slice(&b[(first + y) * side + col..][..TILE]);
                    }
                    for (sums, a_row) in sums.iter_mut().zip(&a_tile) {
                        for (&a, b_row) in a_row.iter().zip(&b_tile) {
                            add_multiple(sums, a, b_row);
                        }
                    }
                }
                for (c_row, sums) in c.chunks_exact_mut(side).zip(&sums) {
                    c_row[col..][..TILE].copy_from_slice(sums);
                }
            }
        });
    })
}

/// Packs `b` into panels of 16 columns, and keeps 4 by 16 sums in registers.
fn blocked_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    // Rows in a task: enough to reuse a panel while it is in the cache, and few enough to leave no core idle.
    const BAND: usize = 16;
    let (side, [a, b]) = inputs(problem);
    let mut panels = vec![[0.0; TILE]; side * side / TILE];
    on_host(vec![0.0; side * side], move |c| {
        in_chunks!(&mut panels, side, |index, panel| {
            for (packed, b_row) in panel.iter_mut().zip(b.chunks_exact(side)) {
                packed.copy_from_slice(&b_row[index * TILE..][..TILE]);
            }
        });
        in_chunks!(c, BAND * side, |band, c| {
            for (index, panel) in panels.chunks_exact(side).enumerate() {
                for (c, a) in c.chunks_exact_mut(4 * side).zip(a[band * BAND * side..].chunks_exact(4 * side)) {
                    for (c_row, sums) in c.chunks_exact_mut(side).zip(&block(a, panel)) {
                        c_row[index * TILE..][..TILE].copy_from_slice(sums);
                    }
                }
            }
        });
    })
}

#[inline(always)]
fn block(a: &[f32], panel: &[[f32; TILE]]) -> [[f32; TILE]; 4] {
    let row = |row: usize| &a[row * panel.len()..][..panel.len()];
    let (rows, mut sums) = ([row(0), row(1), row(2), row(3)], [[0.0; TILE]; 4]);
    for (k, b) in panel.iter().enumerate() {
        for (sums, row) in sums.iter_mut().zip(&rows) {
            add_multiple(sums, row[k], b);
        }
    }
    sums
}

#[inline(always)]
fn add_multiple(sums: &mut [f32; TILE], a: f32, b: &[f32; TILE]) {
    for (sum, &b) in sums.iter_mut().zip(b) {
        *sum = a.mul_add(b, *sum);
    }
}

fn naive_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("naive", include_str!("matmul_naive.wgsl"), &["main"], problem.size))
}

fn tiled_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shader = Shader::new("tiled", include_str!("matmul_tiled.wgsl"), &[("TILE", TILE)]);
    shader::variants(gpu, problem, [shader.step("main", [problem.size / TILE; 2])])
}

fn blocked_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let blocked = [("tiled_4x4", 64), ("direct_4x4", 32), ("direct_8x8", 64)].map(|(entry, square)| {
        Shader::new(entry, include_str!("matmul_blocked.wgsl"), &[]).step(entry, [side / square; 2])
    });
    let shapes = [(16, 8), (16, 16), (8, 8)].into_iter().filter(|(threads, _)| side.is_multiple_of(8 * threads));
    let tiled = shapes.map(|(threads, depth)| {
        Shader::new("tiled_8x8", include_str!("matmul_8x8.wgsl"), &[("THREADS", threads), ("DEPTH", depth)])
            .step("main", [side / (8 * threads); 2])
    });
    shader::variants(gpu, problem, blocked.into_iter().chain(tiled))
}
