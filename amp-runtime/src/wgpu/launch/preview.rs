//! The shader that a usual GPU would run for a launch, made with no device.

use amp_compiler::{Floats, Rounded, Variant};

use super::cache::{Cache, CheckSets};
use super::dump;
use super::pipeline::{VariantKey, fits_immediates};
use super::shape::Shape;
use crate::backend::{Arguments, Launch};
use crate::core::Result;

/// The room for immediates that is assumed: DX12's, the least of any backend.
const USUAL_IMMEDIATE_BYTES: u32 = 128;
const USUAL_SUBGROUP: usize = 32;
/// A GPU has a real `fma`, but takes shortcuts with `/` and `sqrt`.
const USUAL_FLOATS: Floats = {
    let rounded = Rounded { divide: false, sqrt: false, fma: true };
    Floats { is_precise: false, converts: true, single: rounded, double: rounded }
};

pub(crate) fn wgsl(launch: &Launch) -> Result<String> {
    let cache = &mut *Cache::of(launch.kernel);
    let (_, variant) = usual_variant(launch, &mut cache.arguments, &mut cache.check_sets);
    Ok(dump::shader(launch.kernel, variant)?.text)
}

/// Saves it where `AMP_DUMP` asks, once for each variant.
pub(crate) fn dump(launch: &Launch) -> Result<()> {
    let cache = &mut *Cache::of(launch.kernel);
    let (key, variant) = usual_variant(launch, &mut cache.arguments, &mut cache.check_sets);
    if !cache.dumped.contains(&key) {
        dump::shader(launch.kernel, variant)?;
        cache.dumped.push(key);
    }
    Ok(())
}

fn usual_variant<'a>(
    launch: &Launch,
    arguments: &mut Arguments,
    check_sets: &'a mut CheckSets,
) -> (VariantKey, Variant<'a>) {
    let program = &launch.kernel.program;
    arguments.read(launch);
    let (set, checks) =
        check_sets.covering(program.needed_checks(&mut arguments.prover, &arguments.words, launch.domain));
    let shape = Shape::new(launch, checks, usize::MAX);
    let variant = Variant {
        immediates: fits_immediates(program, USUAL_IMMEDIATE_BYTES),
        subgroup: USUAL_SUBGROUP,
        int64: true,
        floats: USUAL_FLOATS,
        tile_room: u64::MAX,
        ..shape.variant(checks)
    };
    ((set, shape), variant)
}
