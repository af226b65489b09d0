//! A nine-tap binomial blur of a square RGBA8 picture, along the rows and then the columns. Edge pixels repeat.

use amp::prelude::*;
use rayon::prelude::*;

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
    wgpu: Some(with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// Against rayon calling the kernel's own function for each pixel.
pub const BY_PIXELS: Workload = Workload { name: "pixel_blur", native: by_pixels_with_rayon, ..WORKLOAD };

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

fn by_pixels_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    fn fill(out: &mut [Pixel], side: usize, pixel: impl Fn(usize, usize) -> Pixel + Sync) {
        out.par_chunks_mut(side).enumerate().for_each(|(row, out)| {
            out.iter_mut().enumerate().for_each(|(col, out)| *out = pixel(row, col));
        });
    }
    let (side, picture) = (problem.size, problem.input::<Pixel>(0).to_vec());
    let mut across = picture.clone();
    on_host(picture.clone(), move |out| {
        fill(&mut across, side, |row, col| mean(col, side - 1, |col| picture[row * side + col]));
        fill(out, side, |row, col| mean(row, side - 1, |row| across[row * side + col]));
    })
}

/// Treats a row as bytes and pads its ends, so that the loop vectorises.
fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (side, picture) = (problem.size, problem.input::<Pixel>(0).to_vec());
    let mut across = picture.clone();
    on_host(picture.clone(), move |out| {
        across.par_chunks_mut(side).zip(picture.par_chunks(side)).for_each_init(Vec::new, |padded, (out, row)| {
            padded.clear();
            padded.extend([row[0]; RADIUS]);
            padded.extend_from_slice(row);
            padded.extend([row[side - 1]; RADIUS]);
            mean_of_lines(|tap| &padded[tap..], out);
        });
        out.par_chunks_mut(side).enumerate().for_each(|(row, out)| {
            mean_of_lines(|tap| &across[(row + tap).saturating_sub(RADIUS).min(side - 1) * side..], out);
        });
    })
}

fn mean_of_lines<'a>(line: impl Fn(usize) -> &'a [Pixel], out: &mut [Pixel]) {
    let out = out.as_flattened_mut();
    let lines: [&[u8]; TAPS] = std::array::from_fn(|tap| &line(tap).as_flattened()[..out.len()]);
    for (i, out) in out.iter_mut().enumerate() {
        let sum: u16 = (0..TAPS).map(|tap| WEIGHTS[tap] as u16 * u16::from(lines[tap][i])).sum();
        *out = ((sum + 128) >> 8) as u8;
    }
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shaders = Shader::squares("unrolled", include_str!("blur.wgsl"), &["rows", "columns"], problem.size);
    shader::variants(gpu, problem, shaders.map(|shader| shader.scratch(problem.output.len())))
}
