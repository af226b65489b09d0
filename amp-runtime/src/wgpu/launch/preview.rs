//! The shader that a usual GPU would run for a launch, made with no device.

use amp_compiler::{Floats, Variant};

use super::cache::Cache;
use super::dump;
use super::pipeline::fits_immediates;
use super::shape::Shape;
use crate::backend::Launch;
use crate::core::Result;

/// The room for immediates that is assumed: DX12's, the least of any backend.
const USUAL_IMMEDIATE_BYTES: u32 = 128;
const USUAL_SUBGROUP: usize = 32;

/// Writes the shader, and saves it if `AMP_DUMP` asks. `None` if an earlier launch of the kernel needed the same one.
pub(crate) fn new_wgsl(launch: &Launch) -> Result<Option<String>> {
    let Cache { arguments, check_sets, coarsenings, dumped, .. } = &mut *Cache::of(launch.kernel);
    let program = &launch.kernel.program;
    arguments.read(launch);
    let (set, checks) =
        check_sets.covering(program.needed_checks(&mut arguments.prover, &arguments.words, launch.domain, &|_| false));
    let shape = Shape::new(launch, checks, coarsenings, usize::MAX);
    if dumped.contains(&(set, shape)) {
        return Ok(None);
    }
    let variant = Variant {
        immediates: fits_immediates(program, checks, USUAL_IMMEDIATE_BYTES),
        subgroup: USUAL_SUBGROUP,
        int64: true,
        floats: Floats::USUAL,
        tile_room: u64::MAX,
        ..shape.variant(checks)
    };
    let shader = dump::shader(launch.kernel, variant)?;
    dumped.push((set, shape));
    Ok(Some(shader.text))
}
