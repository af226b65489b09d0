//! Launches whose size is a count on the device.
//!
//! One thread runs before each dispatch. It writes the count into the kernel's launch data, and the number of
//! groups for an indirect dispatch. So the kernel is the usual one, and what was proved for the whole domain holds.

use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::{FaultRecord, LaunchHeader};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, BufferUsages};

use super::pipeline::Pipeline;
use super::{Context, DeviceArray, State, bytes, unique_id};
use crate::Result;
use crate::launch::Launch;

/// The fields of the shader's `Plan`, before `rest`.
pub(super) const PLAN_WORDS: usize = 11;

pub(super) struct Sizer {
    id: u64,
    raw: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    groups: wgpu::Buffer,
}

impl Sizer {
    fn new(context: &Context, launch: &Launch) -> Result<Self> {
        let groups = context.create_buffer(bytes(3), BufferUsages::STORAGE | BufferUsages::INDIRECT)?;
        let entries = [0, 1, 2, 3].map(|binding| {
            let ty = BufferBindingType::Storage { read_only: binding == 1 };
            let ty = BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
            BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let created = context.attempt(|device| {
            let layout =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let layouts = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&layouts)),
                module: &device.create_shader_module(wgpu::include_wgsl!("sizer.wgsl")),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            });
            Self { id: unique_id(), raw, layout, groups }
        });
        created.map_err(|refusal| refusal.blame(context, &launch.kernel.program, "count"))
    }
}

impl State {
    /// Records as much of a dispatch of `groups` as `count` leaves. Its group and its data are in `self.bindings`.
    pub(super) fn dispatch_counted(
        &mut self,
        context: &Context,
        (launch, pipeline): (&Launch, &Pipeline),
        count: &DeviceArray,
        header: LaunchHeader,
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        let sizer = match &mut self.sizer {
            Some(sizer) => sizer,
            absent => absent.insert(Sizer::new(context, launch)?),
        };
        let prefix = context.aligned(PLAN_WORDS);
        let (_, sizer_group) = self.bindings.cached(&[sizer.id, count.id()], || {
            count.bound.store(true, Relaxed);
            let size = wgpu::BufferSize::new(bytes(prefix + LaunchHeader::WORDS));
            let plan = wgpu::BufferBinding { buffer: &self.batch.launch_buffer, offset: 0, size };
            let others = [&count.buffer, &sizer.groups, &self.faults].map(wgpu::Buffer::as_entire_binding);
            let resources = [wgpu::BindingResource::Buffer(plan)].into_iter().chain(others);
            context.create_group(launch, &sizer.layout, resources)
        })?;

        let ((axis, scale), record) = (launch.counted_axis(), header.fault_record);
        let plan: [u32; PLAN_WORDS] = [
            x,
            y,
            z,
            axis as u32,
            header.origin[axis],
            pipeline.shape.workgroup[axis],
            launch.bound() as u32,
            scale as u32,
            record,
            record + (FaultRecord::WORDS - FaultRecord::OPERANDS) as u32,
            (prefix - PLAN_WORDS + axis) as u32,
        ];
        let (group, data) = self.bindings.selected();
        let offset = self.batch.push_launch_data(context, &plan, data)?;
        let pass = self.batch.pass(context);
        (pass.pipeline, pass.group) = (None, None);
        pass.raw.set_pipeline(&sizer.raw);
        pass.raw.set_bind_group(0, &sizer_group, &[offset - bytes(prefix) as u32]);
        pass.raw.dispatch_workgroups(1, 1, 1);
        pass.raw.set_pipeline(&pipeline.raw);
        pass.raw.set_bind_group(0, &group.1, &[offset]);
        pass.raw.dispatch_workgroups_indirect(&sizer.groups, 0);
        count.used_in(&mut self.batch);
        Ok(())
    }
}
