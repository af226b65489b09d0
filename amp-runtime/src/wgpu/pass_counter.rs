//! Shows whether the device has run all that it was sent.
//!
//! When Metal's watchdog kills a pass, wgpu reports success. So each pass ends by counting itself on the device, and
//! each read brings the count back. The count is a pseudo-random sequence, so that stale words in a staging buffer
//! can't be mistaken for it.

use wgpu::{BufferTransition, BufferUsages, BufferUses};

use super::context::{Context, bytes};
use super::shader::{BufferUse, ComputeShader, Pass};
use crate::core::Result;

pub(crate) struct PassCounter {
    /// The device's count, in one word.
    pub buffer: wgpu::Buffer,
    shader: ComputeShader,
    group: wgpu::BindGroup,
    /// What that will be after the passes so far.
    pub expected: u32,
    /// The last count that came back.
    pub confirmed: u32,
}

impl PassCounter {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = context.create_buffer(bytes(1), BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let shader =
            ComputeShader::new(context, "pass counter", include_str!("pass_counter.wgsl"), &[BufferUse::WRITE])?;
        let group = shader.group(context, [&buffer])?;
        Ok(Self { buffer, shader, group, expected: 0, confirmed: 0 })
    }

    /// Ends a pass with the dispatch that counts it.
    pub fn end(&mut self, mut pass: Pass) {
        // This makes the dispatch the buffer's second use, so that wgpu puts a barrier before it.
        let first_use = BufferTransition { buffer: &self.buffer, state: BufferUses::STORAGE_READ_WRITE };
        pass.raw.transition_resources([first_use].into_iter(), std::iter::empty());
        self.shader.dispatch(&mut pass, &self.group, &[], [1, 1]);
        // As in the shader.
        self.expected = self.expected.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    }
}
