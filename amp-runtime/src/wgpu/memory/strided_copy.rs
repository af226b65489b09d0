//! Copies that wgpu has no command for: those with gaps, and those that start or end inside a word.

use super::array::DeviceArray;
use crate::backend::Region;
use crate::core::Result;
use crate::wgpu::context::{INPUT_USAGE, bytes};
use crate::wgpu::device::State;
use crate::wgpu::shader::{BufferUse, ComputeShader};

const WGSL: &str = include_str!("strided_copy.wgsl");
/// As in the shader.
const WORKGROUP_THREADS: u32 = 64;

const BINDINGS: [BufferUse; 3] = [BufferUse::READ, BufferUse::WRITE, BufferUse::READ];

/// A square grid with this side covers any buffer, and its threads' numbers still fit a `u32`.
const MAX_GROUPS_IN_ROW: u32 = 1 << 13;

impl DeviceArray {
    /// Copies between two regions of one shape and element, which are not empty and lie in two buffers.
    pub fn copy_strided(&self, state: &mut State, from: &Region, other: &Self, to: &Region) -> Result<()> {
        let context = &self.device.context;
        let in_words = !to.element.shares_words();
        let units = to.element.device_size / if in_words { 4 } else { 1 };
        let count = to.len() * units;
        let mut plan = vec![in_words.into(), count, from.base * units, to.base * units, units, 1, 1];
        for (from, to) in from.axes.iter().zip(&to.axes).filter(|(_, to)| to.len > 1) {
            plan.extend([to.len, from.step * units, to.step * units]);
        }
        // No buffer has more bytes than a word can count.
        let plan: Vec<u32> = plan.into_iter().map(|number| number as u32).collect();
        let plan_buffer = context.create_buffer(bytes(plan.len()), INPUT_USAGE)?;
        state.batch.write(context, &plan_buffer, 0, bytemuck::cast_slice(&plan))?;

        let shader = match &mut state.strided_copy {
            Some(shader) => shader,
            absent => absent.insert(ComputeShader::new(context, "strided copy", WGSL, &BINDINGS)?),
        };
        let group = shader.group(context, [&self.buffer, &other.buffer, &plan_buffer])?;
        let groups = (count as u32).div_ceil(WORKGROUP_THREADS);
        let grid = [groups.min(MAX_GROUPS_IN_ROW), groups.div_ceil(MAX_GROUPS_IN_ROW)];
        shader.dispatch(state.batch.pass(context), &group, &[], grid);
        Ok(())
    }
}
