//! Keeps the buffers of algorithms' scratch arrays for their next call.
//!
//! Making a buffer and its bind groups costs more than a small launch does. A spare keeps its id, and so its groups.

use std::collections::VecDeque;

use amp_syntax::Type;

use crate::core::ledger::ArrayId;

/// A sort uses five, and a loop may have several algorithms.
const MAX_SPARES: usize = 16;

/// A larger array takes longer to use than to make.
pub(super) const MAX_BYTES: u64 = 1 << 20;

/// The oldest first.
#[derive(Default)]
pub(super) struct Spares(VecDeque<Spare>);

pub(super) struct Spare {
    pub id: ArrayId,
    pub buffer: wgpu::Buffer,
    /// Only an array of this type gets it, since a kernel that follows a fault may read what is left in it.
    pub element: &'static Type,
    pub last_batch: u64,
}

impl Spares {
    /// The newest that fits exactly.
    pub fn take(&mut self, element: &Type, bytes: u64) -> Option<Spare> {
        let fits = |spare: &Spare| std::ptr::eq(spare.element, element) && spare.buffer.size() == bytes;
        self.0.remove(self.0.iter().rposition(fits)?)
    }

    /// Returns the one that it has no more room for.
    pub fn keep(&mut self, spare: Spare) -> Option<Spare> {
        self.0.push_back(spare);
        (self.0.len() > MAX_SPARES).then(|| self.0.pop_front()).flatten()
    }
}
