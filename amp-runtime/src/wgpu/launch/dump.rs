//! Writes a kernel's WGSL, and saves it where `AMP_DUMP` asks.

use std::fs;
use std::path::Path;

use amp_compiler::{Floats, Prover, Rounded, Shader, Variant};
use amp_syntax::{Kernel, Location};

use super::pipeline::fits_immediates;
use super::shape::Shape;
use crate::core::error::{Cause, Result};
use crate::core::panics;
use crate::core::sync::lock;
use crate::launch::cache::{self, Cache, CheckSets, Compiled, VariantKey};
use crate::launch::{Launch, read_words};

/// The room for immediates that the CPU accelerator's dumps assume: DX12's, the least of any backend.
const USUAL_IMMEDIATE_BYTES: u32 = 128;
const USUAL_SUBGROUP: usize = 32;
/// A GPU has a real `fma`, but takes shortcuts with `/` and `sqrt`.
const USUAL_FLOATS: Floats = {
    let rounded = Rounded { divide: false, sqrt: false, fma: true };
    Floats { is_precise: false, converts: true, single: rounded, double: rounded }
};

/// One variant's shader, dumped if that was asked for.
pub(crate) fn shader(kernel: &Compiled, variant: Variant<'_>) -> Result<Shader> {
    let location = kernel.program.location;
    let shader = panics::catch(|| kernel.program.shader(variant))
        .map_err(|panic| Cause::Bug { kernel: Some(location), reason: format!("the WGSL writer {panic}") })?
        .map_err(Cause::Compile)?;
    if let Some(folder) = &kernel.dump_to {
        let path = folder.join(file_name(location, &shader.text));
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, &shader.text));
        let save_stages = |stages| fs::write(path.with_extension("ir"), stages);
        written
            .and_then(|()| shader.stages.iter().try_for_each(save_stages))
            .map_err(|cause| Cause::Dump { path, cause })?;
    }
    Ok(shader)
}

/// The variant that a usual device would run for a launch whose words are in the cache.
fn usual_variant<'a>(
    launch: &Launch,
    (prover, words, check_sets): (&mut Prover, &[u64], &'a mut CheckSets),
) -> (VariantKey, Variant<'a>) {
    let program = &launch.kernel.program;
    let (set, checks) = check_sets.covering(program.needed_checks(prover, words, launch.domain));
    let shape = Shape::usual(launch, checks);
    let immediates = fits_immediates(program, USUAL_IMMEDIATE_BYTES);
    let (subgroup, floats, tile_room) = (USUAL_SUBGROUP, USUAL_FLOATS, u64::MAX);
    ((set, shape), Variant { immediates, subgroup, int64: true, floats, tile_room, ..shape.variant(checks) })
}

/// For the CPU accelerator: dumps the variant that a device would run for this launch.
pub(crate) fn as_on_a_device(launch: &Launch, cache: &mut Cache) -> Result<()> {
    let (key, variant) = usual_variant(launch, (&mut cache.prover, &cache.words, &mut cache.check_sets));
    if !cache.dumped.contains(&key) {
        shader(launch.kernel, variant)?;
        cache.dumped.push(key);
    }
    Ok(())
}

/// Compiles a kernel afresh, and returns the WGSL that a device would run over `domain`.
///
/// # Safety
/// `captures` points to the captures of the kernel that `describe` describes, and their arrays are alive.
pub unsafe fn wgsl(describe: fn() -> Kernel, captures: *const u8, domain: &[usize]) -> Result<String> {
    let kernel = cache::compile(describe)?;
    let cache = &mut *lock(&kernel.cache);
    // SAFETY: the caller vouches for `captures`.
    let launch = unsafe { Launch::new(&kernel, captures, domain)? };
    // SAFETY: as above.
    unsafe { read_words(&launch, &mut cache.words) };
    let (_, variant) = usual_variant(&launch, (&mut cache.prover, &cache.words, &mut cache.check_sets));
    Ok(shader(&kernel, variant)?.text)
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
