//! Shows what a kernel has printed.

use std::sync::Arc;

use amp_compiler::{Print, Program};

use crate::core::{Error, Result, block};
use crate::wgpu::context::bytes;
use crate::wgpu::device::Device;

impl Device {
    /// Waits for the launch that was just recorded, and takes what it printed. The caller holds `printing`.
    pub fn take_prints(self: &Arc<Self>) -> Result<Vec<u32>> {
        let buffer = self.locked(|_, state| Ok(state.faults.clone()))?;
        let mut words = Vec::new();
        let mut read = |range| {
            block(self.read(&buffer, range, None, |chunk| words.extend_from_slice(chunk)))?;
            Ok::<_, Error>((words[0] as usize).min(Print::BUFFER_WORDS - 1))
        };
        let claimed = read(0..1)?;
        read(1..1 + claimed)?;
        self.locked(|context, state| {
            state.batch.encoder(context).clear_buffer(&buffer, 0, Some(bytes(1 + claimed)));
            Ok(words)
        })
    }
}

/// Writes the entries of a print buffer to the standard output and error.
pub(crate) fn show(program: &Program, buffer: &[u32]) -> Result<()> {
    let Some((claimed, mut entries)) = buffer.split_first() else { return Ok(()) };
    while let [number @ (1..), rest @ ..] = entries {
        let Print { is_error, message } = &program.prints[*number as usize - 1];
        let text = message.complete(rest);
        if *is_error {
            eprint!("{text}")
        } else {
            print!("{text}")
        }
        entries = &rest[message.device_words()..];
    }
    if *claimed as usize >= Print::BUFFER_WORDS {
        return Err(Error::unsupported(format!(
            "{}: the launch has run, but it printed more than the {} KiB that a device holds, so lines are \
             missing; print from fewer threads, or on the CPU accelerator",
            program.location,
            bytes(Print::BUFFER_WORDS) >> 10
        )));
    }
    Ok(())
}
