//! Chooses the variant of a kernel that a launch needs, and builds its pipeline once.

use std::sync::{Arc, Weak};

use amp_compiler::{LaunchHeader, Program, Shader, Variant};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, Features, ShaderModule, ShaderRuntimeChecks};

use super::{Context, Refusal, Shape, bytes, spirv, unique_id};
use crate::error::Cause;
use crate::kernel::{Compiled, VariantKey};
use crate::{Error, Result, dump, exit, panics};

/// The words of a launch's data: the header, the program's, and padding to a shader struct's largest alignment.
pub(super) fn data_words(program: &Program) -> usize {
    (LaunchHeader::WORDS + program.words.len()).next_multiple_of(4)
}

/// Whether a launch's data can be immediates, given `room` bytes of them.
pub(crate) fn fits_immediates(program: &Program, room: u32) -> bool {
    !program.indexes_words && bytes(data_words(program)) <= room.into()
}

/// One kernel's pipelines, by device and variant. Failures are kept too, so that they stay cheap.
#[derive(Default)]
pub(crate) struct Pipelines(Vec<(Weak<()>, VariantKey, Result<Pipeline>)>);

pub(super) struct Pipeline {
    pub id: u64,
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub shape: Shape,
    pub can_fault: bool,
    pub immediates: bool,
}

impl Pipelines {
    /// The pipeline of this shape that makes `checks`, which are the kernel's set number `set`.
    pub(super) fn get(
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
                    subgroup: context.info.subgroup_size.unwrap_or(0),
                    float_atomics: context.features.contains(Features::SHADER_FLOAT32_ATOMIC),
                    precise: spirv::is_accepted_by(&context.raw),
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

        let label = program.location.to_string();
        let module = module(context, program, shader, &label)?;
        let created = context.attempt(|device| {
            let layout =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: if immediates { bytes(data_words(program)) as u32 } else { 0 },
            });
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&label),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                // The shader zeroes what needs it, with all its threads.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Self { id: unique_id(), raw, layout, shape, can_fault: shader.can_fault, immediates }
        });
        created.map_err(|refusal| refusal.blame(context, program, "pipeline"))
    }
}

/// The arrays, then the fault buffer, then the launch data.
fn layout_entries(program: &Program, can_fault: bool, immediates: bool, shared: bool) -> Vec<BindGroupLayoutEntry> {
    let storage = |read_only, has_dynamic_offset| BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only },
        has_dynamic_offset,
        min_binding_size: None,
    };
    let arrays = program.buffers.iter().map(|buffer| storage(!buffer.written && !shared, false));
    let types =
        arrays.chain(can_fault.then(|| storage(false, false))).chain((!immediates).then(|| storage(true, true)));
    let entry =
        |(ty, binding)| BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None };
    types.zip(0..).map(entry).collect()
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

fn module(context: &Context, program: &Program, shader: &Shader, label: &str) -> Result<ShaderModule> {
    let checks = ShaderRuntimeChecks {
        bounds_checks: shader.runs_on,
        int_div_checks: shader.runs_on,
        force_loop_bounding: !shader.loops_end,
        ..ShaderRuntimeChecks::checked()
    };
    let created = if shader.is_precise { precise_module } else { plain_module }(context, shader, label, checks);
    created.map_err(|refusal| refusal.blame(context, program, "WGSL"))
}

fn precise_module(
    context: &Context,
    shader: &Shader,
    label: &str,
    checks: ShaderRuntimeChecks,
) -> Result<ShaderModule, Refusal> {
    let translated = panics::catch(|| spirv::without_contraction(&shader.text, checks));
    let words = translated.map_err(|panic| format!("naga {panic}").into()).flatten();
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label: Some(label),
        // Only Metal reads the size from here.
        entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }].into(),
        spirv: Some(words.map_err(|error| Refusal::Rejected(error.to_string()))?.into()),
        ..Default::default()
    };
    // SAFETY: as in `plain_module`, and naga has validated it. Its bindings are those of `layout_entries`, and the
    // launch has checked the features and the limits that it needs.
    context.attempt(|device| unsafe { device.create_shader_module_passthrough(descriptor) })
}

fn plain_module(
    context: &Context,
    shader: &Shader,
    label: &str,
    checks: ShaderRuntimeChecks,
) -> Result<ShaderModule, Refusal> {
    let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
    let mut details = String::new();
    let created = context.attempt(|device| {
        // SAFETY: the shader checks each index and divisor itself, unless the launch's proof shows it
        // in range or wgpu checks it, and its loops stay bounded unless all are known to end.
        let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
        // wgpu's own error says only that parsing or validation failed.
        details.extend(pollster::block_on(module.get_compilation_info()).messages.into_iter().map(|note| note.message));
        module
    });
    created.map_err(|refusal| match refusal {
        Refusal::Rejected(_) if !details.is_empty() => Refusal::Rejected(details),
        other => other,
    })
}

impl Refusal {
    /// The error for a failure to create a kernel's `part`.
    pub(super) fn blame(self, context: &Context, program: &Program, part: &str) -> Error {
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
