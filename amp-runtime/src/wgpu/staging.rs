//! The buffers through which the host reads a device's memory.

use wgpu::BufferUsages;

use super::context::{CHUNK_WORDS, Context, bytes};
use crate::core::{RECORD_WORDS, Result, lock};

/// Sizes are powers of 2 from this, and then [`MOST_WORDS`].
const FEWEST_WORDS: usize = 1 << 8;
const MOST_WORDS: usize = CHUNK_WORDS + RECORD_WORDS + 1;

/// What is kept for reuse: enough for two threads that read large arrays, and many that read small ones.
const MAX_IDLE_BYTES: u64 = 20 << 20;
const MAX_IDLE_BUFFERS: usize = 64;

/// A buffer that the host reads once. If it is dropped unread, wgpu frees it when the device is done with it.
pub(crate) struct Staging {
    pub buffer: wgpu::Buffer,
    words: usize,
}

impl Staging {
    /// Room for `words` words, which the commands in `encoder` must fill.
    pub fn new(context: &Context, encoder: &wgpu::CommandEncoder, words: usize) -> Result<Self> {
        let size = bytes(if words >= CHUNK_WORDS { MOST_WORDS } else { words.next_power_of_two().max(FEWEST_WORDS) });
        let idle = {
            let mut idle = lock(&context.idle_staging);
            idle.iter().rposition(|buffer| buffer.size() == size).map(|index| idle.remove(index))
        };
        let buffer = match idle {
            Some(buffer) => buffer,
            None => context.create_buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
        };
        // A failure shows when the buffer is read.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..bytes(words), |_| {});
        Ok(Self { buffer, words })
    }

    /// Hands its words to `take`. The batch that fills it has finished.
    pub fn read<R>(self, context: &Context, take: impl FnOnce(&[u32]) -> Result<R>) -> Result<R> {
        let Self { buffer, words } = self;
        let mapped = buffer.get_mapped_range(..bytes(words)).map_err(|error| context.health.lose(error))?;
        let outcome = take(bytemuck::cast_slice(&mapped));
        drop(mapped);
        buffer.unmap();

        let mut idle = lock(&context.idle_staging);
        idle.push(buffer);
        while idle.len() > MAX_IDLE_BUFFERS || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_IDLE_BYTES {
            idle.remove(0);
        }
        outcome
    }
}
