//! Draws the Mandelbrot set in `mandelbrot.png`: `cargo run --release --example mandelbrot`.

use std::error::Error;
use std::time::Instant;

use amp::prelude::*;

const WIDTH: usize = 1500;
const HEIGHT: usize = 1100;
const MAX_STEPS: u32 = 400;
/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// The colour of the point `re + im·i`, with channels from 0 to 1.
#[restrict(amp)]
fn colour(re: f32, im: f32) -> [f32; 3] {
    let (mut x, mut y) = (0.0f32, 0.0f32);
    for step in 0..MAX_STEPS {
        let norm = x * x + y * y;
        if norm > 256.0 {
            // How far the point overshot gives a fraction of a step, which hides the bands between steps.
            let steps = step as f32 + 3.0 - norm.ln().log2();
            let phase = 2.2 * steps.max(1.0).ln();
            let glow = (steps / 24.0).clamp(0.0, 1.0);
            return [glow * wave(phase), glow * wave(phase + 0.6), glow * wave(phase + 1.3)];
        }
        let next_x = x * x - y * y + re;
        y = 2.0 * x * y + im;
        x = next_x;
    }
    [0.0; 3]
}

#[restrict(amp)]
fn wave(phase: f32) -> f32 {
    0.5 + 0.5 * phase.sin()
}

/// Packs a colour as RGBA, with red in the low byte.
#[restrict(amp)]
fn pack(rgb: [f32; 3]) -> u32 {
    let byte = |level: f32| (level * 255.0).round() as u32;
    byte(rgb[0]) | (byte(rgb[1]) << 8) | (byte(rgb[2]) << 16) | 0xff00_0000
}

fn main() -> Result<(), Box<dyn Error>> {
    let accelerator = amp::accelerator()?;
    let (left, top) = (-2.3f32, -1.21f32);
    let spacing = 3.3 / (WIDTH * SAMPLES) as f32;
    let share = 1.0 / (SAMPLES * SAMPLES) as f32;

    let start = Instant::now();
    let mut pixels = Array::<u32, 2>::zeros([HEIGHT, WIDTH])?;
    parallel_for_each(
        pixels.extent(),
        amp!(|[row, col]| {
            let mut mean = [0.0f32; 3];
            for y in row * SAMPLES..(row + 1) * SAMPLES {
                for x in col * SAMPLES..(col + 1) * SAMPLES {
                    let [red, green, blue] = colour(left + x as f32 * spacing, top + y as f32 * spacing);
                    mean = [mean[0] + share * red, mean[1] + share * green, mean[2] + share * blue];
                }
            }
            pixels[[row, col]] = pack(mean);
        }),
    )?;
    let bytes: Vec<u8> = pixels.to_vec()?.into_iter().flat_map(u32::to_le_bytes).collect();
    println!("Drew {WIDTH}x{HEIGHT} on {} in {:.1?}", accelerator.name(), start.elapsed());

    image::save_buffer("mandelbrot.png", &bytes, WIDTH as u32, HEIGHT as u32, image::ColorType::Rgba8)?;
    println!("Wrote mandelbrot.png");
    Ok(())
}
