//! Buffers that the application uses too.
//!
//! Work on one is submitted at once, so the queue runs ours and the application's in the order of the calls.

use wgpu::BufferUsages;

use crate::core::{ArrayId, Error, Result};
use crate::wgpu::context::{ARRAY_USAGE, Context, CreateError};
use crate::wgpu::device::Device;

pub(crate) fn cannot_share(reason: String) -> Error {
    Error::invalid(format!("cannot share the buffer: {reason}"))
}

impl Device {
    /// Checks all that would make a batch fail if `buffer` were an array of `bytes` bytes.
    pub fn validate_buffer(&self, buffer: &wgpu::Buffer, bytes: u64) -> Result<()> {
        let refuse = |reason: String| Err(cannot_share(reason));
        let size = buffer.size();
        let missing = ARRAY_USAGE.difference(buffer.usage());
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter_names().map(|(name, _)| name).collect();
            return refuse(format!("its usage lacks {}", names.join(" | ")));
        }
        if size != bytes {
            return refuse(format!(
                "it has {size} bytes but the array needs {bytes}; to use a part, make an array of all and take a section"
            ));
        }
        match self.context.guarded(|| self.context.try_to_read(buffer))? {
            Ok(()) => Ok(()),
            Err(CreateError::OutOfMemory) => Err(self.context.out_of_memory(bytes)),
            Err(CreateError::Rejected(reason)) => refuse(format!(
                "it is mapped, destroyed, or another device's than {}: {reason}",
                self.context.health.name
            )),
        }
    }

    /// Notes that `array` shares `buffer`, and submits the work that it has so far.
    pub fn enter_shared(&self, array: ArrayId, buffer: &wgpu::Buffer) -> Result<()> {
        self.locked(|context, state| {
            // A kernel could read one and write the other, which wgpu refuses along with the whole batch.
            if state.shared.values().any(|known| known == buffer) {
                return Err(cannot_share("another array has it already".into()));
            }
            state.batch.submit(context)?;
            state.shared.insert(array, buffer.clone());
            Ok(())
        })
    }
}

impl Context {
    /// Uses `buffer` in a submission of its own, whose failure harms nothing.
    fn try_to_read(&self, buffer: &wgpu::Buffer) -> Result<Result<(), CreateError>> {
        let word = self.create_buffer(4, BufferUsages::COPY_DST)?;
        Ok(self.try_create(|device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &word, 0, 4);
            self.queue.submit([encoder.finish()]);
        }))
    }
}
