//! Writes a kernel's WGSL, and saves it where `AMP_DUMP` asks.

use std::fs;
use std::path::Path;

use amp_compiler::{Shader, Variant};
use amp_syntax::Location;

use crate::backend::Compiled;
use crate::core::{Error, ErrorKind, Result, panics};

/// One variant's shader, dumped if that was asked for.
pub(crate) fn shader(kernel: &Compiled, variant: Variant<'_>) -> Result<Shader> {
    let location = kernel.program.location;
    let shader = panics::catch(|| kernel.program.shader(variant))
        .map_err(|panic| Error::bug(Some(location), format!("the WGSL writer {panic}")))?
        .map_err(Error::compile)?;
    if let Some(folder) = &kernel.dump_to {
        let path = folder.join(file_name(location, &shader.text));
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, &shader.text));
        let save_stages = |stages| fs::write(path.with_extension("ir"), stages);
        written.and_then(|()| shader.stages.iter().try_for_each(save_stages)).map_err(|cause| {
            Error::new(ErrorKind::Io, format!("AMP_DUMP: cannot write {}: {cause}", path.display()))
        })?;
    }
    Ok(shader)
}

/// Such as `blur-42-9f3a01c2.wgsl`. The hash is FNV-1a, which no release of Rust changes.
fn file_name(location: Location, text: &str) -> String {
    let stem = Path::new(location.file).file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{stem}-{}-{hash:08x}.wgsl", location.line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_is_plain_and_depends_on_the_text() {
        let location = Location { file: "../src/my kernel:1.rs", line: 7, in_library: false };
        assert_eq!(file_name(location, "a"), "my_kernel_1-7-e40c292c.wgsl");
        assert_ne!(file_name(location, "a"), file_name(location, "b"));
    }
}
