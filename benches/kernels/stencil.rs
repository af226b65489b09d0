//! A five-point average over a square grid, with clamped edges.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, contender, on_amp};
use crate::gpu::{Job, Variant};
use crate::workload::{Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "stencil",
    size: 2048,
    test_size: 67,
    amp: with_amp,
    native: with_rayon,
    wgsl: with_wgsl,
    wgsl_tolerance: Tolerance::Relative(1e-6),
};

fn stencil(grid: &Array<f32, 2>, out: &mut Array<f32, 2>) -> amp::Result<()> {
    let (height, width) = (grid.extent()[0], grid.extent()[1]);
    parallel_for_each(
        out.extent(),
        amp!(|[row, col]| {
            let north = grid[[row.saturating_sub(1), col]];
            let south = grid[[(row + 1).min(height - 1), col]];
            let west = grid[[row, col.saturating_sub(1)]];
            let east = grid[[row, (col + 1).min(width - 1)]];
            out[[row, col]] = 0.2 * (grid[[row, col]] + north + south + west + east);
        }),
    )
}

fn with_amp(side: usize) -> amp::Result<Box<dyn Contender>> {
    let grid = Array::from_shape([side, side], &noise(side * side, 1))?;
    let out = Array::<f32, 2>::zeros([side, side])?;
    on_amp(out, move |out| stencil(&grid, out), |out| out.to_vec())
}

fn with_rayon(side: usize) -> Box<dyn Contender> {
    let grid = noise(side * side, 1);
    let run = move |out: &mut Vec<f32>| {
        let line = |row: usize| &grid[row * side..][..side];
        out.par_chunks_mut(side).enumerate().for_each(|(row, out)| {
            stencil_row(line(row.saturating_sub(1)), line(row), line((row + 1).min(side - 1)), out);
        });
    };
    contender(vec![0.0; side * side], run, Vec::clone)
}

/// The two edge columns are done apart, so that the loop vectorises.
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

fn with_wgsl(side: usize) -> Job {
    Job {
        inputs: vec![noise(side * side, 1)],
        output: vec![0.0; side * side],
        decode: f32::from_bits,
        launches: vec![vec![side as u32, side as u32]],
        variants: Variant::square(include_str!("stencil.wgsl"), side),
    }
}
