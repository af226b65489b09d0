//! A Gaussian blur of a picture: `cargo run --release --example blur -- photo.png out.png`.
//!
//! It runs through WGSL if there is any wgpu adapter, then on the CPU accelerator, and checks that the two agree.
//! The output has 8 bits per channel.

mod common;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use amp::prelude::*;
use anyhow::bail;
use common::Pixel;

const SIGMA: f32 = 3.0;
const RADIUS: usize = 8;
const TAPS: usize = 2 * RADIUS + 1;
/// A device may bind as little as 128 MiB, so a large picture goes through in bands of about half that.
const BAND_PIXELS: usize = 1 << 24;

/// The weighted mean of a line of pixels. Integers, so every accelerator gives the same bits.
#[restrict(amp)]
fn mean(weights: &[u32; TAPS], pixel: impl Fn(isize) -> Pixel) -> Pixel {
    let (mut red, mut green, mut blue, mut alpha, mut total) = (0, 0, 0, 0, 0);
    for (tap, &weight) in weights.iter().enumerate() {
        let [r, g, b, a] = pixel(tap as isize - RADIUS as isize).map(u32::from);
        // Colours count by their opacity, or invisible ones would bleed into their neighbours.
        let share = weight * a;
        (red, green, blue) = (red + share * r, green + share * g, blue + share * b);
        (alpha, total) = (alpha + share, total + weight);
    }
    let divide = |sum: u32, total: u32| ((sum + total / 2) / total.max(1)) as u8;
    [divide(red, alpha), divide(green, alpha), divide(blue, alpha), divide(alpha, total)]
}

/// Blurs along the rows, then along the columns. Edge pixels repeat.
fn blur_band(band: &[Pixel], width: usize) -> amp::Result<Vec<Pixel>> {
    let gaussian = |tap: usize| (256.0 * (-0.5 * ((tap as f32 - RADIUS as f32) / SIGMA).powi(2)).exp()).round() as u32;
    let weights = std::array::from_fn(gaussian);
    let extent = Extent::from([band.len() / width, width]);
    let (mut pixels, mut across) = (Array::from_shape(extent, band)?, Array::<Pixel, 2>::zeros(extent)?);
    parallel_for_each(extent, amp!(|at| across[at] = mean(&weights, |x| pixels[extent.offset_clamped(at, [0, x])])))?;
    parallel_for_each(extent, amp!(|at| pixels[at] = mean(&weights, |y| across[extent.offset_clamped(at, [y, 0])])))?;
    pixels.to_vec()
}

fn blur(pixels: &[Pixel], width: usize, band_rows: usize) -> amp::Result<Vec<Pixel>> {
    let height = pixels.len() / width;
    let mut blurred = Vec::with_capacity(pixels.len());
    for start in common::progress(height.div_ceil(band_rows)).map(|band| band * band_rows) {
        let end = (start + band_rows).min(height);
        // A band also reads the rows around it, so no seam shows.
        let (top, bottom) = (start.saturating_sub(RADIUS), (end + RADIUS).min(height));
        let band = blur_band(&pixels[top * width..bottom * width], width)?;
        blurred.extend_from_slice(&band[(start - top) * width..(end - top) * width]);
    }
    Ok(blurred)
}

fn blur_on(accelerator: &Accelerator, pixels: &[Pixel], width: usize) -> amp::Result<Vec<Pixel>> {
    let start = Instant::now();
    let blurred = accelerator.install(|| blur(pixels, width, BAND_PIXELS.div_ceil(width)))?;
    println!("Blurred {width}x{} on {} in {:.1?}", pixels.len() / width, accelerator.name(), start.elapsed());
    Ok(blurred)
}

/// The default accelerator, except that a software adapter comes before the CPU unless `AMP_ACCELERATOR` is set.
fn choose_accelerator() -> amp::Result<Accelerator> {
    if std::env::var_os("AMP_ACCELERATOR").is_some_and(|name| !name.is_empty()) {
        return amp::accelerator();
    }
    Ok(Accelerator::all().remove(0))
}

fn run(input: &Path, output: &Path) -> anyhow::Result<()> {
    common::check_output(output)?;
    let picture = common::load(input)?;
    let (pixels, width) = (common::pixels_of(&picture), picture.width() as usize);

    let accelerator = choose_accelerator()?;
    let blurred = blur_on(&accelerator, &pixels, width)?;
    if accelerator.info().is_cpu {
        println!("No wgpu adapter in use, so there is nothing to compare with");
    } else {
        let expected = blur_on(&Accelerator::cpu(), &pixels, width)?;
        if let Some(i) = blurred.iter().zip(&expected).position(|(a, b)| a != b) {
            bail!("the accelerators disagree at row {}, column {}", i / width, i % width);
        }
        println!("The two results match exactly");
    }
    common::save(common::like(&picture, blurred), output)
}

fn main() -> ExitCode {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = args.as_slice() else {
        eprintln!("usage: blur INPUT OUTPUT\nBlurs a picture. The output is a PNG or a JPEG.");
        return ExitCode::from(2);
    };
    if let Err(error) = run(input, output) {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;
    use common::harness::{on_each, random};

    #[test]
    fn bands_match_a_plain_convolution() {
        let (height, width) = (23, 11);
        let pixels: Vec<Pixel> = random(1).take(height * width).map(|bits| (bits | 255 << 24).to_le_bytes()).collect();
        let plain = |i: usize, channel: usize| {
            let (mut sum, mut total) = (0.0, 0.0);
            for (dy, dx) in (-8..=8).flat_map(|dy| (-8..=8).map(move |dx| (dy, dx))) {
                let weight = (-((dx * dx + dy * dy) as f32) / (2.0 * SIGMA * SIGMA)).exp();
                let y = (i / width).saturating_add_signed(dy).min(height - 1);
                let x = (i % width).saturating_add_signed(dx).min(width - 1);
                (sum, total) = (sum + weight * pixels[y * width + x][channel] as f32, total + weight);
            }
            sum / total
        };
        on_each(|| {
            for (k, &level) in blur(&pixels, width, 5)?.as_flattened().iter().enumerate() {
                assert!((level as f32 - plain(k / 4, k % 4)).abs() < 1.5, "at byte {k}");
            }
            Ok(())
        });
    }

    #[test]
    fn takes_the_files_that_people_have() {
        common::samples::check_files(run);
    }
}
