//! Shows whether the device has run all that it was sent.
//!
//! When Metal's watchdog kills a pass, wgpu reports success. So each pass ends by counting itself on the device, and
//! each read brings the count back. It counts along a sequence that looks random, so that what an earlier read has left
//! in a staging buffer can't pass for it.

use wgpu::{BufferTransition, BufferUsages, BufferUses};

use super::batch::Pass;
use super::shader::Own;
use super::{Context, bytes};
use crate::core::error::Result;

pub(super) struct Tally {
    /// The device's count, in one word.
    pub buffer: wgpu::Buffer,
    shader: Own,
    group: wgpu::BindGroup,
    /// What that will be after the passes so far.
    pub expected: u32,
    /// The last count that came back.
    pub confirmed: u32,
}

impl Tally {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = context.create_buffer(bytes(1), BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let shader = Own::new(context, "tally", include_str!("pass_counter.wgsl"), &[(false, false)])?;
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
