//! Keeps the buffers of algorithms' scratch arrays for their next call.
//!
//! Making a buffer and its bind groups costs more than a small launch does. A pooled buffer keeps its id, and so
//! its bind groups.

use std::collections::VecDeque;

use amp_syntax::Type;

use crate::core::ArrayId;

/// A sort uses five, and a loop may have several algorithms.
const MAX_BUFFERS: usize = 16;

/// A larger array takes longer to use than to make.
pub(crate) const MAX_POOLED_BYTES: u64 = 1 << 20;

/// The oldest first.
#[derive(Default)]
pub(crate) struct ScratchPool(VecDeque<Pooled>);

pub(crate) struct Pooled {
    pub id: ArrayId,
    pub buffer: wgpu::Buffer,
    /// Only an array of this type gets it, since a kernel that follows a fault may read what is left in it.
    pub element: &'static Type,
    pub last_batch: u64,
}

impl ScratchPool {
    /// The newest that fits exactly.
    pub fn take(&mut self, element: &Type, bytes: u64) -> Option<Pooled> {
        let fits = |entry: &Pooled| std::ptr::eq(entry.element, element) && entry.buffer.size() == bytes;
        self.0.remove(self.0.iter().rposition(fits)?)
    }

    /// Returns the oldest entry, if that has to make room.
    pub fn keep(&mut self, entry: Pooled) -> Option<Pooled> {
        self.0.push_back(entry);
        (self.0.len() > MAX_BUFFERS).then(|| self.0.pop_front()).flatten()
    }
}
