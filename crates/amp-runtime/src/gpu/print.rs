//! Shows what a kernel has printed.

use amp_compiler::{Print, Program};

use super::{Context, State, bytes};
use crate::Result;

impl State {
    /// Waits for the launch that was just recorded, and takes what it printed.
    pub(super) fn take_prints(&mut self, context: &Context) -> Result<Vec<u32>> {
        let (buffer, mut words) = (self.readback.faults.clone(), Vec::new());
        let mut read = |state: &mut Self, range| {
            state.read_back(context, &buffer, range, |_| Ok(()), |chunk| words.extend_from_slice(chunk))?;
            Ok::<_, crate::Error>((words[0] as usize).min(Print::BUFFER_WORDS - 1))
        };
        let claimed = read(self, 0..1)?;
        read(self, 1..1 + claimed)?;
        self.batch.encoder(context).clear_buffer(&buffer, 0, Some(bytes(1 + claimed)));
        Ok(words)
    }
}

/// Writes the entries of a print buffer to the standard output and error.
pub(super) fn show(program: &Program, buffer: &[u32]) {
    let Some((claimed, mut entries)) = buffer.split_first() else { return };
    while let [number @ (1..), rest @ ..] = entries {
        let Print { is_error, message } = &program.prints[*number as usize - 1];
        let text = message.complete(rest);
        if *is_error {
            eprint!("{text}")
        } else {
            print!("{text}")
        }
        entries = &rest[message.words()..];
    }
    if *claimed as usize >= Print::BUFFER_WORDS {
        let room = bytes(Print::BUFFER_WORDS) >> 10;
        eprintln!(
            "{}: this launch printed more than its buffer of {room} KiB holds; the rest is lost",
            program.location
        );
    }
}
