//! Chooses the variant of a kernel that a launch needs, and builds its pipeline once.

use std::sync::{Arc, Weak};

use amp_compiler::{LaunchHeader, Program, Shader, Variant};
use wgpu::{BindGroupLayoutEntry, Features, ShaderRuntimeChecks};

use super::dump;
use super::shape::Shape;
use crate::core::error::{Cause, Error, Result};
use crate::core::exit;
use crate::launch::cache::{Compiled, VariantKey};
use crate::wgpu::cost::Pace;
use crate::wgpu::{Context, Refusal, bytes, shader, unique_id};

/// The words of a launch's data: the header, the program's, and padding to a shader struct's largest alignment.
pub(crate) fn data_words(program: &Program) -> usize {
    (LaunchHeader::WORDS + program.words.len()).next_multiple_of(4)
}

/// Whether a launch's data can be immediates, given `room` bytes of them.
pub(crate) fn fits_immediates(program: &Program, room: u32) -> bool {
    !program.indexes_words && bytes(data_words(program)) <= room.into()
}

/// One kernel's pipelines, by device and variant. Failures are kept too, so that they stay cheap.
#[derive(Default)]
pub(crate) struct Pipelines(Vec<(Weak<()>, VariantKey, Result<Pipeline>)>);

pub(crate) struct Pipeline {
    pub id: u64,
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub shape: Shape,
    pub can_fault: bool,
    pub immediates: bool,
    pub pace: Arc<Pace>,
}

impl Pipelines {
    /// The pipeline of this shape that makes `checks`, which are the kernel's set number `set`.
    pub(crate) fn get(
        &mut self,
        context: &Context,
        kernel: &Compiled,
        (set, checks): (usize, &[bool]),
        shape: Shape,
    ) -> Result<&Pipeline> {
        let key = (set, shape);
        let is_ours = |device: &Weak<()>| device.as_ptr() == Arc::as_ptr(&context.alive);
        let place = match self.0.iter().position(|(device, known, _)| is_ours(device) && *known == key) {
            Some(place) => place,
            None => {
                let variant = Variant {
                    immediates: !shape.counted && fits_immediates(&kernel.program, context.limits.max_immediate_size),
                    int64: context.features.contains(Features::SHADER_INT64),
                    subgroup: context.driver().subgroup,
                    float_atomics: context.features.contains(Features::SHADER_FLOAT32_ATOMIC),
                    floats: context.driver().floats,
                    tile_room: context.limits.max_compute_workgroup_storage_size.into(),
                    ..shape.variant(checks)
                };
                let shader = dump::shader(kernel, variant)?;
                let pipeline = Pipeline::new(context, &kernel.program, (shape, variant), &shader);
                exit::overtake_driver();
                // A pipeline keeps its wgpu device open.
                self.0.retain(|(device, ..)| device.strong_count() > 0);
                self.0.push((Arc::downgrade(&context.alive), key, pipeline));
                self.0.len() - 1
            }
        };
        self.0[place].2.as_ref().map_err(Clone::clone)
    }
}

impl Pipeline {
    fn new(
        context: &Context,
        program: &Program,
        (shape, variant): (Shape, Variant<'_>),
        shader: &Shader,
    ) -> Result<Self> {
        let Variant { immediates, shared, .. } = variant;
        let entries = layout_entries(program, shader.can_fault, immediates, shared);
        check_limits(context, program, entries.len())?;
        let (bytes_needed, limit) = (shader.tile_bytes, context.limits.max_compute_workgroup_storage_size);
        if bytes_needed > limit.into() {
            let (kernel, accelerator) = (program.location, context.health.name.clone());
            return Err(Cause::TooMuchTileMemory { kernel, accelerator, bytes: bytes_needed, limit }.into());
        }
        if shader.needs_f64 && !context.features.contains(Features::SHADER_F64 | Features::SHADER_INT64) {
            return Err(Cause::NoDoubles { kernel: program.location, accelerator: context.health.name.clone() }.into());
        }
        if shader.lacks_fma {
            return Err(Cause::NoFma { kernel: program.location, accelerator: context.health.name.clone() }.into());
        }

        let checks = ShaderRuntimeChecks {
            bounds_checks: shader.runs_on,
            int_div_checks: shader.runs_on,
            // The bound is a way out at the top of each trip.
            force_loop_bounding: !shader.loops_end || !context.driver().keeps_last_loads,
            ..ShaderRuntimeChecks::checked()
        };
        let (label, text) = (&program.location.to_string(), &shader.text_for_naga());
        // SAFETY: the shader checks each index and divisor itself, unless the launch's proof shows it in range or wgpu
        // checks it, and its loops stay bounded unless all are known to end. Its bindings are `entries`, and the
        // features and limits that it needs are checked above.
        let module = unsafe { shader::create(context, label, text, checks, shader.is_precise) };
        let module = module.map_err(|refusal| refusal.blame(context, program, "WGSL"))?;
        let immediate_size = if immediates { bytes(data_words(program)) as u32 } else { 0 };
        let (raw, layout) = shader::pipeline(context, label, &module, &entries, immediate_size)
            .map_err(|refusal| refusal.blame(context, program, "pipeline"))?;
        let (can_fault, pace) = (shader.can_fault, Pace::new(shader.has_loops));
        Ok(Self { id: unique_id(), raw, layout, shape, can_fault, immediates, pace })
    }
}

/// The arrays, then the fault buffer, then the launch data.
fn layout_entries(program: &Program, can_fault: bool, immediates: bool, shared: bool) -> Vec<BindGroupLayoutEntry> {
    let arrays = program.buffers.iter().map(|buffer| (!buffer.written && !shared, false));
    shader::storage_entries(
        arrays.chain(can_fault.then_some((false, false))).chain((!immediates).then_some((true, true))),
    )
}

fn check_limits(context: &Context, program: &Program, bindings: usize) -> Result<()> {
    let (kernel, limits) = (program.location, &context.limits);
    let limit = limits
        .max_storage_buffers_per_shader_stage
        .min(limits.max_buffers_and_acceleration_structures_per_shader_stage);
    if bindings > limit as usize {
        let (accelerator, arrays) = (context.health.name.clone(), program.buffers.len());
        return Err(Cause::TooManyBuffers { kernel, accelerator, arrays, extra: bindings - arrays, limit }.into());
    }
    let (bytes, limit) = (bytes(data_words(program)), context.max_binding_bytes());
    if bytes > limit {
        return Err(Cause::CapturesTooLarge { kernel, bytes, limit }.into());
    }
    Ok(())
}

impl Refusal {
    /// The error for a failure to create a kernel's `part`.
    pub(crate) fn blame(self, context: &Context, program: &Program, part: &str) -> Error {
        let (kernel, accelerator) = (program.location, context.health.name.clone());
        match self {
            Self::OutOfMemory => Cause::NoMemoryForKernel { kernel, accelerator }.into(),
            // DX12's old compiler refuses valid shaders, such as a barrier that it can't prove all threads reach.
            Self::Rejected(reason) if reason.contains("FXC D3DCompile error") => {
                Cause::RefusedByFxc { kernel, accelerator, reason }.into()
            }
            Self::Rejected(reason) => {
                let reason =
                    format!("{accelerator} rejected the kernel's {part} (AMP_DUMP=dir saves the shader): {reason}");
                Cause::Bug { kernel: Some(kernel), reason }.into()
            }
        }
    }
}
