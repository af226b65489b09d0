//! Runs a stage on a thread of its own, since the user's may have a small stack.

use std::thread;

use amp_syntax::Location;

use crate::error::CompileError;

/// The compiler recurses as deep as calls and expressions nest, and a long body's facts need a large frame.
const STACK_BYTES: usize = 128 << 20;

/// A panic becomes an error at `location`.
pub(crate) fn run<T: Send>(run: impl FnOnce() -> T + Send, location: impl Fn() -> Location) -> Result<T, CompileError> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("amp compiler".into()).stack_size(STACK_BYTES);
        let thread = builder
            .spawn_scoped(scope, run)
            .map_err(|cause| CompileError::new(location(), format!("can't start the compiler: {cause}")))?;
        thread.join().map_err(|_| CompileError::bug(location(), "the compiler panicked"))
    })
}
