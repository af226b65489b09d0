//! Runs a line of WGSL through wgpu alone.

use pollster::block_on;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, Features};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn open() -> Self {
        let flags = wgpu::InstanceFlags::empty();
        let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let adapter = block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default())).unwrap();
        // A buffer that can be mapped is read with no copy for the mock to drop.
        let required_features = Features::SHADER_F64 | Features::SUBGROUP | Features::MAPPABLE_PRIMARY_BUFFERS;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        Self { adapter, device, queue }
    }

    /// Runs one workgroup, with a thread for each element.
    pub fn run<T: bytemuck::Pod>(&self, element: &str, body: &str, inputs: &[T]) -> Vec<T> {
        let data = self.buffer(inputs);
        self.queue.submit([self.dispatch(&self.kernel(element, inputs.len(), body, &data), &[1]).finish()]);
        self.read(&data)
    }

    pub fn buffer<T: bytemuck::Pod>(&self, values: &[T]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(values),
            usage,
        })
    }

    pub fn kernel(&self, element: &str, threads: usize, body: &str, data: &wgpu::Buffer) -> Kernel {
        let text = format!(
            "enable wgpu_f64;
            @group(0) @binding(0) var<storage, read_write> data: array<{element}>;
            @compute @workgroup_size({threads})
            fn main(
                @builtin(local_invocation_id) id: vec3<u32>,
                @builtin(global_invocation_id) global: vec3<u32>,
                @builtin(local_invocation_index) index: u32,
                @builtin(subgroup_invocation_id) lane: u32,
            ) {{ {body} }}"
        );
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: data.as_entire_binding() }],
        });
        Kernel { pipeline, group }
    }

    /// Records a dispatch for each number of workgroups.
    pub fn dispatch(&self, kernel: &Kernel, sizes: &[u32]) -> wgpu::CommandEncoder {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &kernel.group, &[]);
        sizes.iter().for_each(|size| pass.dispatch_workgroups(*size, 1, 1));
        drop(pass);
        encoder
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}
