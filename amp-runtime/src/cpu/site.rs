//! What every worker knows of a launch.

use amp_compiler::{Check, Program};
use amp_syntax::{Location, MAX_RANK};

use crate::backend::{Compiled, Launch};
use crate::core::panics::{self, Panic};
use crate::core::{Error, blame, call_site};

pub(super) struct Site<'a> {
    pub kernel: &'static Compiled,
    pub launch: &'a Launch<'static>,
    /// The launch's, counted in tiles if it has them.
    pub domain: [usize; 3],
    sides: [usize; MAX_RANK],
    /// The launching thread's.
    call_site: Option<Location>,
}

// SAFETY: workers only read the launch's captures, which are device types that don't change until it returns.
unsafe impl Sync for Site<'_> {}

impl<'a> Site<'a> {
    #[inline]
    pub fn new(launch: &'a Launch<'static>) -> Self {
        let in_tiles = |sides: [usize; 3]| [0, 1, 2].map(|axis| launch.domain[axis] / sides[axis]);
        let domain = launch.kernel.program.tile.map_or(launch.domain, in_tiles);
        Self { kernel: launch.kernel, launch, domain, sides: launch.sides, call_site: call_site() }
    }

    /// An index with the axes that `z` counts through set apart.
    #[inline]
    pub fn axes(&self, [x, y, mut z]: [usize; 3]) -> [usize; MAX_RANK] {
        let mut axes = [x, y, z, 0, 0, 0];
        if self.kernel.rank > 3 {
            for (index, side) in axes.iter_mut().zip(self.sides).skip(2) {
                *index = z % side;
                z /= side;
            }
        }
        axes
    }

    pub fn fault(
        &self,
        location: Location,
        thread: [usize; MAX_RANK],
        message: impl FnOnce() -> String + Send + 'static,
    ) -> Error {
        Error::fault(blame(self.call_site, location), message, thread, self.kernel.rank)
    }

    /// The error for a [`Stop::Faulted`](amp_compiler::Stop::Faulted) in code that was made from `program`.
    pub fn stopped(
        &self,
        program: &Program,
        thread: [usize; MAX_RANK],
        check: Option<usize>,
        operands: Vec<u64>,
        failed_print: Option<Panic>,
    ) -> Error {
        match check.map(|check| program.checks[check].clone()) {
            Some(Check { location, message }) => {
                self.fault(location, thread, move || message.complete_on_host(&operands))
            }
            None => {
                self.fault(program.location, thread, || failed_print.map(|panic| panic.message).unwrap_or_default())
            }
        }
    }
}

/// Prints as the closure would, so that a test captures the text, and a panic is the thread's fault.
pub(super) fn printer(program: &Program, failed: &mut Option<Panic>) -> impl FnMut(usize, &[u64]) -> bool {
    |print, words| {
        let print = &program.prints[print];
        let write = || match print.message.complete_on_host(words) {
            text if print.is_error => eprint!("{text}"),
            text => print!("{text}"),
        };
        *failed = panics::catch(write).err();
        failed.is_none()
    }
}
