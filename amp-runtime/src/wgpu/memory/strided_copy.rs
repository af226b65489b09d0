//! Copies that wgpu has no command for: those with gaps, and those that start or end inside a word.

use wgpu::BufferUsages;

use crate::backend::region::Region;
use crate::core::error::Result;
use crate::wgpu::shader::Own;
use crate::wgpu::{Context, State, bytes};

/// As in the shader.
const WORKGROUP_THREADS: u32 = 64;

const BINDINGS: [(bool, bool); 3] = [(true, false), (false, false), (true, false)];

/// Squared, it covers any buffer in a number of threads that a word can count.
const MAX_GROUPS_IN_ROW: u32 = 1 << 13;

/// Built at its first use.
#[derive(Default)]
pub(crate) struct Mover(Option<Own>);

impl State {
    /// Copies between two regions of one shape and element, which are not empty and lie in two buffers.
    pub(crate) fn move_elements(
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
        let plan_buffer = context.create_buffer(bytes(plan.len()), BufferUsages::STORAGE | BufferUsages::COPY_DST)?;
        self.batch.write(context, &plan_buffer, 0, bytemuck::cast_slice(&plan))?;

        let shader = match &mut self.mover.0 {
            Some(shader) => shader,
            absent => absent.insert(Own::new(context, "mover", include_str!("strided_copy.wgsl"), &BINDINGS)?),
        };
        let group = shader.group(context, [source, sink, &plan_buffer])?;
        let groups = (count as u32).div_ceil(WORKGROUP_THREADS);
        let grid = [groups.min(MAX_GROUPS_IN_ROW), groups.div_ceil(MAX_GROUPS_IN_ROW)];
        shader.dispatch(self.batch.pass(context), &group, &[], grid);
        Ok(())
    }
}
