//! Hands a shader to wgpu, and builds its pipeline.

use wgpu::{
    BindGroup, BindGroupLayout, BindGroupLayoutEntry, BindingResource, ComputePipeline, ShaderModule,
    ShaderRuntimeChecks,
};

use super::context::{Context, CreateError};
use super::precise;
use crate::core::{Error, Result, panics};

/// How a shader binds a storage buffer.
#[derive(Clone, Copy)]
pub(crate) struct BufferUse {
    pub read_only: bool,
    pub has_dynamic_offset: bool,
}

impl BufferUse {
    pub const READ: Self = Self { read_only: true, has_dynamic_offset: false };
    pub const WRITE: Self = Self { read_only: false, has_dynamic_offset: false };

    fn entry(self, binding: u32) -> BindGroupLayoutEntry {
        let ty = wgpu::BufferBindingType::Storage { read_only: self.read_only };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: self.has_dynamic_offset, min_binding_size: None };
        BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    }
}

/// Makes a shader module. `is_precise` sends it as SPIR-V with the device's float controls.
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
) -> Result<ShaderModule, CreateError> {
    if let Some(controls) = context.float_controls.as_ref().filter(|_| is_precise) {
        let translated = panics::catch(|| precise::precise(wgsl, checks, controls));
        let words = translated.map_err(|panic| format!("naga {panic}").into()).flatten();
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(label),
            // Only Metal reads the size from here.
            entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }]
                .into(),
            spirv: Some(words.map_err(|error| CreateError::Rejected(error.to_string()))?.into()),
            ..Default::default()
        };
        // SAFETY: the caller vouches for the shader, and naga has validated it.
        return context.try_create(|device| unsafe { device.create_shader_module_passthrough(descriptor) });
    }
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let mut details = String::new();
    let created = context.try_create(|device| {
        // SAFETY: the caller vouches for the shader.
        let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
        // wgpu's own error says only that parsing or validation failed.
        details.extend(pollster::block_on(module.get_compilation_info()).messages.into_iter().map(|note| note.message));
        module
    });
    created.map_err(|error| match error {
        CreateError::Rejected(_) if !details.is_empty() => CreateError::Rejected(details),
        other => other,
    })
}

/// The pipeline for a module's `main`.
pub(super) fn pipeline(
    context: &Context,
    label: &str,
    module: &ShaderModule,
    buffers: &[BufferUse],
    immediate_size: u32,
) -> Result<ComputeShader, CreateError> {
    let entries = &Vec::from_iter(buffers.iter().zip(0..).map(|(buffer, binding)| buffer.entry(binding)));
    context.try_create(|device| {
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
        ComputeShader { pipeline, layout }
    })
}

/// The error for a pipeline or a bind group that belongs to no kernel. Its size is unknown, so it counts as a page.
pub(super) fn refused(context: &Context, error: CreateError) -> Error {
    context.refused(error, 4096)
}

/// Binds `resources` in order, from binding 0 on.
pub(super) fn group<'a>(
    context: &Context,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> Result<BindGroup, CreateError> {
    let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries = &Vec::from_iter(resources.into_iter().zip(0..).map(entry));
    context.try_create(|device| device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
}

/// The open compute pass, and what is set in it.
pub(crate) struct Pass {
    pub raw: wgpu::ComputePass<'static>,
    pub pipeline: Option<u64>,
    pub group: Option<u64>,
}

/// A pipeline, and the layout of its one bind group.
pub(crate) struct ComputeShader {
    pub pipeline: ComputePipeline,
    pub layout: BindGroupLayout,
}

impl ComputeShader {
    /// One of the runtime's own shaders, which runs with all of wgpu's checks. `buffers` describes its bindings, from 0 on.
    pub fn new(context: &Context, label: &str, wgsl: &str, buffers: &[BufferUse]) -> Result<Self> {
        // SAFETY: wgpu checks all of it.
        let module = unsafe { create(context, label, wgsl, ShaderRuntimeChecks::checked(), false) };
        module.and_then(|module| pipeline(context, label, &module, buffers, 0)).map_err(|error| refused(context, error))
    }

    /// Binds whole buffers, in order.
    pub fn group<const N: usize>(&self, context: &Context, buffers: [&wgpu::Buffer; N]) -> Result<BindGroup> {
        group(context, &self.layout, buffers.map(wgpu::Buffer::as_entire_binding))
            .map_err(|error| refused(context, error))
    }

    /// Records a dispatch, with dynamic `offsets`.
    pub fn dispatch(&self, pass: &mut Pass, group: &BindGroup, offsets: &[u32], [x, y]: [u32; 2]) {
        pass.pipeline = None;
        pass.group = None;
        pass.raw.set_pipeline(&self.pipeline);
        pass.raw.set_bind_group(0, group, offsets);
        pass.raw.dispatch_workgroups(x, y, 1);
    }
}
