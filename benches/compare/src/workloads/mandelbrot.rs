//! Escape times of the Mandelbrot set: bound by arithmetic, with loops of uneven length.

use amp::prelude::*;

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
    tuned_native: &[("32 lanes", lanes_with_rayon::<32>), ("16 lanes", lanes_with_rayon::<16>)],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(unrolled_with_wgsl),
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
        in_chunks!(counts, side, |row, counts| {
            for (col, count) in counts.iter_mut().enumerate() {
                *count = escape_time(row, col, spacing, LIMIT);
            }
        });
    })
}

fn lanes_with_rayon<const LANES: usize>(problem: &Problem) -> Box<dyn Contender> {
    let (side, spacing) = (problem.size, spacing(problem.size));
    on_host(vec![0; side * side], move |counts| {
        in_chunks!(counts, side, |row, counts| {
            for (index, counts) in counts.chunks_mut(LANES).enumerate() {
                counts.copy_from_slice(&escape_times::<LANES>(row, index * LANES, spacing)[..counts.len()]);
            }
        });
    })
}

/// Follows neighbouring points at once. One that has escaped goes on, uncounted, so the steps have no branch.
#[inline(always)]
fn escape_times<const LANES: usize>(row: usize, first_col: usize, spacing: f32) -> [u32; LANES] {
    const STEPS: u32 = 4;
    let (mut re, im) = ([0.0; LANES], row as f32 * spacing - 1.25);
    for (col, re) in (first_col..).zip(&mut re) {
        *re = col as f32 * spacing - 2.0;
    }
    let (mut x, mut y, mut counts, mut inside) = ([0f32; LANES], [0f32; LANES], [0; LANES], [1; LANES]);
    for _ in 0..LIMIT / STEPS {
        for _ in 0..STEPS {
            for lane in 0..LANES {
                let (xx, yy) = (x[lane] * x[lane], y[lane] * y[lane]);
                inside[lane] &= u32::from(xx + yy <= 4.0);
                counts[lane] += inside[lane];
                y[lane] = 2.0 * x[lane] * y[lane] + im;
                x[lane] = xx - yy + re[lane];
            }
        }
        if inside.iter().fold(0, |any, inside| any | inside) == 0 {
            break;
        }
    }
    counts
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::squares("plain", include_str!("mandelbrot.wgsl"), &["main"], problem.size))
}

fn unrolled_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let side = problem.size;
    let shader = |(x, y, points, steps): (usize, usize, usize, usize)| {
        let constants = [("X", x), ("Y", y), ("POINTS", points), ("STEPS", steps)];
        Shader::new("unrolled", include_str!("mandelbrot_unrolled.wgsl"), &constants)
            .step("main", [side.div_ceil(points * x), side.div_ceil(y)])
    };
    shader::variants(gpu, problem, [(8, 16, 1, 8), (8, 16, 1, 16), (8, 16, 2, 8), (8, 8, 4, 4)].map(shader))
}

fn spacing(side: usize) -> f32 {
    2.5 / side as f32
}
