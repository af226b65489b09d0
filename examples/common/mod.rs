//! What the examples share: progress bars, and pictures on disk. No kernel is here.

#![allow(dead_code, reason = "each example uses a part")]

#[cfg(test)]
#[path = "../../tests/kernels/harness.rs"]
#[allow(unused_macros, reason = "the kernel tests use the rest")]
pub mod harness;
#[cfg(test)]
pub mod samples;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use amp::Array;
use anyhow::{Context, Result, ensure};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// `0..len`, with a bar on the terminal.
pub fn progress(len: usize) -> impl Iterator<Item = usize> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    (0..len)
        .progress_with(if cfg!(test) { ProgressBar::hidden() } else { ProgressBar::new(len as u64) }.with_style(style))
}

/// Reads a picture whatever its extension says, and turns it upright.
pub fn load(path: &Path) -> Result<DynamicImage> {
    let read = || {
        let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        let orientation = decoder.orientation()?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        ensure!(picture.width() > 0 && picture.height() > 0, "it has no pixels");
        Ok(picture)
    };
    read().with_context(|| format!("cannot read {} as a PNG, a JPEG or a GIF", path.display()))
}

/// Refuses a name that `save` would, before any long work.
pub fn check_output(path: &Path) -> Result<()> {
    let is_known = matches!(ImageFormat::from_path(path), Ok(ImageFormat::Png | ImageFormat::Jpeg));
    ensure!(is_known, "cannot write {}: the name must end in .png, .jpg or .jpeg", path.display());
    Ok(())
}

pub fn save(picture: impl Into<DynamicImage>, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    picture.into().save(path).with_context(|| format!("cannot write {}", path.display()))?;
    println!("Wrote {}", path.display());
    Ok(())
}

pub fn pixels_of(picture: &DynamicImage) -> Vec<Pixel> {
    picture.to_rgba8().pixels().map(|pixel| pixel.0).collect()
}

/// Makes a picture of the same size as `original`, with colour and alpha only if that had them.
pub fn like(original: &DynamicImage, pixels: Vec<Pixel>) -> DynamicImage {
    let picture = DynamicImage::from(rgba([original.height() as usize, original.width() as usize], pixels));
    match (original.color().has_color(), original.color().has_alpha()) {
        (true, true) => picture,
        (true, false) => picture.into_rgb8().into(),
        (false, true) => picture.into_luma_alpha8().into(),
        (false, false) => picture.into_luma8().into(),
    }
}

/// Waits for the pixels, and copies them to the host.
pub fn download(pixels: &Array<Pixel, 2>) -> amp::Result<RgbaImage> {
    Ok(rgba(pixels.extent().into(), pixels.to_vec()?))
}

fn rgba([height, width]: [usize; 2], pixels: Vec<Pixel>) -> RgbaImage {
    RgbaImage::from_raw(width as u32, height as u32, pixels.into_flattened()).expect("the pixels fill the picture")
}

/// Writes a looping GIF, and calls `draw` for each frame.
pub fn animate(path: &str, frames: usize, mut draw: impl FnMut(usize) -> amp::Result<RgbaImage>) -> Result<()> {
    let cannot_write = || format!("cannot write {path}");
    let mut gif = GifEncoder::new_with_speed(BufWriter::new(File::create(path).with_context(cannot_write)?), 10);
    gif.set_repeat(Repeat::Infinite)?;
    for number in progress(frames) {
        let frame = Frame::from_parts(draw(number)?, 0, 0, Delay::from_numer_denom_ms(40, 1));
        gif.encode_frame(frame).with_context(cannot_write)?;
    }
    println!("Wrote {path}, on {}", amp::accelerator()?.name());
    Ok(())
}
