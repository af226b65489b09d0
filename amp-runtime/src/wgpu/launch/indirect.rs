//! Launches whose size only the device knows: it is a count there, or nothing if an earlier launch has faulted.
//!
//! One thread runs before each dispatch. It writes the count into the kernel's launch data, and the number of
//! groups for an indirect dispatch. So the kernel is the usual one, and what was proved for the whole domain holds.

use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::{FaultRecord, LaunchHeader};
use wgpu::BufferUsages;

use super::pipeline::Pipeline;
use crate::core::error::Result;
use crate::core::ledger::RECORDS;
use crate::launch::Launch;
use crate::wgpu::readback::record_start;
use crate::wgpu::shader::Own;
use crate::wgpu::{Context, State, bytes, unique_id};

/// A bit for each fault record on which a launch depends.
pub(crate) type Suspects = [u32; RECORDS / 32];

/// The fields of the shader's `Plan`, before `rest`.
pub(crate) const PLAN_WORDS: usize = 14 + RECORDS / 32;

pub(crate) struct Sizer {
    id: u64,
    shader: Own,
    groups: wgpu::Buffer,
    /// Bound in place of a count.
    no_count: wgpu::Buffer,
}

impl Sizer {
    fn new(context: &Context) -> Result<Self> {
        let groups = context.create_buffer(bytes(3), BufferUsages::STORAGE | BufferUsages::INDIRECT)?;
        let no_count = context.create_buffer(bytes(1), BufferUsages::STORAGE)?;
        let bindings = [(false, true), (true, false), (false, false), (false, false)];
        let shader = Own::new(context, "sizer", include_str!("indirect.wgsl"), &bindings)?;
        Ok(Self { id: unique_id(), shader, groups, no_count })
    }
}

impl State {
    /// Records as much of a dispatch of `groups` as the launch's count leaves, and none of it if one of `suspects` holds
    /// a fault. Its group and its data are in `self.bindings`.
    pub(crate) fn dispatch_sized(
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
            absent => absent.insert(Sizer::new(context)?),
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
            context.create_group(launch, &sizer.shader.layout, resources)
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
        sizer.shader.dispatch(pass, &sizer_group, &[offset - bytes(prefix) as u32], [1, 1]);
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
