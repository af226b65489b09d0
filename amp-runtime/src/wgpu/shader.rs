//! Hands a shader to wgpu, and builds its pipeline.

use wgpu::{
    BindGroup, BindGroupLayout, BindGroupLayoutEntry, BindingResource, ComputePipeline, ShaderModule,
    ShaderRuntimeChecks,
};

use super::batch::Pass;
use super::{Context, Refusal, precise};
use crate::core::error::Result;
use crate::core::panics;

/// What an error says was wanted, if there is no memory for something so small.
const NOMINAL_BYTES: u64 = 4096;

/// Storage buffers from binding 0 on: for each, whether it is only read, and whether it has a dynamic offset.
pub(super) fn storage_entries(buffers: impl IntoIterator<Item = (bool, bool)>) -> Vec<BindGroupLayoutEntry> {
    let entry = |((read_only, has_dynamic_offset), binding)| {
        let ty = wgpu::BufferBindingType::Storage { read_only };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    };
    buffers.into_iter().zip(0..).map(entry).collect()
}

/// `is_precise` sends it as SPIR-V with the device's float controls.
///
/// # Safety
/// The shader needs no more than `checks`. It will get the bindings that it declares, and asks no more of the device
/// than that has.
pub(super) unsafe fn create(
    context: &Context,
    label: &str,
    wgsl: &str,
    checks: ShaderRuntimeChecks,
    is_precise: bool,
) -> Result<ShaderModule, Refusal> {
    if let Some(controls) = context.float_controls.as_ref().filter(|_| is_precise) {
        let translated = panics::catch(|| precise::precise(wgsl, checks, controls));
        let words = translated.map_err(|panic| format!("naga {panic}").into()).flatten();
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(label),
            // Only Metal reads the size from here.
            entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }]
                .into(),
            spirv: Some(words.map_err(|error| Refusal::Rejected(error.to_string()))?.into()),
            ..Default::default()
        };
        // SAFETY: the caller vouches for the shader, and naga has validated it.
        return context.attempt(|device| unsafe { device.create_shader_module_passthrough(descriptor) });
    }
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let mut details = String::new();
    let created = context.attempt(|device| {
        // SAFETY: the caller vouches for the shader.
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

/// The pipeline for a module's `main`, and the layout of its one bind group.
pub(super) fn pipeline(
    context: &Context,
    label: &str,
    module: &ShaderModule,
    entries: &[BindGroupLayoutEntry],
    immediate_size: u32,
) -> Result<(ComputePipeline, BindGroupLayout), Refusal> {
    context.attempt(|device| {
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layouts =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&layout)], immediate_size };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module,
            entry_point: Some("main"),
            // The shader zeroes what needs it, with all its threads.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        (pipeline, layout)
    })
}

/// Binds `resources` in order, from binding 0 on.
pub(super) fn group<'a>(
    context: &Context,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> Result<BindGroup, Refusal> {
    let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries = &Vec::from_iter(resources.into_iter().zip(0..).map(entry));
    context.attempt(|device| device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
}

/// One of the runtime's own shaders, which runs with all of wgpu's checks.
pub(super) struct Own {
    pub pipeline: ComputePipeline,
    pub layout: BindGroupLayout,
}

impl Own {
    /// `buffers` describes its bindings, as for [`storage_entries`].
    pub fn new(context: &Context, label: &str, wgsl: &str, buffers: &[(bool, bool)]) -> Result<Self> {
        // SAFETY: wgpu checks all of it.
        let module = unsafe { create(context, label, wgsl, ShaderRuntimeChecks::checked(), false) };
        Self::of(context, label, module, buffers)
    }

    pub fn of(
        context: &Context,
        label: &str,
        module: Result<ShaderModule, Refusal>,
        buffers: &[(bool, bool)],
    ) -> Result<Self> {
        let entries = storage_entries(buffers.iter().copied());
        match module.and_then(|module| pipeline(context, label, &module, &entries, 0)) {
            Ok((pipeline, layout)) => Ok(Self { pipeline, layout }),
            Err(refusal) => Err(context.refused(refusal, NOMINAL_BYTES)),
        }
    }

    /// Binds whole buffers, in order.
    pub fn group<const N: usize>(&self, context: &Context, buffers: [&wgpu::Buffer; N]) -> Result<BindGroup> {
        group(context, &self.layout, buffers.map(wgpu::Buffer::as_entire_binding))
            .map_err(|refusal| context.refused(refusal, NOMINAL_BYTES))
    }

    /// Records a dispatch, with dynamic `offsets`.
    pub fn dispatch(&self, pass: &mut Pass, group: &BindGroup, offsets: &[u32], [x, y]: [u32; 2]) {
        (pass.pipeline, pass.group) = (None, None);
        pass.raw.set_pipeline(&self.pipeline);
        pass.raw.set_bind_group(0, group, offsets);
        pass.raw.dispatch_workgroups(x, y, 1);
    }
}
