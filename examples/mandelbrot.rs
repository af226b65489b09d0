//! Draws the Mandelbrot set in `mandelbrot.png`: `cargo run --release --example mandelbrot`.

mod common;

use std::time::Instant;

use amp::prelude::*;
use common::Pixel;

const WIDTH: usize = 1500;
const HEIGHT: usize = 1100;
const MAX_STEPS: u32 = 400;
/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// The colour of the point `re + im·i`, with channels from 0 to 1.
#[restrict(cpu, amp)]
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

#[restrict(cpu, amp)]
fn wave(phase: f32) -> f32 {
    0.5 + 0.5 * phase.sin()
}

/// The mean colour of a pixel's samples, in a picture of this width.
#[restrict(cpu, amp)]
fn pixel([row, column]: [usize; 2], width: usize) -> Pixel {
    let spacing = 3.3 / (width * SAMPLES) as f32;
    let mut sum = [0.0f32; 3];
    for y in row * SAMPLES..(row + 1) * SAMPLES {
        for x in column * SAMPLES..(column + 1) * SAMPLES {
            let [red, green, blue] = colour(x as f32 * spacing - 2.3, y as f32 * spacing - 1.21);
            sum = [sum[0] + red, sum[1] + green, sum[2] + blue];
        }
    }
    let [red, green, blue] = sum.map(|level| (level * 255.0 / (SAMPLES * SAMPLES) as f32).round() as u8);
    [red, green, blue, 255]
}

fn draw(height: usize, width: usize) -> amp::Result<Array<Pixel, 2>> {
    let mut pixels = Array::zeros([height, width])?;
    parallel_for_each(pixels.extent(), amp!(|at| pixels[at] = pixel(at, width)))?;
    Ok(pixels)
}

fn main() -> anyhow::Result<()> {
    let (accelerator, start) = (amp::accelerator()?, Instant::now());
    let picture = common::download(&draw(HEIGHT, WIDTH)?)?;
    println!("Drew {WIDTH}x{HEIGHT} on {} in {:.1?}", accelerator.name(), start.elapsed());
    common::save(picture, "mandelbrot.png")
}

#[test]
fn matches_a_plain_loop() {
    common::harness::on_each(|| {
        for (x, y, drawn) in common::download(&draw(22, 30)?)?.enumerate_pixels() {
            let plain = pixel([y as usize, x as usize], 30);
            assert!((0..4).all(|c| drawn[c].abs_diff(plain[c]) <= 1), "{drawn:?} at {x}, {y} should be {plain:?}");
        }
        Ok(())
    });
}
