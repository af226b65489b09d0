//! Copies that wgpu has no command for: those with gaps, and those that start or end inside a word.

use wgpu::BufferUsages;

use super::{Context, State};
use crate::{Region, Result};

/// As in the shader.
const WORKGROUP_THREADS: u32 = 64;

/// Squared, it covers any buffer in a number of threads that a word can count.
const MAX_GROUPS_IN_ROW: u32 = 1 << 13;

/// Built at its first use.
#[derive(Default)]
pub(super) struct Mover(Option<wgpu::ComputePipeline>);

impl State {
    /// Copies between two regions of one shape and element, which are not empty and lie in two buffers.
    pub(super) fn move_elements(
        &mut self,
        context: &Context,
        (source, from): (&wgpu::Buffer, &Region),
        (sink, to): (&wgpu::Buffer, &Region),
    ) -> Result<()> {
        let in_words = !to.element.shares_words();
        let grains = to.element.device_size / if in_words { 4 } else { 1 };
        let count = to.len() * grains;
        let mut plan = vec![in_words.into(), count, from.base * grains, to.base * grains, grains, 1, 1];
        for (from, to) in from.axes.iter().zip(&to.axes).filter(|(_, to)| to.len > 1) {
            plan.extend([to.len, from.step * grains, to.step * grains]);
        }
        // No buffer has more bytes than a word can count.
        let plan: Vec<u32> = plan.into_iter().map(|number| number as u32).collect();
        let plan_buffer =
            context.create_buffer(super::bytes(plan.len()), BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
        self.batch.write(context, &plan_buffer, 0, bytemuck::cast_slice(&plan))?;

        let pipeline = self.mover.0.get_or_insert_with(|| {
            context.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &context.raw.create_shader_module(wgpu::include_wgsl!("mover.wgsl")),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let entry =
            |(buffer, binding)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
        let group = context.raw.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[(source, 0), (sink, 1), (&plan_buffer, 2)].map(entry),
        });
        let (pass, groups) = (self.batch.pass(context), (count as u32).div_ceil(WORKGROUP_THREADS));
        (pass.pipeline, pass.group) = (None, None);
        pass.raw.set_pipeline(pipeline);
        pass.raw.set_bind_group(0, &group, &[]);
        pass.raw.dispatch_workgroups(groups.min(MAX_GROUPS_IN_ROW), groups.div_ceil(MAX_GROUPS_IN_ROW), 1);
        Ok(())
    }
}
