//! A wgpu device of our own, for the hand-written side of each comparison.

use amp::prelude::*;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, Features};

use crate::Result;

const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// A device on an adapter that amp also has.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// Whether it is a GPU, and not a software adapter.
    pub is_hardware: bool,
    /// amp's accelerator for the same adapter, which has its own device.
    pub accelerator: Accelerator,
}

impl Gpu {
    /// Opens the adapter that `AMP_ACCELERATOR` names, or else the best one. `None` if there is none, or for `cpu`.
    pub fn open() -> Result<Option<Self>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| adapter.features().contains(Features::IMMEDIATES));
        let named = std::env::var_os("AMP_ACCELERATOR").is_some_and(|name| !name.is_empty());
        // amp lists the best first.
        let accelerators = if named { vec![amp::accelerator()?] } else { Accelerator::all() };
        let found = accelerators.into_iter().find_map(|accelerator| {
            let same = |adapter: &&wgpu::Adapter| {
                let info = adapter.get_info();
                accelerator.name().eq_ignore_ascii_case(&format!("{} ({})", info.name, info.backend))
            };
            Some((adapters.iter().find(same)?, accelerator))
        });
        let Some((adapter, accelerator)) = found else { return Ok(None) };

        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & (Features::IMMEDIATES | Features::SUBGROUP),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let info = adapter.get_info();
        Ok(Some(Self { device, queue, is_hardware: info.device_type != wgpu::DeviceType::Cpu, info, accelerator }))
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(Features::SUBGROUP)
    }

    /// Whether a workgroup that has started keeps running while another waits for it. Apple's and mobile GPUs may not.
    pub fn lets_groups_wait(&self) -> bool {
        self.info.backend != wgpu::Backend::Metal
            && matches!(self.info.device_type, wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::Cpu)
    }

    /// Makes a storage buffer. It is padded with zeros, so that a shader may treat any length as whole `vec4`s.
    pub fn upload(&self, words: &[u32]) -> wgpu::Buffer {
        if words.iter().all(|&word| word == 0) {
            return self.zeros(words.len());
        }
        let mut padded = std::borrow::Cow::from(words);
        if !words.len().is_multiple_of(4) {
            padded.to_mut().resize(words.len().next_multiple_of(4), 0);
        }
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&padded),
            usage: STORAGE,
        })
    }

    /// Like [`upload`](Self::upload), with nothing to send.
    pub fn zeros(&self, words: usize) -> wgpu::Buffer {
        self.buffer(words.next_multiple_of(4), STORAGE)
    }

    /// Makes a buffer that the host can read `words` through.
    pub fn staging(&self, words: usize) -> wgpu::Buffer {
        self.buffer(words, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    pub fn buffer(&self, words: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = 4 * words as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn download(&self, buffer: &wgpu::Buffer, words: usize) -> Result<Vec<u32>> {
        let mut out = vec![0; words];
        self.submit_and_read(self.encoder(), buffer, &self.staging(words), &mut out)?;
        Ok(out)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Runs `encoder`, and in the same submission reads the start of `buffer` into `out`.
    pub fn submit_and_read(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        staging: &wgpu::Buffer,
        out: &mut [u32],
    ) -> Result<()> {
        let bytes = size_of_val(out) as u64;
        encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, bytes);
        // If it fails, so does `get_mapped_range`.
        encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, ..bytes, |_| {});
        self.submit_and_wait(encoder)?;
        out.copy_from_slice(bytemuck::cast_slice(&staging.get_mapped_range(..bytes)?));
        staging.unmap();
        Ok(())
    }

    pub fn submit_and_wait(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}
