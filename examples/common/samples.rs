//! Tries an example that turns one picture into another on the files that people have.

use std::fs;
use std::path::Path;

use image::{DynamicImage, GenericImageView, ImageFormat, Rgba, RgbaImage};

use super::load;

/// `run` must leave a picture of one colour as it is.
pub fn check_files(run: impl Fn(&Path, &Path) -> anyhow::Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let plain = |width, height| DynamicImage::from(RgbaImage::from_pixel(width, height, Rgba([200, 90, 30, 128])));

    let samples: [(&str, DynamicImage, ImageFormat); 8] = [
        ("grey.png", plain(7, 3).into_luma8().into(), ImageFormat::Png),
        ("grey and alpha.png", plain(3, 7).into_luma_alpha8().into(), ImageFormat::Png),
        ("alpha.png", plain(17, 5), ImageFormat::Png),
        ("deep.png", plain(5, 5).into_rgba16().into(), ImageFormat::Png),
        ("dot.png", plain(1, 1).into_rgb8().into(), ImageFormat::Png),
        ("PHOTO.JPG", plain(33, 1).into_rgb8().into(), ImageFormat::Jpeg),
        ("misnamed.png", plain(1, 9).into_rgb8().into(), ImageFormat::Jpeg),
        ("palette.gif", plain(4, 4).into_rgb8().into(), ImageFormat::Gif),
    ];
    for (name, picture, format) in samples {
        picture.save_with_format(path(name), format).unwrap();
        run(&path(name), &path("OUT.PNG")).unwrap();
        let (before, after) = (load(&path(name)).unwrap(), load(&path("OUT.PNG")).unwrap());
        assert_eq!(after.to_rgba8(), before.to_rgba8(), "for {name}");
        assert_eq!(after.color().channel_count(), before.color().channel_count(), "for {name}");
        run(&path(name), &path("out.jpeg")).unwrap();
        assert_eq!(load(&path("out.jpeg")).unwrap().dimensions(), picture.dimensions(), "for {name}");
    }

    RgbaImage::new(2, 2).save(path("invisible.png")).unwrap();
    run(&path("invisible.png"), &path("out.png")).unwrap();
    assert!(load(&path("out.png")).unwrap().pixels().all(|(_, _, pixel)| pixel[3] == 0));

    fs::write(path("cut.png"), &fs::read(path("alpha.png")).unwrap()[..50]).unwrap();
    fs::write(path("photo.webp"), b"RIFF\0\0\0\0WEBPVP8 ").unwrap();
    for (input, output, words) in [
        ("absent.png", "out.png", ["absent.png", "os error 2"]),
        ("cut.png", "out.png", ["cut.png", "end of file"]),
        ("photo.webp", "out.png", ["photo.webp", "WebP"]),
        ("dot.png", "out.txt", ["out.txt", "must end in .png"]),
        ("dot.png", "absent/out.png", ["cannot write", "os error"]),
    ] {
        let message = format!("{:#}", run(&path(input), &path(output)).unwrap_err());
        assert!(words.iter().all(|word| message.contains(word)), "`{message}` should say {words:?}");
    }
}
