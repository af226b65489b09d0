//! Repaints a picture in a few colours, chosen by k-means: `cargo run --release --example kmeans -- photo.png out.png 8`.
//!
//! It shows chains, atomics, and a view that changes host memory in place. The output has 8 bits per channel.

mod common;

use std::path::Path;

use amp::prelude::*;
use anyhow::{Context, bail};
use common::Pixel;

const MAX_ROUNDS: usize = 40;
/// The colours are fitted to at most this many pixels, so a channel's sum fits a `u32`.
const MAX_SAMPLE: usize = 1 << 18;
/// A device may bind as little as 128 MiB, so a large picture is repainted in pieces.
const PIECE: usize = 1 << 24;

type Colour = [u8; 3];

/// The squared distance to the nearest colour of the palette, and that colour's index.
#[restrict(amp)]
fn nearest(palette: &View<Colour>, colour: Colour) -> (u32, usize) {
    let distance = |other: &Colour| (0..3).map(|c| (colour[c].abs_diff(other[c]) as u32).pow(2)).sum::<u32>();
    palette.iter().enumerate().map(|(k, other)| (distance(other), k)).min().unwrap()
}

/// Starts from one colour, and keeps adding the one that is farthest from all so far.
fn spread_out(sample: &Array<Colour>, count: usize) -> amp::Result<Array<Colour>> {
    let mut palette = Array::filled(count, sample.get(0)?)?;
    for k in 1..count {
        let chosen = palette.view().section(0, k)?;
        let farthest = sample.amp_iter().map(amp!(|colour| (nearest(&chosen, colour).0, colour))).max()?;
        palette[k] = farthest.expect("the sample is not empty").1;
    }
    Ok(palette)
}

/// Moves each colour of the palette to the mean of the pixels that are nearest to it.
fn improve(sample: &Array<Colour>, palette: &mut Array<Colour>) -> amp::Result<()> {
    let mut totals = Array::<[u32; 4]>::zeros(palette.extent())?;
    let (shared, current) = (totals.atomic(), palette.view());
    sample.amp_iter().for_each(amp!(|colour| {
        let ((_, k), [red, green, blue]) = (nearest(&current, colour), colour);
        for (total, level) in shared[k].iter().zip([red, green, blue, 1]) {
            total.fetch_add(level as u32);
        }
    }))?;
    parallel_for_each(
        palette.extent(),
        amp!(|k| {
            if let [red, green, blue, count @ (1..)] = totals[k] {
                palette[k] = [red, green, blue].map(|sum| ((sum + count / 2) / count) as u8);
            }
        }),
    )
}

fn repaint(pixels: &mut [Pixel], count: usize) -> amp::Result<()> {
    let visible = || pixels.iter().filter(|pixel| pixel[3] > 0).map(|&[red, green, blue, _]| [red, green, blue]);
    let sample: Vec<Colour> = visible().step_by(visible().count() / MAX_SAMPLE + 1).collect();
    if sample.is_empty() {
        return Ok(());
    }
    let sample = Array::from_slice(&sample)?;
    let mut palette = spread_out(&sample, count)?;
    for _ in common::progress(MAX_ROUNDS) {
        let before = palette.to_vec()?;
        improve(&sample, &mut palette)?;
        if palette.to_vec()? == before {
            break;
        }
    }
    for piece in pixels.chunks_mut(PIECE) {
        let mut piece = ViewMut::new(piece.len(), piece)?;
        parallel_for_each(
            piece.extent(),
            amp!(|i| {
                let [red, green, blue, alpha] = piece[i];
                let [red, green, blue] = palette[nearest(&palette.view(), [red, green, blue]).1];
                piece[i] = [red, green, blue, alpha];
            }),
        )?;
        piece.synchronize()?;
    }
    Ok(())
}

fn run(input: &Path, output: &Path, count: usize) -> anyhow::Result<()> {
    common::check_output(output)?;
    let picture = common::load(input)?;
    let mut pixels = common::pixels_of(&picture);
    repaint(&mut pixels, count)?;
    common::save(common::like(&picture, pixels), output)
}

fn main() -> anyhow::Result<()> {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [input, output] => run(input.as_ref(), output.as_ref(), 8),
        [input, output, text] => {
            let count = text.to_string_lossy().parse().ok().filter(|count| (1..=256).contains(count));
            let count = count.with_context(|| format!("the number of colours must be 1 to 256, and not {text:?}"))?;
            run(input.as_ref(), output.as_ref(), count)
        }
        _ => bail!("usage: kmeans INPUT OUTPUT [COLOURS]"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use common::harness::{on_each, random};

    fn plain(pixels: &[Pixel], count: usize) -> Vec<Pixel> {
        let distance = |a: Colour, b: Colour| (0..3).map(|c| (a[c] as i32 - b[c] as i32).pow(2)).sum::<i32>();
        let nearest = |palette: &[Colour], a| (0..palette.len()).min_by_key(|&k| distance(palette[k], a)).unwrap();
        let sample: Vec<Colour> = pixels.iter().filter(|p| p[3] > 0).map(|p| [p[0], p[1], p[2]]).collect();
        let mut palette = vec![sample[0]];
        while palette.len() < count {
            palette.push(*sample.iter().max_by_key(|&&a| (distance(palette[nearest(&palette, a)], a), a)).unwrap());
        }
        for _ in 0..MAX_ROUNDS {
            let mean = |k| {
                let members: Vec<_> = sample.iter().filter(|&&a| nearest(&palette, a) == k).collect();
                [0, 1, 2]
                    .map(|c| (members.iter().map(|a| a[c] as f64).sum::<f64>() / members.len() as f64).round() as u8)
            };
            palette = (0..count).map(mean).collect();
        }
        let repaint = |&[r, g, b, alpha]: &Pixel| {
            let [r, g, b] = palette[nearest(&palette, [r, g, b])];
            [r, g, b, alpha]
        };
        pixels.iter().map(repaint).collect()
    }

    #[test]
    fn matches_plain_k_means() {
        let original: Vec<Pixel> = random(1).take(301).map(|bits| (bits & 0x81ff_ffff).to_le_bytes()).collect();
        let expected = plain(&original, 5);
        on_each(|| {
            let mut pixels = original.clone();
            repaint(&mut pixels, 5)?;
            assert_eq!(pixels, expected);
            Ok(())
        });
    }

    #[test]
    fn takes_the_files_that_people_have() {
        common::samples::check_files(|input, output| run(input, output, 3));
    }
}
