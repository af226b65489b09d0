//! Saves what a back end has made of a kernel, where `AMP_DUMP` asks.

use std::fs;
use std::path::Path;

use amp_syntax::Location;

use super::kernel::Compiled;
use crate::core::{Error, ErrorKind, Result};

impl Compiled {
    /// Writes `text` to a file with this extension. Its name has a hash of `identity`.
    pub fn dump(&self, identity: &str, extension: &str, text: &str) -> Result<()> {
        let Some(folder) = &self.dump_to else { return Ok(()) };
        let path = folder.join(format!("{}.{extension}", file_stem(self.program.location, identity)));
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, text))
            .map_err(|cause| Error::new(ErrorKind::Io, format!("AMP_DUMP: cannot write {}: {cause}", path.display())))
    }
}

/// Such as `blur-42-9f3a01c2`. The hash is FNV-1a, which no release of Rust changes.
fn file_stem(location: Location, text: &str) -> String {
    let stem = Path::new(location.file).file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{stem}-{}-{hash:08x}", location.line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_stem_is_plain_and_depends_on_the_text() {
        let location = Location { file: "../src/my kernel:1.rs", line: 7, in_library: false };
        assert_eq!(file_stem(location, "a"), "my_kernel_1-7-e40c292c");
        assert_ne!(file_stem(location, "a"), file_stem(location, "b"));
    }
}
