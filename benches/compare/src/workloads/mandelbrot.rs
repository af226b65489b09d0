//! Escape times of the Mandelbrot set: bound by arithmetic, with loops of uneven length.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload};

pub const WORKLOAD: Workload = Workload {
    name: "mandelbrot",
    sizes: Sizes { small: 67, cpu: 1024, gpu: 4096 },
    problem: |side| Problem::new(side, Vec::new(), side * side).with_params([spacing(side).to_bits(), LIMIT]),
    amp: |problem| with_amp(problem, LIMIT, false),
    fast_math: Some(|problem| with_amp(problem, LIMIT, true)),
    native: with_rayon,
    wgpu: Some(with_wgsl),
    strict: Tolerance::Exact,
    // Near the edge of the set, one rounding can change a count by any amount.
    loose: Tolerance::Outliers(0.01),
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

fn with_amp(problem: &Problem, limit: u32, fast: bool) -> amp::Result<Box<dyn Contender>> {
    let spacing = spacing(problem.size);
    on_amp(Array::<u32, 2>::zeros([problem.size; 2])?, move |counts| {
        launch!(
            fast,
            counts.extent(),
            amp!(|[row, col]: [usize; 2]| counts[[row, col]] = escape_time(row, col, spacing, limit)),
        )
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, spacing) = (problem.size, spacing(problem.size));
    on_host(vec![0; side * side], move |counts| {
        counts.par_chunks_mut(side).enumerate().for_each(|(row, counts)| {
            for (col, count) in counts.iter_mut().enumerate() {
                *count = escape_time(row, col, spacing, LIMIT);
            }
        });
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("plain", include_str!("mandelbrot.wgsl"), &["main"], problem.size))
}

fn spacing(side: usize) -> f32 {
    2.5 / side as f32
}
