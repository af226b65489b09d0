//! Escape times of the Mandelbrot set: bound by arithmetic, with loops of uneven length.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, contender, on_amp};
use crate::gpu::{Job, Variant};
use crate::workload::{Tolerance, Workload};

pub const WORKLOAD: Workload = Workload {
    name: "mandelbrot",
    size: 1024,
    test_size: 67,
    amp: with_amp,
    native: with_rayon,
    wgsl: with_wgsl,
    // Near the edge of the set, one rounding can change a count by any amount.
    wgsl_tolerance: Tolerance::Outliers(0.01),
};

const LIMIT: u32 = 256;

#[restrict(cpu, amp)]
fn escape_time(row: usize, col: usize, spacing: f32, limit: u32) -> u32 {
    let (re, im) = (col as f32 * spacing - 2.0, row as f32 * spacing - 1.25);
    let (mut x, mut y) = (0.0f32, 0.0f32);
    let mut count = 0;
    while count < limit && x * x + y * y <= 4.0 {
        let next_x = x * x - y * y + re;
        y = 2.0 * x * y + im;
        x = next_x;
        count += 1;
    }
    count
}

fn mandelbrot(spacing: f32, limit: u32, counts: &mut Array<u32, 2>) -> amp::Result<()> {
    parallel_for_each(counts.extent(), amp!(|[row, col]| counts[[row, col]] = escape_time(row, col, spacing, limit)))
}

fn with_amp(side: usize) -> amp::Result<Box<dyn Contender>> {
    let counts = Array::<u32, 2>::zeros([side, side])?;
    on_amp(counts, move |counts| mandelbrot(spacing(side), LIMIT, counts), |counts| Ok(to_floats(&counts.to_vec()?)))
}

fn with_rayon(side: usize) -> Box<dyn Contender> {
    let spacing = spacing(side);
    let run = move |counts: &mut Vec<u32>| {
        counts.par_chunks_mut(side).enumerate().for_each(|(row, counts)| {
            for (col, count) in counts.iter_mut().enumerate() {
                *count = escape_time(row, col, spacing, LIMIT);
            }
        });
    };
    contender(vec![0; side * side], run, |counts| to_floats(counts))
}

fn with_wgsl(side: usize) -> Job {
    Job {
        inputs: Vec::new(),
        output: vec![0.0; side * side],
        decode: |count| count as f32,
        launches: vec![vec![side as u32, side as u32, spacing(side).to_bits(), LIMIT]],
        variants: Variant::square(include_str!("mandelbrot.wgsl"), side),
    }
}

fn spacing(side: usize) -> f32 {
    2.5 / side as f32
}

fn to_floats(counts: &[u32]) -> Vec<f32> {
    counts.iter().map(|&count| count as f32).collect()
}
