//! Builds a pipeline for each shader with RADV, Mesa's driver for AMD's GPUs.

use pollster::block_on;

use crate::shader::Shader;
use crate::{Compiler, Outcome, Result};

/// No valid shader should fail in RADV, so this shows only that errors are seen.
pub const RADV: Compiler = Compiler { judge, known_bad: "@compute @workgroup_size(1024, 1024) fn main() {}" };

/// Mesa inlines every call. A few tests write, and never launch, a shader that would then fill any memory.
const MAX_INLINED_BYTES: u64 = 16 << 20;

fn judge(shaders: &[Shader]) -> Result<Vec<Outcome>> {
    let device = open()?;
    let max_tile_bytes = device.limits().max_compute_workgroup_storage_size.into();
    let judge = |shader: &Shader| {
        // A launch dumps its shader before it finds that the device lacks `f64` or the tile memory.
        match () {
            () if shader.is_for_a_device_without_its_f64() => Outcome::Skipped("f64 on a device that has none"),
            () if shader.least_tile_bytes() > max_tile_bytes => Outcome::Skipped("too much tile memory"),
            () if shader.inlined_bytes() > MAX_INLINED_BYTES => Outcome::Skipped("their size once inlined"),
            () => build(&device, shader),
        }
    };
    Ok(shaders.iter().map(judge).collect())
}

fn open() -> Result<wgpu::Device> {
    let (backends, flags) = (wgpu::Backends::VULKAN, wgpu::InstanceFlags::empty());
    let descriptor =
        wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let adapters = block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    let adapter = adapters.iter().find(|adapter| adapter.get_info().driver == "radv");
    let adapter = adapter.ok_or("found no adapter of RADV's; run this under `scripts/with-driver radv`")?;
    println!("{}, {}", adapter.get_info().name, adapter.get_info().driver_info);
    let required_features = adapter.features() - wgpu::Features::all_experimental_mask();
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
    Ok(block_on(adapter.request_device(&descriptor))?.0)
}

fn build(device: &wgpu::Device, shader: &Shader) -> Outcome {
    // Tint needs this directive, and naga refuses it.
    let text = shader.text.replacen("enable subgroups;", "", 1);
    let scopes = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation].map(|kind| device.push_error_scope(kind));
    let (module, layout) = if shader.is_precise() {
        let spirv = match amp_runtime::precise_for(device, &text) {
            Ok(words) => Some(words.into()),
            Err(error) => return Outcome::Refused(vec![(None, error.to_string())]),
        };
        let main = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) };
        let descriptor =
            wgpu::ShaderModuleDescriptorPassthrough { entry_points: vec![main].into(), spirv, ..Default::default() };
        // SAFETY: the pipeline never runs.
        (unsafe { device.create_shader_module_passthrough(descriptor) }, Some(layout(device, &text)))
    } else {
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
        // SAFETY: the pipeline never runs. Without wgpu's checks, the driver sees the code that a launch would give it.
        (unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) }, None)
    };
    // With more options than the script's own, the driver prints its code. Neither that nor a crash names the shader.
    let is_verbose = std::env::var("RADV_DEBUG").is_ok_and(|options| options.contains(','));
    for entry_point in shader.entry_points() {
        if is_verbose {
            eprintln!("// {} {entry_point}", shader.path.display());
        }
        _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: layout.as_ref(),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
    }
    let errors = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop()));
    let mut messages = Vec::from_iter(errors.map(|error| (None, error.to_string())));
    if messages.is_empty() {
        return Outcome::Accepted;
    }
    let notes = block_on(module.get_compilation_info()).messages.into_iter();
    messages.extend(notes.map(|note| (note.location.map(|place| place.line_number), note.message)));
    Outcome::Refused(messages)
}

/// wgpu can't work one out from SPIR-V.
fn layout(device: &wgpu::Device, text: &str) -> wgpu::PipelineLayout {
    let entry = |(line, binding): (&str, u32)| {
        let ty = wgpu::BufferBindingType::Storage { read_only: line.contains("<storage, read>") };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    };
    let entries = &Vec::from_iter(text.lines().filter(|line| line.starts_with("@group(0)")).zip(0..).map(entry));
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let immediate_size = device.limits().max_immediate_size;
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group)],
        immediate_size,
    })
}
