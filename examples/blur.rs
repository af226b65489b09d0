//! A Gaussian blur of a PNG or JPEG: `cargo run --release --example blur -- photo.png out.png`.
//!
//! It runs through WGSL if there is any wgpu adapter, then on the CPU accelerator, and checks that the two agree.
//! The output has 8 bits per channel.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use amp::prelude::*;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};

const SIGMA: f32 = 3.0;
const RADIUS: usize = 8;
const TAPS: usize = 2 * RADIUS + 1;
/// A device may bind as little as 128 MiB, so a large picture goes through in bands of about half that.
const BAND_PIXELS: usize = 1 << 24;

/// A weighted sum of RGBA pixels. Integers, so every accelerator gives the same bits.
#[restrict(amp)]
#[derive(Clone, Copy)]
struct Sum {
    red: u32,
    green: u32,
    blue: u32,
    alpha: u32,
    weight: u32,
}

#[restrict(cpu, amp)]
impl Sum {
    fn new() -> Self {
        Self { red: 0, green: 0, blue: 0, alpha: 0, weight: 0 }
    }

    fn add(&mut self, pixel: u32, weight: u32) {
        // Colours count by their opacity, or invisible ones would bleed into their neighbours.
        let alpha = weight * (pixel >> 24);
        self.red += alpha * (pixel & 0xff);
        self.green += alpha * ((pixel >> 8) & 0xff);
        self.blue += alpha * ((pixel >> 16) & 0xff);
        self.alpha += alpha;
        self.weight += weight;
    }

    fn mean(self) -> u32 {
        let divide = |sum: u32, total: u32| (sum + total / 2) / total.max(1);
        divide(self.red, self.alpha)
            | (divide(self.green, self.alpha) << 8)
            | (divide(self.blue, self.alpha) << 16)
            | (divide(self.alpha, self.weight) << 24)
    }
}

/// Blurs along the rows, then along the columns. Edge pixels repeat.
fn blur_band(band: &[u32], width: usize, weights: &Array<u32>) -> amp::Result<Vec<u32>> {
    let height = band.len() / width;
    let mut pixels = Array::from_shape([height, width], band)?;
    let mut across = Array::<u32, 2>::zeros([height, width])?;
    parallel_for_each(
        [height, width],
        amp!(|[row, col]| {
            let mut sum = Sum::new();
            for k in 0..TAPS {
                sum.add(pixels[[row, (col + k).saturating_sub(RADIUS).min(width - 1)]], weights[k]);
            }
            across[[row, col]] = sum.mean();
        }),
    )?;
    parallel_for_each(
        [height, width],
        amp!(|[row, col]| {
            let mut sum = Sum::new();
            for k in 0..TAPS {
                sum.add(across[[(row + k).saturating_sub(RADIUS).min(height - 1), col]], weights[k]);
            }
            pixels[[row, col]] = sum.mean();
        }),
    )?;
    pixels.to_vec()
}

fn blur(pixels: &[u32], width: usize) -> amp::Result<Vec<u32>> {
    let gaussian = |k: usize| (256.0 * (-0.5 * ((k as f32 - RADIUS as f32) / SIGMA).powi(2)).exp()).round() as u32;
    let weights = Array::from_slice(&(0..TAPS).map(gaussian).collect::<Vec<_>>())?;

    let height = pixels.len() / width;
    let band_rows = BAND_PIXELS.div_ceil(width);
    let mut blurred = Vec::with_capacity(pixels.len());
    for start in (0..height).step_by(band_rows) {
        let end = (start + band_rows).min(height);
        // A band also reads the rows around it, so no seam shows.
        let (top, bottom) = (start.saturating_sub(RADIUS), (end + RADIUS).min(height));
        let band = blur_band(&pixels[top * width..bottom * width], width, &weights)?;
        blurred.extend_from_slice(&band[(start - top) * width..(end - top) * width]);
    }
    Ok(blurred)
}

fn blur_on(accelerator: &Accelerator, pixels: &[u32], width: usize) -> amp::Result<Vec<u32>> {
    let start = Instant::now();
    let blurred = accelerator.install(|| blur(pixels, width))?;
    println!("Blurred {width}x{} on {} in {:.1?}", pixels.len() / width, accelerator.name(), start.elapsed());
    Ok(blurred)
}

/// The default accelerator, except that a software adapter comes before the CPU unless `AMP_ACCELERATOR` is set.
fn choose_accelerator(cpu: &Accelerator) -> amp::Result<Accelerator> {
    let default = amp::accelerator()?;
    if default.name() != cpu.name() || std::env::var_os("AMP_ACCELERATOR").is_some_and(|name| !name.is_empty()) {
        return Ok(default);
    }
    Ok(Accelerator::all().into_iter().find(|other| other.name() != cpu.name()).unwrap_or(default))
}

/// Reads a picture whatever its extension says, and turns it upright.
fn load(path: &Path) -> ImageResult<DynamicImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Makes a picture of the same size as `original`, with colour and alpha only if that had them.
fn unpack(pixels: Vec<u32>, original: &DynamicImage) -> DynamicImage {
    let bytes = pixels.into_iter().flat_map(u32::to_le_bytes).collect();
    let rgba = RgbaImage::from_raw(original.width(), original.height(), bytes).expect("a blur keeps the size");
    let picture = DynamicImage::from(rgba);
    match (original.color().has_color(), original.color().has_alpha()) {
        (true, true) => picture,
        (true, false) => picture.into_rgb8().into(),
        (false, true) => picture.into_luma_alpha8().into(),
        (false, false) => picture.into_luma8().into(),
    }
}

fn run(input: &Path, output: &Path) -> Result<(), Box<dyn Error>> {
    if !matches!(ImageFormat::from_path(output), Ok(ImageFormat::Png | ImageFormat::Jpeg)) {
        return Err(format!("cannot write {}: the name must end in .png, .jpg or .jpeg", output.display()).into());
    }
    let picture = load(input).map_err(|error| format!("cannot read {}: {error}", input.display()))?;
    let pixels: Vec<u32> = picture.to_rgba8().pixels().map(|pixel| u32::from_le_bytes(pixel.0)).collect();
    let width = picture.width() as usize;

    let cpu = Accelerator::cpu();
    let accelerator = choose_accelerator(&cpu)?;
    let blurred = blur_on(&accelerator, &pixels, width)?;
    if accelerator.name() == cpu.name() {
        println!("No wgpu adapter in use, so there is nothing to compare with");
    } else {
        let expected = blur_on(&cpu, &pixels, width)?;
        if let Some(i) = blurred.iter().zip(&expected).position(|(a, b)| a != b) {
            return Err(format!("the accelerators disagree at row {}, column {}", i / width, i % width).into());
        }
        println!("The two results match exactly");
    }

    unpack(blurred, &picture).save(output).map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    println!("Wrote {}", output.display());
    Ok(())
}

fn main() -> ExitCode {
    let args: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = args.as_slice() else {
        eprintln!("usage: blur INPUT OUTPUT\nBlurs a picture. Each file is a PNG or a JPEG.");
        return ExitCode::from(2);
    };
    if let Err(error) = run(input, output) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
