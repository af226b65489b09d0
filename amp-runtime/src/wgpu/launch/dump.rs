//! Writes a kernel's WGSL, and saves it where `AMP_DUMP` asks.

use amp_compiler::{Shader, Variant};

use crate::backend::Compiled;
use crate::core::{Error, Result, panics};

/// One variant's shader, dumped if that was asked for.
pub(crate) fn shader(kernel: &Compiled, variant: Variant<'_>) -> Result<Shader> {
    let location = kernel.program.location;
    let shader = panics::catch(|| kernel.program.shader(variant))
        .map_err(|panic| Error::bug(Some(location), format!("the WGSL writer {panic}")))?
        .map_err(Error::compile)?;
    kernel.dump(&shader.text, "wgsl", &shader.text)?;
    shader.stages.iter().try_for_each(|stages| kernel.dump(&shader.text, "ir", stages))?;
    Ok(shader)
}
