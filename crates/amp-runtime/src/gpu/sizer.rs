//! Launches whose size only the device knows: it is a count there, or nothing if an earlier launch has faulted.
//!
//! One thread runs before each dispatch. It writes the count into the kernel's launch data, and the number of
//! groups for an indirect dispatch. So the kernel is the usual one, and what was proved for the whole domain holds.

use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::{FaultRecord, LaunchHeader};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, BufferUsages};

use super::pipeline::Pipeline;
use super::readback::record_start;
use super::{Context, State, bytes, unique_id};
use crate::Result;
use crate::launch::Launch;
use crate::ledger::RECORDS;

/// A bit for each fault record on which a launch depends.
pub(super) type Suspects = [u32; RECORDS / 32];

/// The fields of the shader's `Plan`, before `rest`.
pub(super) const PLAN_WORDS: usize = 14 + RECORDS / 32;

pub(super) struct Sizer {
    id: u64,
    raw: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    groups: wgpu::Buffer,
    /// Bound in place of a count.
    no_count: wgpu::Buffer,
}

impl Sizer {
    fn new(context: &Context, launch: &Launch) -> Result<Self> {
        let groups = context.create_buffer(bytes(3), BufferUsages::STORAGE | BufferUsages::INDIRECT)?;
        let no_count = context.create_buffer(bytes(1), BufferUsages::STORAGE)?;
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
            Self { id: unique_id(), raw, layout, groups, no_count }
        });
        created.map_err(|refusal| refusal.blame(context, &launch.kernel.program, "sizing shader"))
    }
}

impl State {
    /// Records as much of a dispatch of `groups` as the launch's count leaves, and none of it if one of `suspects` holds
    /// a fault. Its group and its data are in `self.bindings`.
    pub(super) fn dispatch_sized(
        &mut self,
        context: &Context,
        launch: &Launch,
        pipeline: &Pipeline,
        header: LaunchHeader,
        [x, y, z]: [u32; 3],
        suspects: Suspects,
    ) -> Result<()> {
        let count = launch.count().and_then(|count| count.on(context.id));
        let sizer = match &mut self.sizer {
            Some(sizer) => sizer,
            absent => absent.insert(Sizer::new(context, launch)?),
        };
        let prefix = context.aligned(PLAN_WORDS);
        let key = [sizer.id, count.map_or(0, |count| count.id())];
        let (_, sizer_group) = self.bindings.cached(&key[..1 + usize::from(count.is_some())], || {
            count.inspect(|count| count.bound.store(true, Relaxed));
            let size = wgpu::BufferSize::new(bytes(prefix + LaunchHeader::WORDS));
            let plan = wgpu::BufferBinding { buffer: &self.batch.launch_buffer, offset: 0, size };
            let count = count.map_or(&sizer.no_count, |count| &count.buffer);
            let others = [count, &sizer.groups, &self.faults].map(wgpu::Buffer::as_entire_binding);
            let resources = [wgpu::BindingResource::Buffer(plan)].into_iter().chain(others);
            context.create_group(launch, &sizer.layout, resources)
        })?;

        let ((axis, scale), record) = (launch.counted_axis(), header.fault_record);
        let fields = [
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
            count.is_some().into(),
            record_start(0) as u32,
            FaultRecord::WORDS as u32,
        ];
        let mut plan = [0; PLAN_WORDS];
        plan[..fields.len()].copy_from_slice(&fields);
        plan[fields.len()..].copy_from_slice(&suspects);
        let (group, data) = self.bindings.selected();
        let offset = self.batch.push_launch_data(context, &plan, data)?;
        let pass = self.batch.pass(context);
        (pass.pipeline, pass.group) = (None, None);
        pass.raw.set_pipeline(&sizer.raw);
        pass.raw.set_bind_group(0, &sizer_group, &[offset - bytes(prefix) as u32]);
        pass.raw.dispatch_workgroups(1, 1, 1);
        pass.raw.set_pipeline(&pipeline.raw);
        if pipeline.immediates {
            pass.raw.set_bind_group(0, &group.1, &[]);
            pass.raw.set_immediates(0, bytemuck::cast_slice(data));
        } else {
            pass.raw.set_bind_group(0, &group.1, &[offset]);
        }
        pass.raw.dispatch_workgroups_indirect(&sizer.groups, 0);
        count.inspect(|count| count.used_in(&mut self.batch));
        Ok(())
    }
}
