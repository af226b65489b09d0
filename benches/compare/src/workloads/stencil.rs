//! A five-point average over a square grid, with clamped edges.

use amp::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "stencil",
    sizes: Sizes::SQUARE,
    problem: |side| Problem::new(side, vec![noise(side * side, 1)], side * side),
    amp: |problem| with_amp(problem, false),
    fast_math: Some(|problem| with_amp(problem, true)),
    native: with_rayon,
    tuned_native: &[("edges apart", rows_with_rayon)],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(vectors_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Relative(1e-6),
};

fn stencil(grid: &Array<f32, 2>, out: &mut Array<f32, 2>, fast: bool) -> amp::Result<()> {
    let (height, width) = (grid.extent()[0], grid.extent()[1]);
    launch!(
        fast,
        out.extent(),
        amp!(|[row, col]: [usize; 2]| {
            let north = grid[[row.saturating_sub(1), col]];
            let south = grid[[(row + 1).min(height - 1), col]];
            let west = grid[[row, col.saturating_sub(1)]];
            let east = grid[[row, (col + 1).min(width - 1)]];
            out[[row, col]] = 0.2 * (grid[[row, col]] + north + south + west + east);
        }),
    )
}

fn with_amp(problem: &Problem, fast: bool) -> amp::Result<Box<dyn Contender>> {
    let grid = Array::from_shape([problem.size; 2], problem.input(0))?;
    on_amp(Array::zeros(grid.extent())?, move |out| stencil(&grid, out, fast))
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, grid) = (problem.size, problem.input::<f32>(0).to_vec());
    on_host(vec![0.0; side * side], move |out| {
        in_chunks!(out, side, |row, out| {
            let at = |row: usize, col: usize| grid[row * side + col];
            for (col, out) in out.iter_mut().enumerate() {
                let (north, south) = (at(row.saturating_sub(1), col), at((row + 1).min(side - 1), col));
                let (west, east) = (at(row, col.saturating_sub(1)), at(row, (col + 1).min(side - 1)));
                *out = 0.2 * (at(row, col) + north + south + west + east);
            }
        });
    })
}

fn rows_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, grid) = (problem.size, problem.input::<f32>(0).to_vec());
    on_host(vec![0.0; side * side], move |out| {
        let line = |row: usize| &grid[row * side..][..side];
        in_chunks!(out, side, |row, out| {
            stencil_row(line(row.saturating_sub(1)), line(row), line((row + 1).min(side - 1)), out);
        });
    })
}

/// The two edge columns are done apart, so that the loop vectorises.
#[inline(always)]
fn stencil_row(north: &[f32], middle: &[f32], south: &[f32], out: &mut [f32]) {
    let last = out.len() - 1;
    for (((out, near), north), south) in out[1..].iter_mut().zip(middle.windows(3)).zip(&north[1..]).zip(&south[1..]) {
        *out = 0.2 * (near[1] + north + south + near[0] + near[2]);
    }
    for col in [0, last] {
        let (west, east) = (middle[col.saturating_sub(1)], middle[(col + 1).min(last)]);
        out[col] = 0.2 * (middle[col] + north[col] + south[col] + west + east);
    }
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("plain", include_str!("stencil.wgsl"), &["main"], problem.size))
}

fn vectors_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let shader = |(x, y, rows): (usize, usize, usize)| {
        Shader::new("vec4", include_str!("stencil_vec4.wgsl"), &[("X", x), ("Y", y), ("ROWS", rows)])
            .step("main", [side.div_ceil(4 * x), side.div_ceil(rows * y)])
    };
    shader::variants(gpu, problem, [(16, 4, 4), (32, 4, 4), (32, 4, 8), (32, 8, 2), (32, 8, 1)].map(shader))
}
