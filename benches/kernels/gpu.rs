//! The raw wgpu side of each comparison: cached pipeline and bind group, immediates, one pass, no checks.

use std::time::Duration;

use amp::prelude::*;
use wgpu::util::DeviceExt;

use crate::contender::Contender;
use crate::timing;

/// A hand-written shader's work.
pub struct Job {
    /// Bound read-only, from binding 0 up.
    pub inputs: Vec<Vec<f32>>,
    /// What the last binding, the writable one, starts as.
    pub output: Vec<f32>,
    /// Turns a word of the output into a number.
    pub decode: fn(u32) -> f32,
    /// The immediates of each dispatch.
    pub launches: Vec<Vec<u32>>,
    /// The best shape depends on the adapter, so all of these are tried.
    pub variants: Vec<Variant>,
}

/// One way to do a [`Job`].
pub struct Variant {
    pub label: &'static str,
    /// Has the overrides `GROUP_X` and `GROUP_Y`. Must stay in bounds, end its loops and never divide by zero.
    pub source: &'static str,
    pub group: [u32; 2],
    /// How many threads are needed along x and y.
    pub threads: [usize; 2],
}

impl Variant {
    /// The usual workgroup shapes for a square domain.
    pub fn square(source: &'static str, side: usize) -> Vec<Self> {
        [[8, 8], [16, 16], [64, 4]].map(|group| Self { label: "scalar", source, group, threads: [side; 2] }).into()
    }
}

/// A device of our own, on an adapter that amp also has.
#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the adapter that `AMP_ACCELERATOR` names, or else the best one, and finds amp's accelerator for it.
    pub fn open() -> Option<(Self, Accelerator)> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| adapter.features().contains(wgpu::Features::IMMEDIATES));
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        });
        let chosen = std::env::var_os("AMP_ACCELERATOR")
            .filter(|name| !name.is_empty())
            .map(|_| amp::accelerator().expect("AMP_ACCELERATOR should name an accelerator"));
        let (adapter, accelerator) = adapters.into_iter().find_map(|adapter| {
            let name = adapter.get_info().name;
            let accelerator = Accelerator::all().into_iter().find(|accelerator| {
                accelerator.name().contains(&name) && chosen.as_ref().is_none_or(|it| it.name() == accelerator.name())
            })?;
            Some((adapter, accelerator))
        })?;

        let info = adapter.get_info();
        eprintln!("Adapter: {} ({}, {} {})", info.name, info.backend, info.driver, info.driver_info);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).expect("the adapter should open");
        Some((Self { device, queue }, accelerator))
    }

    /// Passes the result of each variant to `check`, and keeps the fastest (any one, unless `measuring`).
    pub fn fastest(&self, name: &str, job: Job, measuring: bool, check: impl Fn(&str, &[f32])) -> Box<dyn Contender> {
        let buffers: Vec<_> = job.inputs.iter().chain([&job.output]).map(|data| self.upload(data)).collect();
        let mut candidates = Vec::new();
        for variant in &job.variants {
            let mut candidate = Dispatch::new(self, &job, variant, &buffers);
            self.queue.write_buffer(&candidate.output, 0, bytemuck::cast_slice(&job.output));
            candidate.run();
            check(&format!("{name}/baseline, {}", candidate.label), &candidate.output());
            candidates.push(candidate);
        }

        let mut best = 0;
        if measuring && candidates.len() > 1 {
            let times = timing::in_turns(candidates.len(), 5, Duration::from_secs(1), |index| candidates[index].run());
            best = (0..times.len()).min_by_key(|&index| times[index].best).expect("there are candidates");
            eprintln!("\n{name}: hand-written variants");
            for (index, (candidate, time)) in candidates.iter().zip(times).enumerate() {
                eprintln!("  {:<14}{:>10.2?}{}", candidate.label, time.best, if index == best { "  kept" } else { "" });
            }
        }
        Box::new(candidates.swap_remove(best))
    }

    fn upload(&self, data: &[f32]) -> wgpu::Buffer {
        // Padded, so that a shader may treat any length as whole `vec4`s.
        let mut padded = data.to_vec();
        padded.resize(data.len().next_multiple_of(4), 0.0);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&padded),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
        })
    }

    fn download(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffer.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |mapped| mapped.expect("mapping should work"));
        self.submit_and_wait(encoder);
        bytemuck::cast_slice(&staging.get_mapped_range(..).expect("the buffer is mapped")).to_vec()
    }

    fn submit_and_wait(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device should finish");
    }

    fn pipeline(&self, variant: &Variant, bindings: usize, immediate_words: usize) -> wgpu::ComputePipeline {
        let entries: Vec<_> = (0..bindings)
            .map(|binding| wgpu::BindGroupLayoutEntry {
                binding: binding as u32,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage { read_only: binding + 1 < bindings },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            })
            .collect();
        let group =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group)],
            immediate_size: 4 * immediate_words as u32,
        });
        let source =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(variant.source.into()) };
        // SAFETY: the shaders in this directory test their index against the size of the buffers that their job
        // supplies, count their loops, and divide no integers.
        let module =
            unsafe { self.device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("GROUP_X", variant.group[0].into()), ("GROUP_Y", variant.group[1].into())],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// A variant that is ready to run.
struct Dispatch {
    label: String,
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    groups: [u32; 2],
    launches: Vec<Vec<u32>>,
    output: wgpu::Buffer,
    output_len: usize,
    decode: fn(u32) -> f32,
}

impl Dispatch {
    fn new(gpu: &Gpu, job: &Job, variant: &Variant, buffers: &[wgpu::Buffer]) -> Self {
        let pipeline = gpu.pipeline(variant, buffers.len(), job.launches[0].len());
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        Self {
            label: format!("{} {}x{}", variant.label, variant.group[0], variant.group[1]),
            gpu: gpu.clone(),
            bind_group: gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            }),
            pipeline,
            groups: [0, 1].map(|axis| (variant.threads[axis] as u32).div_ceil(variant.group[axis])),
            launches: job.launches.clone(),
            output: buffers[job.inputs.len()].clone(),
            output_len: job.output.len(),
            decode: job.decode,
        }
    }
}

impl Contender for Dispatch {
    fn run(&mut self) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        for immediates in &self.launches {
            pass.set_immediates(0, bytemuck::cast_slice(immediates));
            pass.dispatch_workgroups(self.groups[0], self.groups[1], 1);
        }
        drop(pass);
        self.gpu.submit_and_wait(encoder);
    }

    fn output(&self) -> Vec<f32> {
        self.gpu.download(&self.output).into_iter().take(self.output_len).map(self.decode).collect()
    }
}
