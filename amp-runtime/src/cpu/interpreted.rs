//! Runs a kernel that looks for races where there is no machine code.

use amp_compiler::{Inputs, Stop};

use super::site::Site;
use crate::backend::Arguments;
use crate::core::Result;

/// Runs all the launch's threads, in order and on this core.
pub(super) fn run(site: &Site) -> Result<()> {
    let (program, launch) = (&site.kernel.program, site.launch);
    let mut arguments = Arguments::new(site.kernel);
    arguments.read(launch);
    let arrays = Vec::from_iter(launch.bindings().map(|binding| binding.array.host.at(0)));
    let mut failed_print = None;
    let mut printer = super::site::printer(program, &mut failed_print);
    let inputs = Inputs { words: &arguments.words, arrays: &arrays, printer: &mut printer };
    let mut interpreter = program.interpreter(inputs, launch.domain);
    // SAFETY: these are the launch's inputs and its tiles, and it has exclusive access to what it writes.
    let outcome = (0..site.domain.iter().product()).try_for_each(|tile| unsafe { interpreter.run(tile) });
    drop(printer);
    match outcome {
        Err(Stop::Faulted { thread, check, operands }) => {
            Err(site.stopped(program, thread, check, operands, failed_print))
        }
        _ => Ok(()),
    }
}
