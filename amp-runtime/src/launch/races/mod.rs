//! Makes a launch with a data race a fault, in the cheapest way that suits it.
//!
//! The compiler's `races` module has the proofs, and makes the kernels that look for races. They are launched as any other.

mod guard;
mod rehearsal;
mod scatter;
mod shadow;

use std::sync::LazyLock;

use amp_compiler::{Contested, Method};

use self::guard::{Checker, Guard};
use self::rehearsal::Rehearsal;
use self::shadow::Lease;
use crate::accelerator::Accelerator;
use crate::backend::{Compiled, Launch, Native, Waiver};
use crate::core::{Error, ErrorKind, Jit, Result, blame, call_site, profile};
use crate::memory::storage::Storage;

/// `AMP_CHECK_RACES`.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Never,
    Usual,
    /// What is not proved is checked as it runs, even if an earlier launch has shown that it need not be.
    All,
}

static SETTING: LazyLock<Setting> = LazyLock::new(|| match std::env::var("AMP_CHECK_RACES").as_deref() {
    Ok("0") => Setting::Never,
    Ok("all") => Setting::All,
    _ => Setting::Usual,
});

/// A launch whose arrays are current on its accelerator.
#[derive(Clone, Copy)]
pub(super) struct Ready<'a> {
    pub launch: &'a Launch<'static>,
    pub accelerator: &'a Accelerator,
    /// Gives the CPU accelerator, which checks what a device has no room to.
    pub cpu: fn() -> Accelerator,
    /// The count, if a device is to apply it.
    pub count: Option<&'a Storage>,
    pub native: &'a Native<'a>,
}

/// Runs or queues the launch, and whatever checks it.
///
/// # Safety
/// As for [`Backend::launch`](crate::backend::Backend::launch).
#[inline]
pub(super) unsafe fn run(ready: Ready) -> Result<()> {
    let Launch { kernel, waiver, threads, .. } = *ready.launch;
    let is_exempt = waiver == Waiver::All || threads == 1 || *SETTING == Setting::Never;
    if is_exempt || kernel.uses_own_elements(waiver == Waiver::Library) {
        ready.start(ready.launch)
    } else {
        ready.check()
    }
}

impl Ready<'_> {
    #[inline]
    fn start(&self, launch: &Launch<'static>) -> Result<()> {
        // SAFETY: `run`'s caller vouched for the launch. One that is made from it has its captures and no larger a domain.
        unsafe { self.accelerator.backend().launch(launch, self.native) }
    }

    fn is_on_cpu(&self) -> bool {
        self.accelerator.info().is_cpu
    }

    /// Whether no checker may run in the kernel's place. With no JIT, the user wants to stop at the closure's breakpoints.
    /// But with atomics, only the run that was checked is known to have no race.
    fn needs_closure(&self) -> bool {
        let Launch { jit, kernel, .. } = self.launch;
        self.is_on_cpu() && (*jit == Jit::Never || cfg!(not(has_jit))) && !kernel.program.has_atomics()
    }

    /// The guard of the kernel as this accelerator runs it.
    fn guard(&self) -> Result<&'static Guard> {
        let Launch { kernel, waiver, .. } = *self.launch;
        Guard::of(if self.is_on_cpu() { kernel.for_host()? } else { kernel }, waiver == Waiver::Library)
    }

    fn check(&self) -> Result<()> {
        let guard = self.guard()?;
        let contested = guard.contested(self.launch).map_err(|race| self.refuse(race))?;
        if contested.is_empty() || self.survey(guard, contested)? {
            return self.start(self.launch);
        }
        if *SETTING == Setting::Usual && self.scatter(guard, contested)? {
            return Ok(());
        }
        if !self.needs_closure()
            && let Some(marks) = guard.checker(self.launch, Method::Marks, contested)?
            && let Some(lease) = Lease::new(self, marks)?
        {
            self.note(guard, contested, "were checked for races as they ran");
            return lease.run(self, marks, &[]);
        }
        match rehearsal::run(self) {
            Err(fault) if fault.kind() == ErrorKind::Fault => {
                // For its prints and breakpoints. On a device, a fault of its own would be reported again later.
                if self.is_on_cpu() {
                    _ = self.start(self.launch);
                }
                Err(self.refuse(fault))
            }
            Ok(Rehearsal::Needless) => self.start(self.launch),
            Ok(Rehearsal::Passed) => {
                self.note(guard, contested, "were first run on copies on the CPU, to look for races");
                self.start(self.launch)
            }
            Ok(Rehearsal::Kept) => {
                self.note(guard, contested, "were run on the CPU instead, to look for races");
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// Whether the threads can't meet, whatever the arrays hold. The first launch of its kind waits to learn that.
    fn survey(&self, guard: &Guard, contested: Contested) -> Result<bool> {
        if *SETTING == Setting::All || !self.launch.kernel.uses_proofs {
            return Ok(false);
        }
        let Some(survey) = guard.checker(self.launch, Method::Survey, contested)? else { return Ok(false) };
        guard.verdict(survey, self.launch, || {
            let Some(lease) = Lease::new(self, survey)? else { return Ok(None) };
            self.note(guard, contested, "had their addresses checked for races, once for all like them");
            match lease.run(self, survey, &[]).and_then(|()| lease.wait()) {
                Err(error) if error.kind() != ErrorKind::Fault => Err(error),
                outcome => Ok(Some(outcome.is_ok())),
            }
        })
    }

    /// Poisons what the launch would have written.
    fn refuse(&self, fault: Error) -> Error {
        if fault.kind() == ErrorKind::Fault {
            self.accelerator.backend().poison(self.launch, &fault);
        }
        fault
    }

    fn note(&self, guard: &Guard, contested: Contested, what: &str) {
        if let Some(row) = profile::row(self.launch.kernel.program.location, self.accelerator.name()) {
            row.note(format!("{what}: two threads might use one element of {}", guard.describe(contested)));
        }
    }
}

/// The fault for a race that is known before its launch.
fn fault(kernel: &Compiled, race: amp_compiler::Race) -> Error {
    Error::fault(blame(call_site(), race.location), || race.message, race.thread, kernel.rank)
}

impl Checker {
    /// Whether an accelerator's limits allow it. Its shadow has `size` words.
    fn fits(&self, accelerator: &Accelerator, size: usize) -> bool {
        let (info, program) = (accelerator.info(), &self.kernel.program);
        info.is_cpu
            || program.buffers.len() <= info.max_arrays
                && size <= (info.max_array_bytes / 4).min(u32::MAX as usize)
                && self.kernel.program.max_tile_bytes() <= info.max_tile_bytes
    }
}
