//! Checks a kernel that only stores at the indices that it is given, for less than marks would cost.

use amp_compiler::{Contested, Method, ShadowWord, Shadowing};

use super::Ready;
use super::guard::{Checker, Guard};
use super::shadow::Lease;
use crate::backend::{Binding, Launch};
use crate::core::{Result, device_axes, sides_of};

/// With fewer threads, the dispatches of a replay take a device longer than marks do.
const MIN_THREADS_TO_REPLAY: usize = 2048;
/// The same for a tally against a replay, whose loads the caches then serve.
const MIN_THREADS_TO_TALLY: usize = 1 << 16;
/// A tally suits an array with at most this many elements for each thread.
const MAX_SPARSENESS: usize = 2;

impl Ready<'_> {
    /// Runs and checks the launch, or returns `false` if it is no such scatter.
    pub(super) fn scatter(&self, guard: &Guard, contested: Contested) -> Result<bool> {
        let launch = self.launch;
        let is_small =
            |binding: Binding| !binding.buffer.written || binding.region().hull().len() < MIN_THREADS_TO_TALLY;
        let suits_marks =
            !self.is_on_cpu() && launch.threads < MIN_THREADS_TO_REPLAY && launch.bindings().all(is_small);
        let checker = |method| guard.checker(launch, method, contested);
        let replay = if suits_marks || self.count.is_some() { None } else { checker(Method::Replay)? };
        let Some(replay) = replay else { return Ok(false) };
        let follower = |method| checker(method).map(|checker| checker.expect("it suits whatever it follows"));

        let tally =
            if launch.threads < MIN_THREADS_TO_TALLY || self.needs_closure() { None } else { checker(Method::Tally)? };
        let marked = |tally: &'static Checker| {
            let launch = Launch { kernel: &tally.kernel, ..*launch };
            tally.shadowing.size(|buffer| launch.shadow_word(ShadowWord::Len(buffer))) - tally.shadowing.size(|_| 0)
        };
        let tally = tally.filter(|tally| {
            marked(tally) <= MAX_SPARSENESS * launch.threads && launch.threads <= Shadowing::MAX_NARROW_THREADS
        });
        let lease = if let Some(tally) = tally
            && let Some(lease) = Lease::new(self, tally)?
        {
            self.note(guard, contested, "counted the elements that they stored");
            lease.run(self, tally, &[])?;
            let extent = Shadowing::sweep_extent(tally.kernel.program.target, marked(tally));
            let (threads, domain, sides) = (extent[0] * extent[1], device_axes(&extent), sides_of(&extent));
            let sweep = Launch { threads, domain, sides, ..*launch };
            lease.run(&Ready { launch: &sweep, ..*self }, follower(Method::Sweep)?, &[])?;
            lease.run_if(self, Shadowing::HAS_REPEATS, || Ok(replay))?;
            lease
        } else if let Some(lease) = Lease::new(self, replay)? {
            self.note(guard, contested, "ran twice, to compare what they stored");
            self.start(launch)?;
            lease.run(self, replay, &[])?;
            lease
        } else {
            return Ok(false);
        };
        lease.run_if(self, Shadowing::HAS_NOTE, || follower(Method::Accusation)).map(|()| true)
    }
}
