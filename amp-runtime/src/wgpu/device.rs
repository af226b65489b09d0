//! A device that many threads share, and that survives its own failures.

use std::collections::HashMap;
use std::sync::Mutex;

use super::batch::Batch;
use super::bindings::Bindings;
use super::context::{ARRAY_USAGE, Context};
use super::scratch_pool::ScratchPool;
use super::shader::ComputeShader;
use super::timeline::MAX_IN_FLIGHT;
use crate::core::{ArrayId, Ledger, Result, exit, lock};

/// Dropped arrays may hold this much memory for unfinished work before an allocation waits for it.
const MAX_DROPPED_BYTES: u64 = 256 << 20;

/// An open wgpu device and its queue.
pub(crate) struct Device {
    pub context: Context,
    pub state: Mutex<State>,
    /// Held from a launch that prints until its output has been read, since all share one buffer.
    pub printing: Mutex<()>,
}

/// The part of a device that one thread uses at a time. No thread waits for the device while it has this.
pub(crate) struct State {
    pub batch: Batch,
    pub bindings: Bindings,
    /// Where shaders leave what they print, and after that their fault records.
    pub faults: wgpu::Buffer,
    pub ledger: Ledger,
    pub scratch_pool: ScratchPool,
    /// Built at its first use, as is the next.
    pub strided_copy: Option<ComputeShader>,
    pub indirect: Option<Indirect>,
    /// The buffers that the application has too.
    pub shared: HashMap<ArrayId, wgpu::Buffer>,
    /// The size of arrays that were dropped while work that uses them was unfinished, since the device was last idle.
    pub dropped_bytes: u64,
    /// Whether the exit has waited for it, after which the driver may be gone.
    pub is_closed: bool,
}

/// What an indirect dispatch needs, besides its kernel.
pub(crate) struct Indirect {
    pub id: u64,
    pub shader: ComputeShader,
    /// The arguments of the dispatch.
    pub groups: wgpu::Buffer,
    /// Bound in place of a count.
    pub no_count: wgpu::Buffer,
}

impl Device {
    /// Sends the open batch to the device. Returns the number of the last one sent.
    pub fn submit(&self) -> Result<u64> {
        self.locked(|context, state| state.batch.submit(context))
    }

    /// Submits everything and blocks until it has finished, which frees the memory that it held.
    pub fn finish(&self) -> Result<()> {
        self.context.wait_for(self.submit()?)?;
        self.locked(|_, _| Ok(()))
    }

    /// A zeroed buffer for an array.
    pub fn allocate_buffer(&self, size: u64) -> Result<wgpu::Buffer> {
        if self.locked(|_, state| Ok(state.dropped_bytes))? >= MAX_DROPPED_BYTES {
            self.finish()?;
            lock(&self.state).dropped_bytes = 0;
        }
        let create = || self.context.create_buffer(size, ARRAY_USAGE);
        create().or_else(|_| self.finish().and_then(|()| create()))
    }

    /// Adds work under the device's lock, and then waits if the host is too far ahead of the device.
    pub fn with_state<R>(&self, work: impl FnOnce(&Context, &mut State) -> Result<R>) -> Result<R> {
        let (outcome, submitted) = self.locked(|context, state| Ok((work(context, state)?, state.batch.number - 1)))?;
        let overdue = submitted.saturating_sub(MAX_IN_FLIGHT);
        if overdue > self.context.timeline.finished() {
            self.context.wait_for(overdue)?;
        }
        Ok(outcome)
    }

    /// Runs `work` under the device's lock, and never waits for the device.
    pub fn locked<R>(&self, work: impl FnOnce(&Context, &mut State) -> Result<R>) -> Result<R> {
        let context = &self.context;
        let mut state = exit::stop_if_exiting(lock(&self.state));
        if state.is_closed {
            return Err(context.health.lost("the process is exiting".into()));
        }
        context.guarded(|| {
            if state.batch.is_idle(context) {
                state.dropped_bytes = 0;
            }
            if let Some(timer) = &mut state.batch.timer {
                timer.collect(context)?;
            }
            work(context, &mut state)
        })
    }
}
