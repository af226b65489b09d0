//! Runs a launch's threads through the closure that rustc compiled, and turns a panic into a fault.

use std::cell::Cell;
use std::ops::Range;
use std::thread;

use amp_syntax::Location;

use super::site::Site;
use super::thread_state::ExecutionSpace;
use crate::backend::{Native, Span, Tiling};
use crate::core::panics::{self, Panic};
use crate::core::{Error, Result};

/// As much as a main thread usually has.
const STAND_IN_STACK_BYTES: usize = 8 << 20;

pub(super) struct Closure<'a> {
    pub site: &'a Site<'a>,
    pub native: &'a Native<'a>,
    /// See [`Span`].
    pub interior: Range<usize>,
}

impl Closure<'_> {
    /// Refuses a kernel whose threads could not wait for each other.
    pub fn check_barriers(&self) -> Result<()> {
        use std::env::consts::{ARCH, OS};
        let program = &self.site.kernel.program;
        if cfg!(has_coroutines) || !program.has_barriers {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "{}: the kernel's threads wait for each other, but without its JIT the CPU accelerator has no barriers on \
             {OS} for {ARCH}; use the JIT, or a wgpu accelerator",
            program.location
        )))
    }

    /// It moves to a new thread if this one is unwinding. Otherwise the kernel's `drop`s would take that panic for the
    /// kernel's own fault, and do nothing.
    pub fn run(&self, threads: Range<usize>) -> Result<()> {
        if !thread::panicking() {
            return self.run_here(threads);
        }
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STAND_IN_STACK_BYTES);
            let thread = builder.spawn_scoped(scope, || self.run_here(threads)).map_err(|cause| {
                let message = format!("can't start a thread for this kernel: {cause}");
                self.fault([0; 3], Panic { message, location: None })
            })?;
            thread.join().expect("a kernel's panics are caught")
        })
    }

    fn run_here(&self, threads: Range<usize>) -> Result<()> {
        let program = &self.site.kernel.program;
        let tiling = program.tile.map(|sides| Tiling { sides, has_barriers: program.has_barriers });
        let (domain, interior) = (self.site.domain, self.interior.clone());
        let span = Span { tiling, domain, threads, interior, stopped_at: Cell::default() };
        let _space = ExecutionSpace::kernel();
        panics::catch(|| (self.native)(&span)).map_err(|panic| self.fault(span.stopped_at.get(), panic))
    }

    /// The error for a panic, at the user's line.
    fn fault(&self, thread: [usize; 3], Panic { message, location }: Panic) -> Error {
        let program = &self.site.kernel.program;
        let in_own_code = location.and_then(|(file, line)| {
            program.files.iter().find(|known| known.file == file).map(|known| Location { line, ..*known })
        });
        // Some of std's functions report their own line. The compiler's checks know the caller's.
        let of_check = || program.checks.iter().find(|check| check.message.opens(&message)).map(|check| check.location);
        let location = in_own_code.or_else(of_check).unwrap_or(program.location);
        self.site.fault(location, self.site.axes(thread), || message)
    }
}
