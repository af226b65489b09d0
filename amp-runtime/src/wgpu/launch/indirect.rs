//! Launches whose size only the device knows: it is a count there, or nothing if an earlier launch has faulted
//! or a [gate](crate::backend::Loan::gate) is shut.
//!
//! A shader of one thread runs before each dispatch. It writes the count into the kernel's launch data, and the number of
//! groups for an indirect dispatch. So the kernel is the usual one, and what was proved for the whole domain holds.

use std::sync::atomic::Ordering::Relaxed;

use amp_compiler::{Check, FaultRecord, LaunchHeader};
use wgpu::BufferUsages;

use super::{Job, cannot_bind};
use crate::core::{RECORDS, Result, unique_id};
use crate::wgpu::context::{Context, bytes};
use crate::wgpu::device::{Indirect, State};
use crate::wgpu::memory::array::DeviceArray;
use crate::wgpu::readback::record_start;
use crate::wgpu::shader::{self, BufferUse, ComputeShader};

/// A bit for each fault record on which a launch depends.
pub(crate) type RecordBits = [u32; RECORDS / 32];

/// The fields of the shader's `Plan`, before `rest`.
pub(crate) const PLAN_WORDS: usize = 16 + RECORDS / 32;

impl Indirect {
    fn new(context: &Context) -> Result<Self> {
        let groups = context.create_buffer(bytes(3), BufferUsages::STORAGE | BufferUsages::INDIRECT)?;
        let no_count = context.create_buffer(bytes(1), BufferUsages::STORAGE)?;
        let plan = BufferUse { read_only: false, has_dynamic_offset: true };
        let bindings = [plan, BufferUse::READ, BufferUse::WRITE, BufferUse::WRITE];
        let shader = ComputeShader::new(context, "indirect", include_str!("indirect.wgsl"), &bindings)?;
        Ok(Self { id: unique_id(), shader, groups, no_count })
    }
}

impl State {
    /// Records as much of a dispatch as the launch's count leaves, and none of it if the job's guard finds a fault.
    /// Its bind group and its data are in `self.bindings`.
    pub fn dispatch_indirect(&mut self, job: &Job, header: LaunchHeader, [x, y, z]: [u32; 3]) -> Result<()> {
        let Job { context, launch, pipeline, guard } = *job;
        // A gate's word is bound in a count's place.
        let gate = launch.loan().and_then(|loan| Some((loan.shadow, loan.gate? as u32, loan.floor)));
        let count = launch.count().or(gate.map(|(shadow, ..)| shadow)).map(|count| DeviceArray::on(context, count));
        let (gate_at, least) = gate.map_or((0, 0), |(_, word, floor)| (word, floor));
        let indirect = match &mut self.indirect {
            Some(indirect) => indirect,
            absent => absent.insert(Indirect::new(context)?),
        };
        let prefix = context.aligned(PLAN_WORDS);
        let key = [indirect.id, count.map_or(0, |count| count.id)];
        let own_group = self.bindings.cached(&key[..1 + usize::from(count.is_some())], || {
            count.inspect(|count| count.bound.store(true, Relaxed));
            let size = wgpu::BufferSize::new(bytes(prefix + LaunchHeader::WORDS));
            let plan = wgpu::BufferBinding { buffer: &self.batch.launch_buffer, offset: 0, size };
            let count = count.map_or(&indirect.no_count, |count| &count.buffer);
            let others = [count, &indirect.groups, &self.faults].map(wgpu::Buffer::as_entire_binding);
            let resources = [wgpu::BindingResource::Buffer(plan)].into_iter().chain(others);
            shader::group(context, &indirect.shader.layout, resources).map_err(|it| cannot_bind(context, launch, it))
        })?;

        let (axis, scale) = launch.counted_axis();
        let record = header.fault_record;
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
            record + (FaultRecord::WORDS - Check::MAX_WORDS) as u32,
            (prefix - PLAN_WORDS + axis) as u32,
            launch.count().is_some().into(),
            gate_at,
            least,
            record_start(0) as u32,
            FaultRecord::WORDS as u32,
        ];
        let mut plan = [0; PLAN_WORDS];
        plan[..fields.len()].copy_from_slice(&fields);
        plan[fields.len()..].copy_from_slice(&guard.unwrap_or_default());
        let (group, data) = self.bindings.selected();
        let offset = self.batch.push_launch_data(context, &plan, data)?;
        let pass = self.batch.pass(context);
        indirect.shader.dispatch(pass, &own_group.raw, &[offset - bytes(prefix) as u32], [1, 1]);
        pipeline.bind(pass, group, data, offset);
        pass.raw.dispatch_workgroups_indirect(&indirect.groups, 0);
        count.inspect(|count| count.used_in(&mut self.batch));
        Ok(())
    }
}
