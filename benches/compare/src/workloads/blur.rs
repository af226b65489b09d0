//! A nine-tap binomial blur of a square RGBA8 picture, along the rows and then the columns. Edge pixels repeat.

use amp::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "blur",
    sizes: Sizes::SQUARE,
    problem: |side| Problem::new(side, vec![random(1).take(side * side).collect()], side * side),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    tuned_native: &[("16-bit lanes", lanes_with_rayon)],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(packed_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

const RADIUS: usize = 4;
const TAPS: usize = 2 * RADIUS + 1;
/// They add up to 256.
const WEIGHTS: [u32; TAPS] = [1, 8, 28, 56, 70, 56, 28, 8, 1];

type Pixel = [u8; 4];

/// The weighted mean of the pixels around `middle`, on a line that ends at `last`.
#[restrict(cpu, amp)]
fn mean(middle: usize, last: usize, pixel_at: impl Fn(usize) -> Pixel) -> Pixel {
    let mut sums = [128u32; 4];
    for (tap, weight) in WEIGHTS.into_iter().enumerate() {
        let pixel = pixel_at((middle + tap).saturating_sub(RADIUS).min(last));
        for (sum, channel) in sums.iter_mut().zip(pixel) {
            *sum += weight * channel as u32;
        }
    }
    sums.map(|sum| (sum >> 8) as u8)
}

#[restrict(amp)]
fn along_row(picture: &Array<Pixel, 2>, [row, col]: [usize; 2], last: usize) -> Pixel {
    mean(col, last, |col| picture[[row, col]])
}

#[restrict(amp)]
fn along_column(picture: &Array<Pixel, 2>, [row, col]: [usize; 2], last: usize) -> Pixel {
    mean(row, last, |row| picture[[row, col]])
}

fn blur(picture: &Array<Pixel, 2>, across: &mut Array<Pixel, 2>, out: &mut Array<Pixel, 2>) -> amp::Result<()> {
    let (extent, last) = (picture.extent(), picture.extent()[0] - 1);
    parallel_for_each(extent, amp!(|at| across[at] = along_row(picture, at, last)))?;
    let across = &*across;
    parallel_for_each(extent, amp!(|at| out[at] = along_column(across, at, last)))
}

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let picture = Array::from_shape([problem.size; 2], problem.input(0))?;
    let mut across = Array::zeros(picture.extent())?;
    on_amp(Array::zeros(picture.extent())?, move |out| blur(&picture, &mut across, out))
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, picture) = (problem.size, problem.input::<Pixel>(0).to_vec());
    let mut across = picture.clone();
    on_host(picture.clone(), move |out| {
        in_chunks!(&mut across, side, |row, out| {
            for (col, out) in out.iter_mut().enumerate() {
                *out = inlined_mean(col, side - 1, |col| picture[row * side + col]);
            }
        });
        in_chunks!(out, side, |row, out| {
            for (col, out) in out.iter_mut().enumerate() {
                *out = inlined_mean(row, side - 1, |row| across[row * side + col]);
            }
        });
    })
}

/// A copy of [`mean`], which rustc does not inline. A hint there would change amp's side too.
#[inline(always)]
fn inlined_mean(middle: usize, last: usize, pixel_at: impl Fn(usize) -> Pixel) -> Pixel {
    let mut sums = [128u32; 4];
    for (tap, weight) in WEIGHTS.iter().enumerate() {
        let pixel = pixel_at((middle + tap).saturating_sub(RADIUS).min(last));
        for (sum, &channel) in sums.iter_mut().zip(&pixel) {
            *sum += weight * u32::from(channel);
        }
    }
    sums.map(|sum| (sum >> 8) as u8)
}

/// Treats a row as bytes and pads its ends, so that the loop vectorises.
fn lanes_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, picture) = (problem.size, problem.input::<Pixel>(0).to_vec());
    let mut across = picture.clone();
    on_host(picture.clone(), move |out| {
        in_chunks!(&mut across, side, |row, out| {
            let line = &picture[row * side..][..side];
            let padded = [&[line[0]; RADIUS], line, &[line[side - 1]; RADIUS]].concat();
            mean_of_lines(|tap| &padded[tap..], out);
        });
        in_chunks!(out, side, |row, out| {
            mean_of_lines(|tap| &across[(row + tap).saturating_sub(RADIUS).min(side - 1) * side..], out);
        });
    })
}

#[inline(always)]
fn mean_of_lines<'a>(line: impl Fn(usize) -> &'a [Pixel], out: &mut [Pixel]) {
    let out = out.as_flattened_mut();
    let mut lines: [&[u8]; TAPS] = [&[]; TAPS];
    for (tap, bytes) in lines.iter_mut().enumerate() {
        *bytes = &line(tap).as_flattened()[..out.len()];
    }
    for (i, out) in out.iter_mut().enumerate() {
        let mut sum = 128;
        for tap in 0..TAPS {
            sum += WEIGHTS[tap] as u16 * u16::from(lines[tap][i]);
        }
        *out = (sum >> 8) as u8;
    }
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shaders = Shader::squares("unrolled", include_str!("blur.wgsl"), &["rows", "columns"], problem.size);
    shader::variants(gpu, problem, shaders.map(|shader| shader.scratch(problem.output.len())))
}

fn packed_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    const EIGHT: &str = concat!(include_str!("blur_channels.wgsl"), include_str!("blur_eight.wgsl"));
    const VEC4: &str = concat!(include_str!("blur_channels.wgsl"), include_str!("blur_vec4.wgsl"));
    let side = problem.size;
    let eight = [(16, 4), (32, 8)].map(|(x, y)| {
        Shader::new("eight pixels", EIGHT, &[("X", x), ("Y", y)])
            .scratch(side * side)
            .step("rows", [side.div_ceil(8 * x), side.div_ceil(y)])
            .step("columns", [side.div_ceil(x), side.div_ceil(8 * y)])
    });
    let (x, y) = (32, 4);
    let by_vectors = |name, rows| Shader::new(name, VEC4, &[("X", x), ("Y", y), ("ROWS", rows)]);
    let groups = |rows: usize| [side.div_ceil(4 * x), side.div_ceil(rows * y)];
    let two_passes = by_vectors("vec4", 16).scratch(side * side).step("rows", groups(1)).step("columns", groups(16));
    let fused = [24, 64].map(|rows| by_vectors("fused", rows).step("fused", groups(rows)));
    shader::variants(gpu, problem, eight.into_iter().chain([two_passes]).chain(fused))
}
